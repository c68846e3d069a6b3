"""The terms of a batch, with their letters and their hashes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rtk.core.arrays import Array
from rtk.core.hashing import code_points, letter_keys, letters_in
from rtk.core.numbering import BREAK, joined
from rtk.core.sparse import Sparse


class Words(Sequence[str]):
    """It is made of strings or of letters, and each other form is worked out once, when it is first asked for.

    Most stages go by the hashes, so most terms of a stream never become strings.
    """

    def __init__(
        self, strings: list[str] | None = None, letters: Sparse | None = None, keys: Array | None = None
    ) -> None:
        self._strings, self._letters, self._keys = strings, letters, keys

    @staticmethod
    def ended_by(end: str, text: str, keys: Array | None = None) -> Words:
        """From a text in which each term is followed by the character `end`."""
        codes = code_points(text)
        is_end = codes == ord(end)
        ends = np.flatnonzero(is_end)
        letters = codes[~is_end]
        return Words(None, Sparse(np.append(0, ends - np.arange(len(ends))), letters, letters), keys)

    def __len__(self) -> int:
        return len(self.letters() if self._strings is None else self._strings)

    def __getitem__(self, place: Any) -> Any:
        return self.strings()[place]

    def __iter__(self) -> Iterator[str]:
        return iter(self.strings())

    def __reduce__(self) -> tuple[object, ...]:
        """One string is sent to another process much faster than many."""
        return Words.ended_by, (BREAK, self.text(), self.keys())

    def text(self) -> str:
        """Each term, followed by BREAK."""
        if self._strings is not None:
            return joined(self._strings)
        letters = self.letters()
        return np.insert(letters.indices, letters.indptr[1:], ord(BREAK)).tobytes().decode("utf-32-le")

    def strings(self) -> list[str]:
        if self._strings is None:
            self._strings = self.text().split(BREAK)[:-1]
        return self._strings

    def letters(self) -> Sparse:
        """A row of code points for each term."""
        if self._letters is None:
            self._letters = letters_in(self.strings())
        return self._letters

    def keys(self) -> Array:
        if self._keys is None:
            self._keys = letter_keys(self.letters())
        return self._keys

    def strings_at(self, places: Array) -> list[str]:
        if self._strings is None and len(places) < len(self):
            return Words(None, self.letters().take(places)).strings()
        if len(places) * 4 < len(self):  # For many, an array of all the strings repays its making.
            return list(map(self.strings().__getitem__, places.tolist()))
        chosen: list[str] = np.fromiter(self.strings(), object, len(self)).take(places).tolist()
        return chosen

    def keys_at(self, places: Array) -> Array:
        if self._letters is None and len(places) * 3 < len(self):
            return Words(self.strings_at(places)).keys()
        keys: Array = self.keys()[places]
        return keys

    def followed_by(self, other: Words) -> Words:
        letters = Sparse.stack([self.letters(), other.letters()])
        return Words(None, letters, np.concatenate([self.keys(), other.keys()]))


def as_words(terms: Sequence[str]) -> Words:
    """A list is not copied."""
    if isinstance(terms, Words):
        return terms
    return Words(terms if isinstance(terms, list) else list(terms))
