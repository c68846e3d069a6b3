"""A batch of records as columns: what stages read and write."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from itertools import chain
from typing import Any

import numpy as np

from rtk.core.arrays import Array, require
from rtk.core.choices import Value
from rtk.core.numbering import BREAK
from rtk.core.sparse import Sparse, offsets
from rtk.core.terms import Terms


class Label(str):
    """A name that remembers how its record spelt it. The number 1 and the text "1" are one name."""

    __slots__ = ("written",)
    written: bytes

    @staticmethod
    def of(name: str, written: bytes) -> Label:
        label = Label(name)
        label.written = written
        return label


class LabelSet(Label):
    """A list of labels. As a name it stands for the whole set, and a list of one has the name of that one."""

    __slots__ = ("members",)
    members: tuple[Label, ...]

    @staticmethod
    def holding(members: Iterable[Label], written: bytes) -> LabelSet:
        distinct = tuple(sorted(dict.fromkeys(members)))
        labels = LabelSet(BREAK.join(distinct))
        labels.members, labels.written = distinct, written
        return labels


def members_of(label: Label | None) -> tuple[Label, ...]:
    if isinstance(label, LabelSet):
        return label.members
    return () if label is None else (label,)


@dataclass
class EmbeddingKind:
    """What embeddings must share to be compared. A model that uses them keeps this."""

    length: int = 0
    """0 until the first record has settled the kind."""
    model: str = ""
    """The `embedding_model`, if the records name one."""

    def validate(self) -> None:
        require(self.length >= 0, "embedding length")


@dataclass
class Documents:
    """A column that was neither read nor made is empty."""

    records: list[Any] = field(default_factory=list)
    """Carried along for whoever writes the output; stages never look inside."""
    stamps: list[str] = field(default_factory=list)
    ids: list[Label | None] = field(default_factory=list)
    labels: list[Label | None] = field(default_factory=list)
    times: list[float] = field(default_factory=list)
    """Epoch seconds, or NaN."""
    titles: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    values: list[Sequence[Value]] = field(default_factory=list)
    columns: list[Sequence[str]] = field(default_factory=list)
    """The names of the values, as far as they were known when each record was read."""
    embeddings: list[Sequence[float]] = field(default_factory=list)
    tokens: Terms = field(default_factory=Terms)
    upper: Terms = field(default_factory=Terms)
    weights: Terms = field(default_factory=Terms)
    learnt_from: list[bool] = field(default_factory=list)
    """Whether the record's own label had a say in the choice of its terms."""
    answers: dict[str, Sequence[Any]] = field(default_factory=dict)
    """Results that no later stage reads, by field name."""

    def __len__(self) -> int:
        return len(self.records)

    def take(self, rows: Array | slice) -> Documents:
        def cut(column: Any) -> Any:
            if isinstance(column, dict):
                return {name: cut(values) for name, values in column.items()}
            if not len(column):
                return type(column)()
            if isinstance(column, Terms):
                return column.take(rows).compact()
            return column[rows] if isinstance(rows, slice) else [column[row] for row in rows.tolist()]

        return Documents(*(cut(getattr(self, column.name)) for column in fields(self)))

    @staticmethod
    def join(parts: Sequence[Documents]) -> Documents:
        def glue(columns: list[Any]) -> Any:
            if isinstance(columns[0], dict):
                return {name: glue([column[name] for column in columns]) for name in columns[0]}
            return Terms.join(columns) if isinstance(columns[0], Terms) else list(chain(*columns))

        parts = [part for part in parts if len(part)]
        if len(parts) < 2:
            return parts[0] if parts else Documents()
        return Documents(*(glue([getattr(part, f.name) for part in parts]) for f in fields(Documents)))

    def classes(self) -> tuple[list[Label], Array]:
        """The labels in order of name, each as first spelt, and the number of each record's."""
        names = sorted(label for label in dict.fromkeys(self.labels) if label is not None)
        numbers: dict[Label | None, int] = {name: number for number, name in enumerate(names)}
        return names, np.array([numbers[label] for label in self.labels], np.int64)

    def members(self, names: list[Label]) -> Sparse:
        """Records × these labels, with a 1 for each label that a record has."""
        numbers = {name: number for number, name in enumerate(names)}
        sets = list(map(members_of, self.labels))
        columns = np.array([numbers[label] for labels in sets for label in labels], np.int32)
        return Sparse(offsets(list(map(len, sets))), columns, np.ones(len(columns), np.float32), len(names))
