"""Which dates to believe. A crawler now and then takes a birthday, or a zero, for the day of publication."""

import math
from collections.abc import Iterable
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from rtk.core.extent import DAY

FEED_SILENCE = 3 * DAY
"""A whole feed may well be silent for a weekend."""
EVENT_SILENCE = 90 * DAY
"""An event may well be silent until its verdict."""
_SHARED_SILENCE = 1000 * DAY
"""Divided among the dates, since a handful of them shows little of what is usual."""
_USUAL_GAPS = 20
_MOST_DOUBTED = 1 / 3


class Span(NamedTuple):
    """In epoch seconds, with both ends."""

    first: float = -math.inf
    last: float = math.inf

    def holds(self, time: float) -> bool:
        return self.first <= time <= self.last


def believable(times: Iterable[float], silence: float) -> Span | None:
    """The span of the times, without the few at either end that a long gap parts from the others.

    The more times agree, the longer their gap must be: `silence` at least, for each of them. None if there is no time.
    """
    ordered = sorted(time for time in times if not math.isnan(time))
    if not ordered:
        return None
    if ordered[-1] - ordered[0] <= silence:
        return Span(ordered[0], ordered[-1])
    gaps = [later - earlier for earlier, later in pairwise(ordered)]
    silence = max(silence, _SHARED_SILENCE / len(ordered), _USUAL_GAPS * median_low(gaps))
    most = int(len(ordered) * _MOST_DOUBTED)

    def doubted(gaps_inwards: list[float]) -> int:
        counts = (count for count, gap in enumerate(gaps_inwards[:most], 1) if gap > count * silence)
        return max(counts, default=0)

    return Span(ordered[doubted(gaps)], ordered[-1 - doubted(gaps[::-1])])
