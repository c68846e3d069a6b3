"""What both detectors share: one pass over a stream, in which old events retire at fixed counts of records."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from rtk.core.arrays import Array, require
from rtk.core.documents import Documents
from rtk.core.extent import DAY, Extent, Moment
from rtk.core.merging import united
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


class LiveEvent(NamedTuple):
    number: int
    size: int
    last_time: float
    terms: list[str]


@dataclass
class Detection(Stage):
    command = "detect"
    settings: ClassVar[tuple[str, ...]] = ("paper", "horizon")
    unmergeable = "the events of a stream depend on the order of all its stories"

    paper: bool = False
    horizon: str = ""
    threshold: float | None = None
    seen: int = 0
    opened: int = 0
    clock: list[float] = field(default_factory=list)
    """The latest times. Their median is the stream's present, whatever a few of them claim."""
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    merged: dict[int, int] = field(default_factory=dict, kw_only=True)
    """The events that the user merged, each with the number that survives.

    They stay apart inside, so that each goes on drawing the stories that it would have drawn.
    """

    def __post_init__(self) -> None:
        self.reach = Extent.parse(self.horizon) if self.horizon else None

    def validate(self) -> None:
        require(0 <= self.opened <= self.seen < 2**53, "counts")
        require(all(0 < survivor <= number <= self.opened for number, survivor in self.merged.items()), "merges")

    def has_learnt(self) -> bool:
        return self.seen > 0

    def stream(self, documents: Documents) -> None:
        self.run(documents, learn=True)
        self._renumber(documents)

    def apply(self, documents: Documents) -> None:
        self.run(documents, learn=False)
        self._renumber(documents)

    def _renumber(self, documents: Documents) -> None:
        if self.merged and len(documents):
            documents.answers["event"] = [self.merged.get(number, number) for number in documents.answers["event"]]

    def merge_events(self, numbers: list[int]) -> int:
        """Gives the number that survives."""
        if unknown := [number for number in numbers if not 0 < number <= self.opened]:
            so_far = f"the last is {self.opened}" if self.opened else "there are none yet"
            raise ValueError(f"cannot merge the unknown event {unknown[0]}: {so_far}")
        self.merged = united([*self.merged.items(), numbers])
        return self.merged[numbers[0]]

    def live_events(self) -> Iterator[LiveEvent]:
        raise NotImplementedError

    def learnt_counts(self) -> dict[str, object]:
        return {"records": self.seen, "events_opened": self.opened}

    def listing(self) -> Iterator[dict[str, object]]:
        """Merged events are one line, with the terms of the largest part."""
        parts: dict[int, list[LiveEvent]] = {}
        for event in self.live_events():
            parts.setdefault(self.merged.get(event.number, event.number), []).append(event)
        absorbed: dict[int, list[int]] = {}
        for number, survivor in sorted(self.merged.items()):
            if number != survivor:
                absorbed.setdefault(survivor, []).append(number)
        for number, events in sorted(parts.items()):
            times = [event.last_time for event in events if not math.isnan(event.last_time)]
            yield {
                "event": number,
                "size": sum(event.size for event in events),
                "last_time": Moment(max(times)) if times else None,
                "terms": max(events, key=lambda event: event.size).terms,
                "merged": absorbed.get(number, []),
            }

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
