"""Lists of terms that remember their hashes."""

from collections.abc import Iterable

import numpy as np

from rtk.core.arrays import Array
from rtk.core.numbering import BREAK, joined, string_keys


class Words(list[str]):
    """Every stage looks up the terms of a batch, and this way they are hashed once. It may only be appended to."""

    def __init__(self, terms: Iterable[str] = (), keys: Array | None = None) -> None:
        super().__init__(terms)
        self._keys = np.zeros(0, np.uint64) if keys is None else keys

    @property
    def is_hashed(self) -> bool:
        return len(self._keys) > 0

    def keys(self) -> Array:
        if len(self._keys) < len(self):
            self._keys = np.concatenate([self._keys, string_keys(self[len(self._keys) :])])
        return self._keys

    def __reduce__(self) -> tuple[object, ...]:
        """One string is sent to another process much faster than many."""
        return _revived, (joined(self), self.keys())


def _revived(text: str, keys: Array) -> Words:
    return Words(text.split(BREAK)[: len(keys)], keys)


def keys_of(terms: list[str]) -> Array:
    return terms.keys() if isinstance(terms, Words) else string_keys(terms)
