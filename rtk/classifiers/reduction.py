"""Normal parameter reduction: a set of columns is dispensable when its row sums are all the same.

That is a linear condition, so each column has a 64-bit fingerprint, a pseudo-random combination of its
cells about their mean, and a set is dispensable when its fingerprints add up to zero (a false match has
odds of about 2⁻⁵⁰). The sums behind the fingerprints add up across shards.
"""

import numpy as np

from rtk.core.arrays import Array
from rtk.core.sparse import Sparse

EXACT_COLUMNS = 20
_RESOLUTION = 1e9


def _cells(matrix: Sparse) -> Array:
    cells: Array = np.fmod(np.rint(matrix.data * _RESOLUTION), 2.0**62).astype(np.int64).view(np.uint64)
    return cells


def moments(matrix: Sparse, hashes: Array) -> tuple[Array, Array]:
    """For each column Σ cell and Σ hash · cell; and the same for a column of ones."""
    sums, cells = np.zeros((2, matrix.width), np.uint64), _cells(matrix)
    np.add.at(sums[0], matrix.indices, cells)
    np.add.at(sums[1], matrix.indices, cells * matrix.spread(hashes))
    return sums.T.copy(), np.array([len(matrix), hashes.sum()], np.uint64)


def dispensable(sums: Array, ones: Array) -> Array:
    """Marks a dispensable set, never all columns: the largest in a narrow table, else lone columns and pairs."""
    prints = sums[:, 1] * ones[0] - sums[:, 0] * ones[1]
    dropped = _largest(prints) if len(prints) <= EXACT_COLUMNS else _singles_and_pairs(prints)
    return np.zeros(len(prints), bool) if dropped.all() else dropped


def _largest(prints: Array) -> Array:
    totals = np.zeros(1, np.uint64)
    for fingerprint in prints:
        totals = np.concatenate([totals, totals + fingerprint])
    subsets = np.flatnonzero(totals[:-1] == 0)
    largest = subsets[np.bitwise_count(subsets).argmax()]
    marked: Array = (largest & (1 << np.arange(len(prints)))) > 0
    return marked


def _singles_and_pairs(prints: Array) -> Array:
    dropped: Array = prints == 0
    waiting: dict[int, list[int]] = {}
    for column in np.flatnonzero(np.isin(prints, -prints) & ~dropped).tolist():
        if partners := waiting.get(-int(prints[column]) % 2**64):
            dropped[[column, partners.pop()]] = True
        else:
            waiting.setdefault(int(prints[column]), []).append(column)
    return dropped
