"""A table with nominal and missing values, for the classifiers that can only weigh numbers."""

from dataclasses import dataclass, field

import numpy as np

from rtk.core.arrays import Array, expect, no_floats, require
from rtk.core.attributes import Attributes
from rtk.core.sparse import Sparse

MOST_INDICATORS = 50
"""For one column. Its rarer values get none."""


@dataclass
class Indicators:
    """The numeric columns, with their means in their gaps; then a column of 0 and 1 for each nominal value."""

    means: Array = field(default_factory=no_floats)
    """Of the numeric columns."""
    marked: list[tuple[int, int | None]] = field(default_factory=list)
    """The column and the code that each indicator stands for. None is a gap."""

    @staticmethod
    def of(attributes: Attributes, table: Array) -> "Indicators":
        marked: list[tuple[int, int | None]] = []
        for column, levels in enumerate(attributes.levels):
            gaps = np.isnan(table[:, column])
            if levels:
                counts = np.bincount(table[~gaps, column].astype(np.int64))
                marked += [(column, code) for code in np.argsort(-counts, kind="stable")[:MOST_INDICATORS].tolist()]
            if gaps.any():
                marked.append((column, None))
        return Indicators(np.nanmean(table[:, _numeric(attributes)], 0), marked)

    def __len__(self) -> int:
        return len(self.means) + len(self.marked)

    def check(self, attributes: Attributes) -> None:
        expect(self.means, "f", len(_numeric(attributes)), low=-1e151, high=1e151)
        for column, code in self.marked:
            require(0 <= column < len(attributes), "indicators")
            require(code is None or 0 <= code < len(attributes.levels[column] or []), "indicators")

    def spread(self, attributes: Attributes, table: Array) -> Array:
        numbers = table[:, _numeric(attributes)]
        marks = [
            np.isnan(table[:, column]) if code is None else table[:, column] == code for column, code in self.marked
        ]
        return np.column_stack([np.where(np.isnan(numbers), self.means, numbers), *marks])

    def held(self, matrix: Sparse) -> Array:
        """Marks the entries of a spread table that are numbers, or indicators that are 1."""
        marks: Array = (matrix.indices < len(self.means)) | (matrix.data != 0)
        return marks

    def names(self, attributes: Attributes) -> list[str]:
        titles = attributes.titles
        names = [titles[column] for column in _numeric(attributes)]
        for column, code in self.marked:
            levels = attributes.levels[column] or []
            names.append(f"{titles[column]} is missing" if code is None else f"{titles[column]} = {levels[code]}")
        return names


def _numeric(attributes: Attributes) -> list[int]:
    return [column for column, levels in enumerate(attributes.levels) if levels is None]
