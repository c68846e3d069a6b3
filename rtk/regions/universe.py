"""Objects with their neighbour counts by class, kept current as objects come and go."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from rtk.core import distance
from rtk.core.arrays import Array, expect, no_integers, padded, require
from rtk.core.distance import Points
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

    def __len__(self) -> int:
        return len(self.classes)

    def validate(self) -> None:
        require(self.delta >= 0 and self.counts.ndim == 2, "universe")
        expect(self.classes, "i", self.classes.size, low=0, high=self.counts.shape[1])
        expect(self.counts, "i", len(self), self.counts.shape[1], low=0)
        require(len(self.points) == len(self) and self.counts[np.arange(len(self)), self.classes].all(), "universe")

    @property
    def points(self) -> Points:
        return self.table if self.table is not None else self.vectors or Sparse()

    def _set_points(self, points: Points) -> None:
        self.table, self.vectors = (None, points) if isinstance(points, Sparse) else (points, None)

    def reserve(self, points: Points, classes: Array) -> None:
        """Give these objects the next slots, without yet counting them."""
        self._set_points(distance.stack(self.points, points) if len(self) else points)
        self.classes = np.concatenate([self.classes, classes])
        self.counts = padded(self.counts, len(self))
        if new_classes := max(int(self.classes.max(initial=-1)) + 1 - self.counts.shape[1], 0):
            self.counts = np.pad(self.counts, [(0, 0), (0, new_classes)])

    def keep(self, slots: Array) -> None:
        self._set_points(distance.take(self.points, slots))
        self.classes, self.counts = self.classes[slots], self.counts[slots]

    def update(self, staying: Array, leaving: Array, arriving: Array) -> None:
        """Make many changes at once."""
        places = None
        if self.table is not None and len(self):
            places = self.table @ distance.main_axis(self.table)
            staying, leaving, arriving = (slots[np.argsort(places[slots])] for slots in (staying, leaving, arriving))
        self.counts[staying] -= self._between(leaving, staying, places)[1]
        to_arriving, to_staying = self._between(arriving, staying, places)
        self.counts[staying] += to_staying
        self.counts[arriving] = to_arriving + sum(self._between(arriving, arriving, places, below=True))
        self.counts[arriving, self.classes[arriving]] += 1

    def _between(self, left: Array, right: Array, places: Array | None, below: bool = False) -> tuple[Array, Array]:
        """What each side adds to the counts of the other."""
        to_left, to_right = (np.zeros((len(side), self.counts.shape[1]), np.int32) for side in (left, right))
        if len(left):
            points = distance.take(self.points, left), distance.take(self.points, right)
            along = None if places is None else (places[left], places[right])
            for row, column, near in distance.within(*points, self.delta, below, along):
                rows, columns = slice(row, row + near.shape[0]), slice(column, column + near.shape[1])
                sides = (to_left[rows], self.classes[right[columns]]), (to_right[columns], self.classes[left[rows]])
                distance.count_near(near, *sides)
        return to_left, to_right

    def steps(self, live: Array, slots: Sequence[int]) -> Iterator[tuple[Array, Array]]:
        """One change at a time: each slot's object leaves if `live` marks it, and otherwise arrives.

        After each, gives the slots whose counts it changed, and the counts that they had before.
        """
        step = max(min(_CELLS // max(len(self), 1), distance.TILE_ROWS), 1)
        for start in range(0, len(slots), step):
            movers = np.array(slots[start : start + step])
            reach = np.zeros((len(movers), len(self)), bool)
            for row, column, near in distance.within(distance.take(self.points, movers), self.points, self.delta):
                reach[row : row + near.shape[0], column : column + near.shape[1]] = near
            for slot, near in zip(movers.tolist(), reach):
                near &= live
                near[slot] = True
                touched = np.flatnonzero(near)
                before = self.counts[touched]
                live[slot] = arrives = not live[slot]
                self.counts[touched, self.classes[slot]] += 1 if arrives else -1
                self.counts[slot] = np.bincount(self.classes[touched], minlength=before.shape[1]) if arrives else 0
                yield touched, before
