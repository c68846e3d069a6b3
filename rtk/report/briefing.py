"""From stories to events: how large each is, when it ran, and what it did in a period."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rtk.core.documents import Label
from rtk.report.dates import EVENT_SILENCE, Span, believable
from rtk.report.periods import Period


class Story(NamedTuple):
    row: int
    """Its place in the input."""
    event: Label
    time: float
    """Epoch seconds, or NaN."""
    is_copy: bool
    joined: bool
    """Whether the detector says that its event was there before it."""


class Activity(NamedTuple):
    """Of an event in a period."""

    stories: list[Story]
    growth: int
    new: bool


@dataclass
class Event:
    name: Label
    stories: list[Story]
    span: Span | None = None
    activity: Activity | None = None

    @property
    def distinct(self) -> int:
        return sum(not story.is_copy for story in self.stories)

    @property
    def began_elsewhere(self) -> bool:
        """Whether the input lacks its beginning, as one day's log does for the events of the day before."""
        opened = {story.event for story in self.stories if not story.joined}
        return not self.distinct or any(story.event not in opened for story in self.stories)

    def telling_rows(self) -> list[int]:
        """The stories that say what it is about: those of the period, and no copy unless there is nothing else."""
        stories = self.activity.stories if self.activity and self.activity.stories else self.stories
        return [story.row for story in stories if not story.is_copy] or [story.row for story in stories]


def gather(stories: Sequence[Story], survivors: Mapping[str, Label], feed: Span) -> list[Event]:
    """The events in order of first appearance. `survivors` names the event that each merged one has become."""
    members: dict[Label, list[Story]] = {}
    for story in stories:
        members.setdefault(survivors.get(story.event, story.event), []).append(story)
    return [Event(name, own, _span(own, feed)) for name, own in members.items()]


def _span(stories: list[Story], feed: Span) -> Span | None:
    """Doubtful dates are better than none."""
    times = [story.time for story in stories]
    return believable([time for time in times if feed.holds(time)] or times, EVENT_SILENCE)


def measure(event: Event, period: Period, feed: Span) -> None:
    """Set its activity. Growth counts no copies, since a wave of reposts is no news."""
    dated = [story for story in event.stories if feed.holds(story.time)]
    recent = [story for story in dated if period.holds(story.time)]
    previous = period.previous()
    now = sum(not story.is_copy for story in recent)
    before = sum(not story.is_copy and previous.holds(story.time) for story in dated)
    times, span = [story.time for story in recent], event.span
    if span and times and not any(map(span.holds, times)):  # It is listed for these stories, so its span has them.
        event.span = span = Span(min(span.first, *times), max(span.last, *times))
    new = span is not None and bool(recent) and period.holds(span.first) and not event.began_elsewhere
    event.activity = Activity(recent, now - before, new)


def _by_growth(event: Event) -> tuple[float, ...]:
    assert event.activity
    return -event.activity.growth, -len(event.activity.stories), -len(event.stories)


ORDERS: dict[str, Callable[[Event], tuple[float, ...]]] = {
    "size": lambda event: (-len(event.stories), -event.distinct),
    "growth": _by_growth,
    "latest": lambda event: (-event.span.last if event.span else math.inf,),
    "first": lambda event: (event.span.first if event.span else math.inf,),
}
