"""Lists of terms that remember their letters and their hashes."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from rtk.core.arrays import Array
from rtk.core.hashing import code_points, letter_keys, letters_in
from rtk.core.numbering import BREAK, joined
from rtk.core.sparse import Sparse


class Words(list[str]):
    """Every stage looks at the terms of a batch, and this way they are taken apart once. It must not be changed."""

    def __init__(self, terms: Iterable[str] = (), letters: Sparse | None = None, keys: Array | None = None) -> None:
        super().__init__(terms)
        self._letters, self._keys = letters, keys

    @staticmethod
    def ended_by(end: str, text: str, keys: Array | None = None) -> Words:
        """From a text in which each term is followed by the character `end`."""
        codes = code_points(text)
        is_end = codes == ord(end)
        ends = np.flatnonzero(is_end)
        letters = codes[~is_end]
        words = Words(text.split(end), Sparse(np.append(0, ends - np.arange(len(ends))), letters, letters), keys)
        words.pop()
        return words

    @property
    def is_spelt(self) -> bool:
        return self._letters is not None

    def letters(self) -> Sparse:
        """A row of code points for each term."""
        if self._letters is None:
            self._letters = letters_in(self)
        return self._letters

    def keys(self) -> Array:
        if self._keys is None:
            self._keys = letter_keys(self.letters())
        return self._keys

    def followed_by(self, other: Words) -> Words:
        letters = Sparse.stack([self.letters(), other.letters()])
        return Words(self + other, letters, np.concatenate([self.keys(), other.keys()]))

    def __reduce__(self) -> tuple[object, ...]:
        """One string is sent to another process much faster than many."""
        return Words.ended_by, (BREAK, joined(self), self.keys())


def as_words(terms: list[str]) -> Words:
    return terms if isinstance(terms, Words) else Words(terms)
