"""Numbering millions of short strings without a dictionary lookup for each."""

from collections import defaultdict
from collections.abc import Collection
from itertools import count

import numpy as np

from rtk.core.arrays import Array
from rtk.core.hashing import MIXERS
from rtk.core.sparse import runs

BREAK = "\x1f"
"""Ends each string."""

_WORD = 8  # bytes in a machine word
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_WORD + 1)], np.uint64)


def joined(strings: Collection[str]) -> str:
    """Each string followed by BREAK. One inside a string becomes a space."""
    whole = BREAK.join(strings) + BREAK
    return whole if whole.count(BREAK) == len(strings) else "".join(s.replace(BREAK, " ") + BREAK for s in strings)


def number_strings(text: str) -> tuple[Array, str]:
    """For strings that are each followed by BREAK: the number of each, and the distinct ones in the same form."""
    data = text.encode("utf-16-le")
    bounds = 2 * np.append(0, np.flatnonzero(np.frombuffer(data, np.uint16) == ord(BREAK)) + 1)
    return number_spans(data, bounds[:-1], np.diff(bounds), "utf-16-le", BREAK)


def number_spans(data: bytes, starts: Array, sizes: Array, encoding: str, end: str) -> tuple[Array, str]:
    """The same for strings that lie anywhere in the data. The size of each, in bytes, includes its `end`.

    Most strings are at most two machine words. Those claim a slot in a hash table, and all that equal the slot's
    holder share its number. The few that are longer, or lose, go through a dict. That is two to three times as fast
    as a dict for all, since a repeated word never becomes a Python string.
    """
    data += bytes(2 * _WORD)
    words = words_at_each_byte(data)
    first = words[starts] & _MASKS.take(sizes, mode="clip")
    longer, second = np.flatnonzero(sizes > _WORD), np.zeros(len(starts), np.uint64)
    second[longer] = words[starts[longer] + _WORD] & _MASKS.take(sizes[longer] - _WORD, mode="clip")

    bits = min(len(starts).bit_length() + 1, 19)
    hashes = first * MIXERS[0]
    hashes[longer] += second[longer] * MIXERS[1]
    hashes >>= np.uint64(64 - bits)
    slots = hashes.view(np.int64)
    table = np.full(1 << bits, -1, np.int32)
    short = sizes <= 2 * _WORD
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

    def spelt(chosen: Array) -> str:
        places = runs(starts[chosen], sizes[chosen])
        return np.frombuffer(data, np.uint8).take(places).tobytes().decode(encoding)

    others: dict[str, int] = defaultdict(count(len(holders)).__next__)
    rest = np.flatnonzero(~short)
    numbers[rest] = np.fromiter(map(others.__getitem__, spelt(rest).split(end)[:-1]), np.int32)
    return numbers, spelt(holders) + end.join([*others, ""])


def words_at_each_byte(data: bytes | bytearray) -> Array:
    """The eight bytes from each place on, as one number. It is a view, so it can also write to them."""
    return np.ndarray((max(len(data) - _WORD + 1, 0),), "<u8", data, strides=(1,))
