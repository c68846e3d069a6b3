"""The columns of a decision table, and its rows as an array of numbers."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from typing import Any

import numpy as np

from rtk.core.arrays import Array, require
from rtk.core.choices import Value
from rtk.core.documents import Documents

UNSEEN = -1
"""The code of a nominal value that the table never had."""


@dataclass
class Attributes:
    """In a coded table a number stands for itself, a nominal value for its place in `levels`, and NaN for a gap."""

    levels: list[list[str] | None] = field(default_factory=list)
    """For each column its nominal values, or None if it holds numbers. One that has had only gaps has no values."""
    names: list[str] = field(default_factory=list)
    """Empty if the records named no columns."""

    @staticmethod
    def of(documents: Documents) -> tuple["Attributes", Array]:
        """Those of a whole table, and that table, coded."""
        attributes = Attributes()
        return attributes, attributes.admit(documents)

    def __len__(self) -> int:
        return len(self.levels)

    def validate(self) -> None:
        require(len(self.names) in (0, len(self)), "column names")
        require(all(len(set(levels)) == len(levels) for levels in self.levels if levels), "nominal values")

    @property
    def nominal(self) -> Array:
        """Marks the nominal columns."""
        return np.array([bool(levels) for levels in self.levels], bool)

    @property
    def titles(self) -> list[str]:
        """The names, or else the numbers of the columns."""
        return self.names or [str(column + 1) for column in range(len(self))]

    def admit(self, documents: Documents) -> Array:
        """The coded rows, whose new values are added. A record without values, such as a removal, has no row."""
        rows = list(filter(None, documents.values))
        if not self.names:
            self.names = list(next(filter(None, documents.columns), []))
        if rows and not self.levels:
            self.levels = [[] for _ in rows[0]]
        for column, levels in enumerate(self.levels):
            if levels == [] and rows and isinstance(rows[0][column], float):  # Most tables need no closer look.
                self.levels[column] = None
        return self._coded(rows, admitting=True)

    def coded(self, documents: Documents) -> Array:
        return self._coded(documents.values, admitting=False)

    def _coded(self, rows: Sequence[Sequence[Any]], admitting: bool) -> Array:
        if not rows or all(levels is None for levels in self.levels):
            return np.array(rows, float).reshape(len(rows), len(self))
        # One pass in the order of memory numbers all cells. The work for each column is then on its distinct values.
        numbering: dict[Value, int] = defaultdict(count().__next__)
        cells = np.fromiter(map(numbering.__getitem__, chain.from_iterable(rows)), np.int32, len(rows) * len(self))
        distinct, codes = list(numbering), np.empty(len(numbering))
        table = np.empty((len(rows), len(self)))
        for column, numbers in enumerate(np.ascontiguousarray(cells.reshape(table.shape).T)):
            present = np.flatnonzero(np.bincount(numbers)) if len(distinct) < len(rows) else np.unique(numbers)
            values = [distinct[number] for number in present.tolist()]
            if admitting:
                self._extend(column, values)
            codes[present] = _codes_of(values, self.levels[column])
            table[:, column] = codes[numbers]
        return table

    def _extend(self, column: int, values: Sequence[Any]) -> None:
        if (levels := self.levels[column]) is not None:
            new = set(values) - {None, *levels}
            is_numeric = any(isinstance(value, float) for value in new)
            self.levels[column] = None if is_numeric else levels + sorted(new)

    def check(self, table: Array) -> None:
        """Raise ValueError unless this array, read from a file, is a coded table."""
        require(table.dtype.kind == "f" and table.ndim == 2 and table.shape[1] == len(self), "table")
        limits = [1e101 if levels is None else len(levels) for levels in self.levels]
        require(not (np.abs(table) >= limits).any(), "table")


def _codes_of(values: Sequence[Any], levels: list[str] | None) -> Array | float:
    if levels is None:
        return np.array(values, float)
    if not levels:  # Nothing is known of this column, so whatever it holds says nothing.
        return np.nan
    codes: dict[str | None, float] = {None: np.nan, **dict(zip(levels, count()))}
    by_folded = {level.casefold(): code for code, level in enumerate(levels)}  # A spreadsheet saves true as TRUE.
    return np.array([codes[value] if value in codes else by_folded.get(value.casefold(), UNSEEN) for value in values])


class Tabular:
    """A stage that can read `values`. The reader holds later records to its `attributes`."""

    attributes: Attributes

    def needed_columns(self) -> Container[int]:
        """Those that a record must have once the stage has stopped learning."""
        return range(len(self.attributes))
