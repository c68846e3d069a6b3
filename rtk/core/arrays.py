"""Array types, and the checks that arrays read from a file must pass."""

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array = NDArray[Any]
else:
    Array = np.ndarray  # a plain class, so that model files can be decoded by annotation

DECIMALS = 6
"""Of every number that a stage writes. Stages round, so a pipe carries exactly what memory does."""


def no_integers() -> Array:
    return np.zeros(0, np.int64)


def no_floats() -> Array:
    return np.zeros(0)


def require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"inconsistent {what}")


def expect(array: Array, kind: str, *shape: int, low: float = -np.inf, high: float = np.inf) -> None:
    """Require a dtype kind, a shape, and values in [low, high)."""
    require(array.dtype.kind in kind and array.shape == shape, "array shape")
    require(array.size == 0 or (low <= array.min() and array.max() < high), "array values")


def padded(array: Array, length: int) -> Array:
    """The array, with rows of zeros added to reach `length`."""
    if len(array) == length:
        return array
    return np.concatenate([array, np.zeros((length - len(array), *array.shape[1:]), array.dtype)])


def ratio(top: Array, bottom: Array | float) -> Array:
    """top / bottom, and 0 where bottom is 0."""
    quotient: Array = top / np.where(bottom == 0, np.inf, bottom)
    return quotient


def grouped(keys: Array) -> tuple[Array, Array]:
    """The sorted keys and their stable order. Packing both in one integer is far faster than argsort."""
    shift = len(keys).bit_length()
    packed, order = keys.astype(np.int64), np.arange(len(keys))
    packed <<= shift
    packed |= order
    packed.sort()
    np.bitwise_and(packed, (1 << shift) - 1, out=order)
    packed >>= shift
    return packed, order


def run_starts(*columns: Array) -> Array:
    """The positions at which any of the columns changes, and 0."""
    changes = np.zeros(len(columns[0]), bool)
    changes[:1] = True
    for column in columns:
        changes[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(changes)


def count_along(totals: Array, columns: Array, counted: Array | None = None) -> Array:
    """Add the `counted` entries to `totals` in order, and give each entry the total as it then stood."""
    ordered, order = grouped(columns)
    amounts = np.ones(len(order), np.int64) if counted is None else counted[order]
    starts = run_starts(ordered)
    sizes = np.diff(starts, append=len(order))
    running = np.cumsum(amounts)
    running += np.repeat(totals[ordered[starts]] - running[starts] + amounts[starts], sizes)
    totals[ordered[starts]] = running[starts + sizes - 1]
    result = np.empty_like(running)
    result[order] = running
    return result
