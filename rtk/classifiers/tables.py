"""Tables of coefficients, features × classes. With many classes a table is sparse, and keeps only its largest."""

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from rtk.core.arrays import Array
from rtk.core.sparse import Matrix

Table: TypeAlias = "Array | Matrix"

WHOLE_CELLS, FEW_CLASSES = 1 << 23, 20
KEPT_CELLS = 3_000_000
"""Of a sparse table, at 8 bytes each."""
BLOCK_CELLS = 1 << 22


def solved(solve: Callable[[slice], Array], features: int, classes: int) -> Table:
    """The table whose columns `solve` gives. A large one is made a few classes at a time, and is never whole."""
    from scipy.sparse import hstack

    if classes <= FEW_CLASSES or features * classes <= WHOLE_CELLS:
        return solve(slice(0, classes))
    most_at_once = max(BLOCK_CELLS // features, 8)
    block_count = math.ceil(classes / most_at_once)
    step = math.ceil(classes / block_count)
    blocks = (solve(slice(start, start + step)) for start in range(0, classes, step))
    table: Matrix = hstack([_largest(block, KEPT_CELLS * block.shape[1] // classes) for block in blocks], format="csr")
    return table


def _largest(block: Array, count: int) -> Matrix:
    from scipy.sparse import csr_array

    sizes = np.abs(block).ravel()
    cells = np.flatnonzero(sizes > _cutoff(sizes, count))
    indptr = np.searchsorted(cells, np.arange(len(block) + 1) * block.shape[1])
    columns = (cells % block.shape[1]).astype(np.int32)
    return csr_array((block.ravel()[cells], columns, indptr.astype(np.int32)), shape=block.shape)


def _cutoff(sizes: Array, count: int) -> float:
    """At most `count` sizes lie above it."""
    return float(np.partition(sizes, -count - 1)[-count - 1]) if len(sizes) > count else 0.0


def places_of_largest(sizes: Array, count: int) -> Array:
    """In order of place. Of equal sizes, the first are taken."""
    return np.sort(np.argsort(-sizes, kind="stable")[:count])


def scores(features: "Array | Matrix", table: Table) -> Array:
    product = features @ table
    return product if isinstance(product, np.ndarray) else product.toarray()


def blended(tables: Sequence[Table], gains: Array) -> Table:
    """Their weighted sum. They are all whole or all sparse."""
    total = tables[0] * float(gains[0])
    for table, gain in zip(tables[1:], gains[1:].tolist()):
        total += table * gain
    if not isinstance(total, np.ndarray):
        total.data[np.abs(total.data) <= _cutoff(np.abs(total.data), KEPT_CELLS)] = 0
        total.eliminate_zeros()
    return total
