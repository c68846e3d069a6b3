"""Which objects of a decision table have a neighbour of another class, when only some columns count."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rtk.core import distance, euclidean
from rtk.core.arrays import Array, grouped, run_starts
from rtk.core.euclidean import Table

_SAMPLE = 400
CLOSE_SHARE = 0.05
WIDEST_RADIUS = 0.5
"""Among thousands of columns, all objects are far apart by noise alone."""


def automatic_radius(points: Table, classes: Array) -> float:
    """Half the distance within which one object in twenty has a neighbour of another class, to two digits.

    At 0, any two or three columns of measurements would tell all objects apart, by chance. This asks a reduct to
    keep the classes about half as far apart as all columns do.
    """
    sample = np.arange(0, len(points), len(points) // _SAMPLE + 1)
    distances = []
    for number in np.unique(classes[sample]).tolist():
        members, others = sample[classes[sample] == number], np.flatnonzero(classes != number)
        for near in distance.nearest(points.take(members), points.take(others), 1):
            distances += [apart for apart in near.data[near.indptr[:-1]].tolist() if apart > 0]
    radius = float(f"{np.quantile(distances or [0], CLOSE_SHARE) / 2:.2g}")
    return min(radius, WIDEST_RADIUS)


class DecisionTable:
    """The dependency γ(B) is the share of objects that are not `doubtful` on the columns B."""

    def __init__(self, table: Array, nominal: Array, classes: Array, delta: float) -> None:
        # Equal objects of one class share their fate, so one stands for all. Their hashes also shuffle them.
        keys = distance.row_keys(np.column_stack([table, classes]))
        _, firsts, self.repeats = np.unique(keys, return_index=True, return_counts=True)
        self.table, self.classes, self.nominal, self.delta = table[firsts], classes[firsts], nominal, delta
        self.everyone = np.arange(len(firsts))
        parts_nominal_values = delta * (1 + distance.SLACK) < 1
        self.must_be_equal = (nominal & parts_nominal_values) | (delta == 0)
        """Marks the columns in which any difference is more than δ."""

    def size(self, objects: Array) -> int:
        return int(self.repeats[objects].sum())

    def doubtful(self, columns: Sequence[int], among: Array) -> Array:
        """The objects that have a neighbour of another class, all of which must be in `among`.

        More columns only part objects, so those that were doubtful on some of these columns will do for that.
        """
        among = self._in_mixed_groups([column for column in columns if self.must_be_equal[column]], among)
        if self.must_be_equal[list(columns)].all() or not len(among):
            return among
        points, classes = self._points(columns, among), self.classes[among]
        # On few columns most objects have many such neighbours, and a small sample shows one.
        found = self._near_other_class(points, classes, np.arange(len(among)), np.arange(min(len(among), _SAMPLE)))
        if len(among) > _SAMPLE:
            places = euclidean.places(points, self.delta)
            order = np.argsort(places)
            found |= self._near_other_class(points, classes, order[~found[order]], order, places)
        doubtful: Array = among[found]
        return doubtful

    def conflicts(self, columns: Sequence[int], among: Array) -> int:
        """The pairs of neighbours with different classes, in a sample. It shows progress where γ shows none."""
        sample = among[:_SAMPLE]
        points, classes = self._points(columns, sample), self.classes[sample]
        return sum(
            int(np.count_nonzero(near & _differ(classes[row:], classes[column:], near)))
            for row, column, near in distance.within(points, points, self.delta, below=True)
        )

    def _points(self, columns: Sequence[int], objects: Array) -> Table:
        return Table.of(self.table[np.ix_(objects, np.array(columns, int))], self.nominal[list(columns)])

    def _near_other_class(
        self, points: Table, classes: Array, asked: Array, known: Array, places: Array | None = None
    ) -> Array:
        """Marks the `asked` points that have a neighbour of another class among the `known`."""
        found = np.zeros(len(points), bool)
        narrow = np.min_scalar_type(classes.max())  # Narrow integers compare faster.
        ours, theirs = classes[asked].astype(narrow), classes[known].astype(narrow)
        along = None if places is None else (places[asked], places[known])
        for row, column, near in distance.within(points.take(asked), points.take(known), self.delta, places=along):
            found[asked[row : row + len(near)]] |= (near & _differ(ours[row:], theirs[column:], near)).any(1)
        return found

    @cached_property
    def _codes(self) -> dict[int, Array]:
        """The values of each column that must be equal, numbered from 0."""
        columns = np.flatnonzero(self.must_be_equal).tolist()
        return {column: np.unique(self.table[:, column], return_inverse=True)[1] for column in columns}

    def _in_mixed_groups(self, columns: Sequence[int], among: Array) -> Array:
        """Those that equal an object of another class in these columns."""
        if not len(among):
            return among
        # A key must leave room for one more code, and for the place that `grouped` packs beside it.
        spare_bits = 2 * len(self.everyone).bit_length()
        too_large = 1 << (62 - spare_bits)
        keys = np.zeros(len(among), np.int64)
        for column in columns:
            if keys.max() >= too_large:
                keys = np.unique(keys, return_inverse=True)[1]
            codes = self._codes[column][among]
            keys = keys * (codes.max() + 1) + codes
        ordered, order = grouped(keys)
        starts, classes = run_starts(ordered), self.classes[among[order]]
        is_mixed = np.minimum.reduceat(classes, starts) < np.maximum.reduceat(classes, starts)
        marks = np.empty(len(among), bool)
        marks[order] = np.repeat(is_mixed, np.diff(starts, append=len(among)))
        mixed: Array = among[marks]
        return mixed


def _differ(ours: Array, theirs: Array, tile: Array) -> Array:
    """Marks the pairs of a tile whose classes differ. Both lists of classes start at its corner."""
    differ: Array = ours[: tile.shape[0], None] != theirs[: tile.shape[1]]
    return differ
