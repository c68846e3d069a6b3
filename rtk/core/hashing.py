"""64-bit hashes of numbers and strings, a whole array at a time."""

import numpy as np

from rtk.core.arrays import Array
from rtk.core.sparse import Sparse, offsets

MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def mixed(numbers: Array) -> Array:
    """Unsigned 64-bit numbers, scrambled one to one."""
    for multiplier in MIXERS:
        numbers = (numbers ^ numbers >> np.uint64(31)) * multiplier
    scrambled: Array = numbers ^ numbers >> np.uint64(31)
    return scrambled


def letters_in(strings: list[str]) -> Sparse:
    """A row of code points for each."""
    codes = code_points("".join(strings))
    return Sparse(offsets(np.fromiter(map(len, strings), np.int64, len(strings))), codes, codes)


def letter_keys(letters: Sparse) -> Array:
    """A 64-bit hash of each row. Among a million strings, the odds that any two share one are 1 in 30 million."""
    places = letters.positions() + 1
    sums = np.cumsum(mixed((places << 32 | letters.indices).view(np.uint64)))
    return np.diff(np.append(np.uint64(0), sums)[letters.indptr])


def string_keys(strings: list[str]) -> Array:
    return letter_keys(letters_in(strings))
