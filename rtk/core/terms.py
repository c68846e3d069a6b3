"""Matrices whose columns are terms, and the vocabularies that number them."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, pairwise

import numpy as np

from rtk.core.arrays import Array, require
from rtk.core.hashing import mixed, string_keys
from rtk.core.key_index import KeyIndex
from rtk.core.numbering import BREAK, joined, number_strings
from rtk.core.sparse import Sparse, offsets
from rtk.core.words import Words, as_words


@dataclass
class Terms(Sparse):
    """A batch that carries its own vocabulary. As tokens, rows repeat terms and data marks the title."""

    vocabulary: Sequence[str] = field(default_factory=list)

    @staticmethod
    def named(matrix: Sparse, vocabulary: Sequence[str]) -> Terms:
        return Terms(matrix.indptr, matrix.indices, matrix.data, len(vocabulary), vocabulary)

    @staticmethod
    def from_joined(rows: Sequence[str]) -> Terms:
        """From rows in which each term is followed by BREAK."""
        indices, distinct = number_strings("".join(rows))
        vocabulary = Words.ended_by(BREAK, distinct)
        indptr = offsets([row.count(BREAK) for row in rows])
        return Terms(indptr, indices, np.zeros(len(indices), bool), len(vocabulary), vocabulary)

    @staticmethod
    def from_rows(rows: Sequence[Collection[str]]) -> Terms:
        return Terms.from_joined(list(map(joined, rows)))

    @staticmethod
    def join(parts: Sequence[Terms]) -> Terms:
        shared = Vocabulary()
        return Terms.named(Sparse.stack([shared.admit(part) for part in parts]), shared.terms)

    def numbered_as(self, other: Terms) -> Sparse:
        """In the other's numbering, without the terms that it lacks."""
        return self.renumbered(other._columns_of(self), other.width)

    def widened(self, other: Terms) -> tuple[Terms, Sparse]:
        """Both in one numbering: these terms, and then the other's own."""
        columns = self._columns_of(other)
        own = np.flatnonzero(columns < 0)
        columns[own] = self.width + np.arange(len(own))
        words = as_words(self.vocabulary).followed_by(Words(other.names(own)))
        return Terms.named(self, words), other.renumbered(columns, len(words))

    def _columns_of(self, other: Terms) -> Array:
        """The column here, or -1, of each of the other's terms. It suits another with few terms."""
        places = Vocabulary(list(other.vocabulary)).find(self.vocabulary)
        columns = np.full(other.width, -1, np.int32)
        columns[places[places >= 0]] = np.flatnonzero(places >= 0)
        return columns

    def validate(self) -> None:
        super().validate()
        require(self.width == len(self.vocabulary), "vocabulary")

    def used(self) -> Array:
        """The columns that occur, in the order in which they first do."""
        size = len(self.indices)
        first = np.full(self.width, size)
        np.minimum.at(first, self.indices, np.arange(size))
        columns: Array = self.indices[np.sort(first[first < size])]
        return columns

    def names(self, columns: Array) -> list[str]:
        return as_words(self.vocabulary).strings_at(columns)

    def keys(self, columns: Array) -> Array:
        """A hash of the term of each of these columns."""
        return as_words(self.vocabulary).keys_at(columns)

    def compact(self) -> Terms:
        """Without the unused part of the vocabulary."""
        used = self.used()
        columns = np.zeros(self.width, np.int32)
        columns[used] = np.arange(len(used))
        return Terms.named(self.renumbered(columns, len(used)), self.names(used))

    @cached_property
    def counted(self) -> tuple[Array, Terms]:
        """Marks each term's first entry in its row; and those entries, with the term's count."""
        first, counts = self.repeats()
        return first, self.with_data(counts).keep(first)

    def distinct(self) -> Terms:
        return self.counted[1]

    def row_keys(self, by_data: bool = False) -> Array:
        """A hash of each row's terms, and if asked of their data. It does not depend on how they are numbered."""
        entries = as_words(self.vocabulary).keys()[self.indices]
        if by_data:
            return self._hashed_sums(mixed(entries ^ (self.data + 0.0).view(np.uint64)))  # Adding 0.0 mends -0.0.
        # A term's key is a sum over its characters, so their plain sum is the same for 北京 南海 and 北海 南京.
        # That gives the high half, which orders records into folds; the low half tells such rows apart.
        by_characters, by_terms = self._hashed_sums(entries), self._hashed_sums(mixed(entries))
        keys: Array = by_characters >> 32 << 32 | by_terms >> 32
        return keys

    def _hashed_sums(self, by_entry: Array) -> Array:
        sums = np.zeros(len(self), np.uint64)
        np.add.at(sums, self.rows, by_entry)
        return mixed(sums)

    def lists(self) -> list[list[str]]:
        flat = self.names(self.indices)
        return [flat[start:stop] for start, stop in pairwise(self.indptr.tolist())]

    def dicts(self) -> Iterator[dict[str, float]]:
        for terms, start in zip(self.lists(), self.indptr.tolist()):
            yield dict(zip(terms, self.data[start : start + len(terms)].tolist()))


@dataclass
class Vocabulary:
    """Terms numbered in the order in which a stream first shows them."""

    terms: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.terms)

    def __contains__(self, term: object) -> bool:
        return term in self._as_set

    @cached_property
    def _as_set(self) -> set[str]:
        return set(self.terms)

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(string_keys(self.terms))

    def validate(self) -> None:
        keys = np.sort(string_keys(self.terms))
        require((keys[1:] != keys[:-1]).all(), "vocabulary")

    def find(self, terms: Sequence[str]) -> Array:
        """The number of each term, or -1."""
        return self._index.find(as_words(terms).keys())

    def add(self, terms: list[str]) -> Array:
        """The numbers of distinct terms, of which the new ones are added."""
        return self.add_from(Terms(width=len(terms), vocabulary=terms), np.arange(len(terms)))

    def add_from(self, batch: Terms, columns: Array) -> Array:
        """The same for the terms of these columns."""
        keys = batch.keys(columns)
        numbers = self._index.find(keys)
        new = np.flatnonzero(numbers < 0)
        numbers[new] = np.arange(len(new)) + len(self)
        self._index.add(keys[new])
        self.terms += batch.names(columns[new])
        vars(self).pop("_as_set", None)
        return numbers

    def admit(self, batch: Terms) -> Sparse:
        """The batch in this numbering, which grows to hold it."""
        used = batch.used()
        columns = np.zeros(batch.width, np.int32)
        columns[used] = self.add_from(batch, used)
        return batch.renumbered(columns, len(self))

    def known(self, batch: Terms) -> Sparse:
        """The batch in this numbering, without the terms that it lacks."""
        return batch.renumbered(self.find(batch.vocabulary), len(self))

    def only(self, kept: Array) -> tuple[Vocabulary, Array]:
        """The marked terms, and the new number, or -1, of each old one."""
        numbers = np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32)
        return Vocabulary(list(compress(self.terms, kept.tolist()))), numbers

    def in_order(self) -> tuple[Vocabulary, Array]:
        """The terms sorted, and the old number of each: a form that does not depend on the input's order."""
        order = np.array(sorted(range(len(self)), key=self.terms.__getitem__), np.int64)
        return Vocabulary(sorted(self.terms)), order
