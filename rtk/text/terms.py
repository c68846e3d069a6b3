"""Matrices whose columns are terms, and the vocabularies that number them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress, count, pairwise, repeat

import numpy as np

from rtk.text.arrays import Array, require
from rtk.text.sparse import Sparse, offsets


@dataclass
class Terms(Sparse):
    """A batch that carries its own vocabulary. As tokens, rows repeat terms and data marks the title."""

    vocabulary: list[str] = field(default_factory=list)

    @staticmethod
    def named(matrix: Sparse, vocabulary: list[str]) -> Terms:
        return Terms(matrix.indptr, matrix.indices, matrix.data, len(vocabulary), vocabulary)

    @staticmethod
    def from_rows(rows: Sequence[Sequence[str] | Mapping[str, float]], data: Array | None = None) -> Terms:
        indptr = offsets(list(map(len, rows)))
        numbers: dict[str, int] = defaultdict(count().__next__)
        indices = np.fromiter(map(numbers.__getitem__, chain.from_iterable(rows)), np.int32, indptr[-1])
        data = np.zeros(len(indices), bool) if data is None else data
        return Terms(indptr, indices, data, len(numbers), list(numbers))

    @staticmethod
    def from_dicts(rows: Sequence[dict[str, float]]) -> Terms:
        return Terms.from_rows(rows, np.fromiter(chain.from_iterable(map(dict.values, rows)), float))

    @staticmethod
    def join(parts: Sequence[Terms]) -> Terms:
        shared = Vocabulary()
        return Terms.named(Sparse.stack([shared.admit(part) for part in parts]), shared.terms)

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
        return list(map(self.vocabulary.__getitem__, columns.tolist()))

    def compact(self) -> Terms:
        """Without the unused part of the vocabulary."""
        used = self.used()
        columns = np.zeros(self.width, np.int32)
        columns[used] = np.arange(len(used))
        return Terms.named(self.renumbered(columns, len(used)), self.names(used))

    def distinct(self) -> Terms:
        """Each term once a row, with its count."""
        return self.binary().summed()

    def lists(self) -> list[list[str]]:
        if self.width > len(self.indices):
            flat = self.names(self.indices)
        else:
            flat = np.array(self.vocabulary, object)[self.indices].tolist()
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

    @cached_property
    def numbers(self) -> dict[str, int]:
        return dict(zip(self.terms, count()))

    def validate(self) -> None:
        require(len(self.numbers) == len(self.terms), "vocabulary")

    def find(self, terms: Iterable[str]) -> Array:
        """The number of each term, or -1."""
        return np.fromiter(map(self.numbers.get, terms, repeat(-1)), np.int32)

    def add(self, terms: list[str]) -> Array:
        """The numbers of distinct terms, of which the new ones are added."""
        numbers = self.find(terms)
        new = numbers < 0
        added = list(compress(terms, new.tolist()))
        numbers[new] = np.arange(len(self), len(self) + len(added))
        self.numbers.update(zip(added, count(len(self))))
        self.terms += added
        return numbers

    def admit(self, batch: Terms) -> Sparse:
        """The batch in this numbering, which grows to hold it."""
        used = batch.used()
        columns = np.zeros(batch.width, np.int32)
        columns[used] = self.add(batch.names(used))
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
