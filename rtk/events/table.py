"""What is known of each live event of the published detector, besides its centroid."""

from dataclasses import dataclass, field

import numpy as np

from rtk.core.arrays import Array, expect, no_floats, no_integers, padded
from rtk.events.base import TIMES_KEPT


@dataclass
class EventTable:
    ids: Array = field(default_factory=no_integers)
    sizes: Array = field(default_factory=no_integers)
    squares: Array = field(default_factory=no_floats)
    """The squared length of the sum of its stories."""
    factors: Array = field(default_factory=no_floats)
    """What turns a dot product with that sum into a cosine."""
    last_seen: Array = field(default_factory=no_integers)
    times: Array = field(default_factory=lambda: np.zeros((0, TIMES_KEPT)))

    def __len__(self) -> int:
        return len(self.ids)

    def validate(self) -> None:
        for column in (self.ids, self.sizes, self.last_seen):
            expect(column, "i", self.ids.size, low=0, high=2**53)
        for column in (self.squares, self.factors):
            expect(column, "f", len(self), low=0)
        expect(np.nan_to_num(self.times), "f", len(self), TIMES_KEPT)

    def take(self, rows: Array | slice) -> "EventTable":
        return EventTable(*(column[rows] for column in vars(self).values()))

    def with_room(self, extra: int) -> "EventTable":
        table = EventTable(*(padded(column, len(self) + extra) for column in vars(self).values()))
        table.times[len(self) :] = np.nan
        return table
