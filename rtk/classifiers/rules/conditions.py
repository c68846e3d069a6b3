"""What a rule can ask of a record, in a table and in text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from rtk.classifiers.rules.rowsets import Rows, rows_in, rows_of, words_of
from rtk.core.arrays import Array
from rtk.core.sparse import Sparse

Test = Literal["=", "≠", "≤", ">", "is missing", "is known", "occurs"]

THRESHOLDS = 12
"""Tried in each numeric column. The chosen one is then moved to its best place."""
MOST_LEVELS = 200
MOST_TERMS = 1000
"""Tried for each class."""


@dataclass(frozen=True)
class Condition:
    column: int
    """Or the number of a term."""
    test: Test
    value: float = 0.0
    """A threshold, or the code of a nominal value."""

    def holds(self, cells: Array) -> Array:
        """For the cells of a table's column. A gap is neither above a threshold nor below it."""
        if self.test in ("is missing", "is known"):
            marks: Array = np.isnan(cells) == (self.test == "is missing")
            return marks
        return {"=": np.equal, "≠": np.not_equal, "≤": np.less_equal, ">": np.greater}[self.test](cells, self.value)


@dataclass
class Candidates:
    """The conditions that a search may use."""

    conditions: list[Condition]
    costs: Array
    """The bits that it takes to name each. Among many candidates, some fit by chance."""
    words: Array
    """Words × conditions: the rows that meet each."""
    count: int

    def rows(self, candidate: int) -> Rows:
        return rows_in(self.words[:, candidate])

    def meeting(self, rows: Rows) -> Array:
        """How many of these rows meet each condition."""
        asked = words_of(rows, self.count)
        filled = np.flatnonzero(asked)
        shared = self.words[filled]
        shared &= asked[filled, None]
        counts: Array = np.bitwise_count(shared).sum(0, dtype=np.int32)
        return counts


class TableRows:
    def __init__(self, table: Array, nominal: Array) -> None:
        self.columns, self.nominal, self.count = np.ascontiguousarray(table.T), nominal, len(table)

    def meeting(self, conditions: Sequence[Condition]) -> Array:
        """Words × conditions."""
        words = np.empty(((self.count + 63) // 64, len(conditions)), "<u8")
        for place, condition in enumerate(conditions):
            words[:, place] = words_of(rows_of(condition.holds(self.columns[condition.column])), self.count)
        return words

    def candidates(self, members: Array) -> Candidates:
        """They are the same for every class."""
        return self._candidates

    @cached_property
    def _candidates(self) -> Candidates:
        by_column = list(map(self._conditions, range(len(self.columns))))
        conditions = [condition for some in by_column for condition in some]
        costs = [math.log2(len(by_column) * len(some)) for some in by_column for _ in some]
        return Candidates(conditions, np.array(costs), self.meeting(conditions), self.count)

    def _conditions(self, column: int) -> list[Condition]:
        """The plainest come first, and so win ties."""
        gaps = np.isnan(self.columns[column])
        values, counts = np.unique(self.columns[column][~gaps], return_counts=True)
        if self.nominal[column]:
            common = values[np.argsort(-counts, kind="stable")[:MOST_LEVELS]].tolist()
            tests: list[Test] = ["=", "≠"] if len(values) + gaps.any() > 2 else ["="]
            conditions = [Condition(column, test, value) for test in tests for value in common]
        else:
            lasts = np.arange(len(values) - 1)
            if len(lasts) > THRESHOLDS:
                ranks = np.arange(1, THRESHOLDS) / THRESHOLDS * counts.sum()
                lasts = np.unique(np.minimum(np.searchsorted(counts.cumsum(), ranks), lasts[-1]))
            cuts = [threshold_between(*values[last : last + 2].tolist()) for last in lasts.tolist()]
            tests = ["≤", ">"]
            conditions = [Condition(column, test, cut) for test in tests for cut in cuts]
        return conditions + ([Condition(column, "is missing"), Condition(column, "is known")] if gaps.any() else [])


class TextRows:
    def __init__(self, matrix: Sparse) -> None:
        self.matrix, self.count = matrix, len(matrix)

    def meeting(self, conditions: Sequence[Condition]) -> Array:
        terms, places = np.unique(np.array([one.column for one in conditions], np.int64), return_inverse=True)
        numbers = np.full(self.matrix.width, -1)
        numbers[terms] = np.arange(len(terms))
        found = self.matrix.renumbered(numbers, len(terms))
        holders = np.zeros(((self.count + 63) // 64, len(terms)), "<u8")
        np.bitwise_or.at(holders, (found.rows >> 6, found.indices), np.uint64(1) << (found.rows & 63).astype(np.uint64))
        return np.ascontiguousarray(holders[:, places])

    def candidates(self, members: Array) -> Candidates:
        """The terms that speak most for this class."""
        inside = np.bincount(self.matrix.take(np.flatnonzero(members)).indices, minlength=self.matrix.width)
        surplus = (inside - self._holders * members.mean()) / np.sqrt(np.maximum(self._holders, 1))
        order = np.argsort(-surplus, kind="stable")
        conditions = [Condition(term, "occurs") for term in order[surplus[order] > 0][:MOST_TERMS].tolist()]
        costs = np.full(len(conditions), math.log2(max(self.matrix.width, 2)))
        return Candidates(conditions, costs, self.meeting(conditions), self.count)

    @cached_property
    def _holders(self) -> Array:
        return np.bincount(self.matrix.indices, minlength=self.matrix.width)


def threshold_between(low: float, high: float) -> float:
    """The roundest number near the middle. Between whole neighbours it is the lower one: "legs ≤ 2"."""
    middle, spare = low / 2 + high / 2, (high - low) / 4
    if high - low == 1 and low.is_integer():
        return low
    for digits in range(17):
        if abs((rounded := float(f"{middle:.{digits}e}")) - middle) <= spare and low <= rounded < high:
            return rounded
    return low
