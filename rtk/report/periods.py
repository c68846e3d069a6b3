"""The period that a report is about, and the one before it, against which growth is measured."""

import math
from typing import NamedTuple

from rtk.core.extent import DAY
from rtk.errors import UsageError
from rtk.report.dates import Span

INSTANT = 0.001
"""Seconds; what parts the end of one period from the start of the next."""
BEIJING = 8 * 3600


class Ago(NamedTuple):
    """A duration back from the latest story."""

    seconds: float


Bound = float | Ago | None


class Period(NamedTuple):
    """From `start` up to, but without, `end`."""

    start: float
    end: float

    def holds(self, time: float) -> bool:
        return self.start <= time < self.end

    def previous(self) -> "Period":
        """The equally long period that ends where this one starts."""
        return Period(self.start - (self.end - self.start), self.start)


def is_bare_date(time: float) -> bool:
    """`import` writes a date alone as its midnight, so the two cannot be told apart."""
    return (time + BEIJING) % DAY == 0


def last_instant_of_day(midnight: float) -> float:
    """As an `until`. The instant that `period_of` adds must not reach the next midnight, even by a rounding error."""
    return midnight + DAY - 2 * INSTANT


def check_order(since: Bound, until: Bound) -> None:
    """As far as that can be known without the stories."""
    if isinstance(since, float) and isinstance(until, float) and since > until:
        raise UsageError("--since is later than --until")
    if isinstance(since, Ago) and isinstance(until, Ago) and since.seconds <= until.seconds:
        raise UsageError("--since must reach further back than --until, as in --since 2d --until 1d")


def period_of(since: Bound, until: Bound, feed: Span) -> Period:
    """A time belongs to the period at either end. The last day ends with the latest story, and has just 24 hours."""
    after_latest = feed.last + INSTANT
    # Hours for which there are no stories yet must not count towards the length of the period.
    if isinstance(since, Ago):
        start, end = after_latest - since.seconds, after_latest
    else:
        start = -math.inf if since is None else since
        end = feed.last + DAY if is_bare_date(feed.last) else after_latest
    if isinstance(until, Ago):
        end = after_latest - until.seconds
    elif until is not None:
        end = min(end, until + INSTANT)
    return Period(start, end)
