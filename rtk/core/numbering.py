"""Numbering millions of short strings without a dictionary lookup for each."""

from collections import defaultdict
from collections.abc import Collection
from itertools import count

import numpy as np

from rtk.core.arrays import Array
from rtk.core.sparse import Sparse, offsets

BREAK = "\x1f"
"""Ends each string."""

_UNITS = 4  # of UTF-16 in a machine word
_MASKS = np.array([(1 << 16 * units) - 1 for units in range(_UNITS + 1)], np.uint64)
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def mixed(numbers: Array) -> Array:
    """Unsigned 64-bit numbers, scrambled one to one."""
    for multiplier in _MIXERS:
        numbers = (numbers ^ numbers >> np.uint64(31)) * multiplier
    scrambled: Array = numbers ^ numbers >> np.uint64(31)
    return scrambled


def string_keys(strings: list[str]) -> Array:
    """A 64-bit hash of each. Among a million strings, the odds that any two share one are 1 in 30 million."""
    bounds = offsets(np.fromiter(map(len, strings), np.int64, len(strings)))
    letters = code_points("".join(strings))
    places = Sparse(bounds, letters).positions() + 1
    sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(mixed((places << 32 | letters).view(np.uint64)))])
    return np.diff(sums[bounds])


def joined(strings: Collection[str]) -> str:
    """Each string followed by BREAK. One inside a string becomes a space."""
    whole = BREAK.join(strings) + BREAK
    return whole if whole.count(BREAK) == len(strings) else "".join(s.replace(BREAK, " ") + BREAK for s in strings)


def number_strings(text: str) -> tuple[Array, list[str]]:
    """The number of each string, and the distinct strings.

    A string of up to seven units, with its end, is two machine words. Those claim a slot in a hash table, and
    all that equal the slot's holder share its number. The few that are longer, or lose, go through a dict.
    That is two to three times as fast as a dict for all, since a repeated word never becomes a Python string.
    """
    data = text.encode("utf-16-le") + bytes(16)
    units = np.frombuffer(data, np.uint16)
    words = np.ndarray((len(units) - _UNITS + 1,), np.uint64, data, strides=(2,))
    bounds = np.concatenate([[0], np.flatnonzero(units == ord(BREAK)) + 1])
    strings = Sparse(bounds, units, units)
    starts, sizes = bounds[:-1], strings.sizes
    first = words[starts] & _MASKS.take(sizes, mode="clip")
    longer, second = np.flatnonzero(sizes > _UNITS), np.zeros(len(starts), np.uint64)
    second[longer] = words[starts[longer] + _UNITS] & _MASKS.take(sizes[longer] - _UNITS, mode="clip")

    bits = min(len(starts).bit_length() + 1, 19)
    hashes = first * _MIXERS[0]
    hashes[longer] += second[longer] * _MIXERS[1]
    hashes >>= np.uint64(64 - bits)
    slots = hashes.view(np.int64)
    table = np.full(1 << bits, -1, np.int32)
    short = sizes <= 2 * _UNITS
    table[slots[::-1]] = np.arange(len(slots), dtype=np.int32)[::-1]  # Common strings come early, and win.
    taken = np.flatnonzero(table >= 0)
    taken = taken[short[table[taken]]]
    holders = table[taken]
    table.fill(-1)
    table[taken] = np.arange(len(taken))
    numbers = table.take(slots)
    short &= numbers >= 0
    if len(holders):
        short &= first[holders].take(numbers) == first
        short[longer] &= second[holders].take(numbers[longer]) == second[longer]

    def spelt(chosen: Array) -> list[str]:
        return strings.take(chosen).data.tobytes().decode("utf-16-le").split(BREAK)[:-1]

    others: dict[str, int] = defaultdict(count(len(holders)).__next__)
    rest = np.flatnonzero(~short)
    numbers[rest] = np.fromiter(map(others.__getitem__, spelt(rest)), np.int32)
    return numbers, spelt(holders) + list(others)
