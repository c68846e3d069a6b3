"""What both detectors share: one pass over a stream, in which old events retire at fixed counts of records."""

import math
from dataclasses import dataclass, field

import numpy as np

from rtk.core.arrays import Array, require
from rtk.core.documents import Documents
from rtk.core.extent import DAY, Extent
from rtk.core.stage import Stage
from rtk.core.terms import Vocabulary

PRUNE_EVERY = 2048
MOST_EVENTS = 20_000
CLOCK_RECORDS = 255
LISTED_TERMS = 8
TIMES_KEPT = 3
"""Of an event's latest stories. Several, so that one wrong date cannot make it look old."""
IMPLAUSIBLE_GAP = 20.0 * 365 * DAY
"""A gap this long comes from a wrong date, so it counts as no gap."""


@dataclass
class Detection(Stage):
    command = "detect"
    settings = ("paper", "horizon")
    unmergeable = "the events of a stream depend on the order of all its stories"

    paper: bool = False
    horizon: str = ""
    threshold: float | None = None
    seen: int = 0
    opened: int = 0
    clock: list[float] = field(default_factory=list)
    """The latest times. Their median is the stream's present, whatever a few of them claim."""
    vocabulary: Vocabulary = field(default_factory=Vocabulary)

    def __post_init__(self) -> None:
        self.reach = Extent.parse(self.horizon) if self.horizon else None

    def validate(self) -> None:
        require(0 <= self.opened <= self.seen < 2**53, "counts")

    def has_learnt(self) -> bool:
        return self.seen > 0

    def stream(self, documents: Documents) -> None:
        self.run(documents, learn=True)

    def apply(self, documents: Documents) -> None:
        self.run(documents, learn=False)

    def run(self, documents: Documents, learn: bool) -> None:
        raise NotImplementedError

    def note_times(self, times: list[float]) -> None:
        self.clock = (self.clock + [time for time in times if not math.isnan(time)])[-CLOCK_RECORDS:]

    def survivors(self, last_seen: Array, times: Array) -> Array:
        """The rows of the events that stay, the most recently active last."""
        order = np.argsort(last_seen)
        if not self.reach:
            return order
        now = float(np.median(self.clock)) if self.clock else math.nan
        retired = past(self.reach, last_seen, times, self.seen, now)
        return order[~retired[order]][-MOST_EVENTS:]


def past(horizon: Extent, last_seen: Array, times: Array, seen: int, now: float) -> Array:
    """Marks the events whose latest story lies further back than the horizon."""
    if horizon.records:
        return last_seen < seen - horizon.records
    gaps = now - times
    gaps[np.abs(gaps) >= IMPLAUSIBLE_GAP] = np.nan
    old: Array = np.fmin.reduce(gaps, axis=1) > horizon.seconds
    return old
