"""Character n-grams, from one to three long, as TF-IDF rows."""

import unicodedata
from dataclasses import dataclass, field

import numpy as np

from rtk.core.arrays import Array, expect, grouped, no_floats, no_integers, require, run_starts
from rtk.core.hashing import code_points, mixed
from rtk.core.sparse import Sparse, offsets
from rtk.text.negation import NEGATED

_CHARACTER_BITS = 21
_TEXTS_AT_ONCE = 1 << 20
IDF_POWER = 0.5
"""The labels tell which n-grams matter, so rarity need only hint at it."""


@dataclass
class Grams:
    size: int = 1
    codes: Array = field(default_factory=no_integers)
    """The known n-grams in order, each as the code points of its characters side by side. Trigrams are hashed."""
    idf: Array = field(default_factory=no_floats)

    def validate(self) -> None:
        require(self.size in (1, 2, 3), "n-grams")
        expect(self.codes, "i", self.codes.size)
        expect(self.idf, "f", self.codes.size, low=0)

    def learn(self, texts: list[str]) -> Sparse:
        parts = [self._count(texts[at : at + _TEXTS_AT_ONCE]) for at in range(0, len(texts), _TEXTS_AT_ONCE)]
        if len(parts) == 1:
            self.codes, counts = parts[0]
        else:
            self.codes = np.unique(np.concatenate([codes for codes, _ in parts]))
            counts = Sparse.stack([part.renumbered(self._places(codes), len(self.codes)) for codes, part in parts])
        frequencies = np.bincount(counts.indices, minlength=counts.width)
        self.idf = ((1 + np.log((len(texts) + 1) / (frequencies + 1))) ** IDF_POWER).astype(np.float32)
        rows = _weighted(counts, self.idf)
        if self.size < 3:
            return rows
        repeated = frequencies > 1  # Most trigrams occur once. They would double the model, and add nothing.
        self.codes, self.idf = self.codes[repeated], self.idf[repeated]
        return rows.renumbered(np.where(repeated, np.cumsum(repeated) - 1, -1), len(self.codes))

    def apply(self, texts: list[str]) -> Sparse:
        """An unknown n-gram counts towards a text's length, as the rarest known ones do."""
        codes, counts = self._count(texts)
        places = self._places(codes)
        idf = np.append(self.idf, self.idf.max(initial=1))[places]
        return _weighted(counts, idf).renumbered(places, len(self.codes))

    def spelt(self, columns: Array) -> list[str]:
        """These unigrams or bigrams as text."""
        shifts = _CHARACTER_BITS * np.arange(self.size)[::-1]
        characters = (self.codes[columns, None] >> shifts) % NEGATED
        return ["".join(map(chr, gram)) for gram in characters.tolist()]

    def meaningful(self, rows: Sparse) -> Array:
        """Which rows have a meaningful n-gram."""
        columns, places = np.unique(rows.indices, return_inverse=True)
        means = list(map(is_meaningful, self.spelt(columns)))
        return rows.row_sums(np.array(means, bool)[places]) > 0

    def _count(self, texts: list[str]) -> tuple[Array, Sparse]:
        """The n-grams that occur, and their counts in each text."""
        keys = self._keys(texts)
        keys.sort()
        starts = run_starts(keys)
        counts, keys = np.diff(starts, append=len(keys)).astype(np.float32), keys[starts]
        codes, rows = keys >> _CHARACTER_BITS, keys & ((1 << _CHARACTER_BITS) - 1)
        firsts = run_starts(codes)
        columns = np.repeat(np.arange(len(firsts), dtype=np.int32), np.diff(firsts, append=len(codes)))
        _, order = grouped(rows)
        indptr = offsets(np.bincount(rows, minlength=len(texts)))
        return codes[firsts], Sparse(indptr, columns[order], counts[order], len(firsts))

    def _keys(self, texts: list[str]) -> Array:
        """Each occurrence as one number: its n-gram, and then its text. Fresh memory is slow, so it works in place."""
        characters = code_points("".join(texts))
        rows = np.repeat(np.arange(len(texts), dtype=np.int32), np.fromiter(map(len, texts), np.int64))
        count = max(len(characters) - self.size + 1, 0)
        keys: Array = characters[:count].astype(np.int64)
        for place in range(1, self.size):
            keys <<= _CHARACTER_BITS
            keys |= characters[place : place + count]
        if self.size == 3:  # The number of the row must fit beside it.
            keys = (mixed(keys.view(np.uint64)) >> (_CHARACTER_BITS + 1)).view(np.int64)
        keys <<= _CHARACTER_BITS
        keys |= rows[:count]
        within_a_text: Array = keys[rows[:count] == rows[self.size - 1 :]]
        return within_a_text

    def _places(self, codes: Array) -> Array:
        places = np.searchsorted(self.codes, codes).astype(np.int32)
        inside = places < len(self.codes)
        inside[inside] = self.codes[places[inside]] == codes[inside]
        return np.where(inside, places, -1)


def is_meaningful(text: str) -> bool:
    """Whether it is more than spaces and punctuation."""
    return any(unicodedata.category(character)[0] in "LNS" for character in text)


def _weighted(counts: Sparse, idf: Array) -> Sparse:
    return counts.with_data((1 + np.log(counts.data)) * idf[counts.indices]).unit()
