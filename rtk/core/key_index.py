"""A hash table of 64-bit keys, searched a batch at a time.

A dict of a feed's terms is too large for the processor's cache, and each lookup waits for memory. numpy asks for many
places at once, which makes this four times as fast.
"""

import numpy as np

from rtk.core.arrays import Array, padded

_EMPTY = -1
_SLOTS_A_KEY = 4


class KeyIndex:
    """Numbers distinct keys in the order in which they are added. The keys must be well mixed."""

    def __init__(self, keys: Array) -> None:
        self._count = 0
        self._keys = np.zeros(1, np.uint64)
        self._slots = np.full(_SLOTS_A_KEY, _EMPTY, np.int32)
        self.add(keys)

    def find(self, keys: Array) -> Array:
        """The number of each key, or -1."""
        slots = self._first_slots(keys)
        found = self._slots.take(slots)
        asking = self._wrong(found, keys)
        while len(asking):
            slots[asking] += 1
            found[asking] = numbers = self._slots.take(slots[asking], mode="wrap")
            asking = asking[self._wrong(numbers, keys[asking])]
        return found

    def _wrong(self, numbers: Array, keys: Array) -> Array:
        """The places at which a slot was taken by another key, so that the search goes on."""
        return np.flatnonzero((numbers != _EMPTY) & (self._keys.take(numbers, mode="clip") != keys))

    def add(self, keys: Array) -> None:
        """None of them may be there yet."""
        start, self._count = self._count, self._count + len(keys)
        if self._count > len(self._keys):
            capacity = 1 << self._count.bit_length()
            self._keys = padded(self._keys, capacity)
            self._slots = np.full(capacity * _SLOTS_A_KEY, _EMPTY, np.int32)
            self._place(np.arange(start, dtype=np.int32))
        self._keys[start : self._count] = keys
        self._place(np.arange(start, self._count, dtype=np.int32))

    def _place(self, numbers: Array) -> None:
        """Each goes to the first free slot from its own on. Of those that want the same one, one wins."""
        slots = self._first_slots(self._keys[numbers])
        while len(numbers):
            is_free = self._slots[slots] == _EMPTY
            self._slots[slots[is_free]] = numbers[is_free]
            lost = np.flatnonzero(self._slots[slots] != numbers)
            numbers, slots = numbers[lost], (slots[lost] + 1) % len(self._slots)

    def _first_slots(self, keys: Array) -> Array:
        return (keys & np.uint64(len(self._slots) - 1)).view(np.int64)
