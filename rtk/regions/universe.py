"""Objects with their neighbour counts by class, kept current as objects come and go."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from rtk.core import distance, euclidean
from rtk.core.arrays import Array, expect, no_integers, padded, require
from rtk.core.distance import Points
from rtk.core.euclidean import Table
from rtk.core.sparse import Sparse

_CELLS = 1 << 23


@dataclass
class Universe:
    """Objects sit in numbered slots. `reserve` fills slots, `update` or `steps` moves objects in and out of
    them, and `keep` renumbers the live ones."""

    delta: float
    table: Array | None = None
    vectors: Sparse | None = None
    classes: Array = field(default_factory=no_integers)
    counts: Array = field(default_factory=lambda: np.zeros((0, 0), np.int32))
    """|δ(x) ∩ X| for each object x and class X."""

    def __post_init__(self) -> None:
        self.nominal: Array | None = None  # marks those columns of the table

    def __len__(self) -> int:
        return len(self.classes)

    def validate(self) -> None:
        require(self.delta >= 0 and self.counts.ndim == 2, "universe")
        expect(self.classes, "i", self.classes.size, low=0, high=self.counts.shape[1])
        expect(self.counts, "i", len(self), self.counts.shape[1], low=0)
        points = (self.vectors or ()) if self.table is None else self.table
        require(len(points) == len(self), "points")
        require(self.counts[np.arange(len(self)), self.classes].all(), "universe")

    @property
    def points(self) -> Points:
        if self.table is not None:
            return Table.of(self.table, self.nominal)
        return self.vectors or Sparse()

    def reserve(self, points: Array | Sparse, classes: Array) -> None:
        """Give these objects the next slots, without yet counting them."""
        if isinstance(points, Sparse):
            self.vectors = Sparse.stack([self.vectors, points]) if self.vectors else points
        else:
            self.table = points if self.table is None else np.concatenate([self.table, points])
        self.classes = np.concatenate([self.classes, classes])
        self.counts = padded(self.counts, len(self))
        new_classes = int(self.classes.max(initial=-1)) + 1 - self.counts.shape[1]
        if new_classes > 0:
            self.counts = np.pad(self.counts, [(0, 0), (0, new_classes)])

    def keep(self, slots: Array) -> None:
        if self.table is not None:
            self.table = self.table[slots]
        elif self.vectors:
            self.vectors = self.vectors.take(slots)
        self.classes, self.counts = self.classes[slots], self.counts[slots]

    def update(self, staying: Array, leaving: Array, arriving: Array) -> None:
        """Make many changes at once."""
        points, places = self.points, None
        if isinstance(points, Table) and len(self):
            places = euclidean.places(points, self.delta)
            staying, leaving, arriving = (slots[np.argsort(places[slots])] for slots in (staying, leaving, arriving))

        def between(left: Array, right: Array, below: bool = False) -> tuple[Array, Array]:
            """What each side adds to the counts of the other."""
            to_left, to_right = (np.zeros((len(side), self.counts.shape[1]), np.int32) for side in (left, right))
            if not len(left):
                return to_left, to_right
            along = None if places is None else (places[left], places[right])
            for row, column, near in distance.within(points.take(left), points.take(right), self.delta, below, along):
                rows, columns = slice(row, row + near.shape[0]), slice(column, column + near.shape[1])
                sides = (to_left[rows], self.classes[right[columns]]), (to_right[columns], self.classes[left[rows]])
                distance.count_near(near, *sides)
            return to_left, to_right

        _, from_leaving = between(leaving, staying)
        self.counts[staying] -= from_leaving
        to_arriving, to_staying = between(arriving, staying)
        self.counts[staying] += to_staying
        from_earlier, from_later = between(arriving, arriving, below=True)
        self.counts[arriving] = to_arriving + from_earlier + from_later
        self.counts[arriving, self.classes[arriving]] += 1

    def steps(self, live: Array, slots: Sequence[int]) -> Iterator[tuple[Array, Array]]:
        """One change at a time: each slot's object leaves if `live` marks it, and otherwise arrives.

        After each, gives the slots whose counts it changed, and the counts that they had before.
        """
        points, step = self.points, max(min(_CELLS // max(len(self), 1), distance.TILE_ROWS), 1)
        for start in range(0, len(slots), step):
            movers = np.array(slots[start : start + step])
            reach = np.zeros((len(movers), len(self)), bool)
            for row, column, near in distance.within(points.take(movers), points, self.delta):
                reach[row : row + near.shape[0], column : column + near.shape[1]] = near
            for slot, near in zip(movers.tolist(), reach):
                near &= live
                near[slot] = True
                touched = np.flatnonzero(near)
                before = self.counts[touched]
                arrives = not live[slot]
                live[slot] = arrives
                self.counts[touched, self.classes[slot]] += 1 if arrives else -1
                self.counts[slot] = np.bincount(self.classes[touched], minlength=before.shape[1]) if arrives else 0
                yield touched, before
