"""The topics that `track` follows, as tables for compiled code.

A topic is two events, which the detector never sees: its seeds, and the stories that surely matched. The second
follows a developing story, and the first keeps it from drifting.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from rtk.core.arrays import Array, expect, require
from rtk.core.documents import Label
from rtk.events import index, stories
from rtk.events.compiled import compiled, inner
from rtk.events.memory import (
    ENTRY,
    EVENT,
    EVENT_ENTRIES,
    FIRST_WORD,
    NOWHERE,
    PASSAGE,
    PASSAGE_SLOTS,
    STORY_ENTRIES,
    USED,
    Row,
    Workspace,
    check_entries,
)
from rtk.events.placing import Scratch

SEEDS, MATCHES = 0, 1
FOLLOWED_EVENTS = 32
FOLLOWED = np.dtype([("event", "<i8"), ("matches", "<f8")])
"""One of the detector's events, and the sum of the confidences with which its stories were about the topic."""

_MERGING = 1 + STORY_ENTRIES
_FIRST_SLOT = _MERGING + STORY_ENTRIES + EVENT_ENTRIES
"""The entries of a workspace begin with the story, and room to merge it. Then comes a slot for each event."""


@dataclass
class Topic:
    name: Label
    digest: bytes
    """Of its seeds, to notice when they change."""
    keywords: list[list[str]]
    """The terms of each of its seeds that has only a few."""
    events: Array = field(default_factory=lambda: _blank_events(2))
    entries: Array = field(default_factory=lambda: np.zeros((2, EVENT_ENTRIES), ENTRY))
    """For each event, as many are in use as lie between its `start` and `stop`."""
    followed: Array = field(default_factory=lambda: np.zeros(FOLLOWED_EVENTS, FOLLOWED))
    """The most recently met first."""

    def check(self, words: int) -> None:
        """Compiled code does not check its indices."""
        blank = Topic(self.name, b"", [])
        for name in ("events", "entries", "followed"):
            table, like = getattr(self, name), getattr(blank, name)
            require(table.dtype == like.dtype and table.shape == like.shape, "tables")
        expect(self.events["stop"] - self.events["start"], "i", 2, low=0, high=EVENT_ENTRIES + 1)
        expect(self.events["stories"], "i", 2, low=0, high=2**53)
        require(self.events["stories"][SEEDS], "seeds")
        check_entries(self.entries, words)


class Board:
    """All topics in one set of tables. Each topic's own tables become views of these."""

    def __init__(self, topics: list[Topic]) -> None:
        self.entries = np.zeros(_FIRST_SLOT + 2 * len(topics) * EVENT_ENTRIES, ENTRY)
        self.events = _blank_events(2 * len(topics) + 2)  # The last two are scratch.
        self.followed = np.zeros((len(topics), FOLLOWED_EVENTS), FOLLOWED)
        self._no_passages = np.zeros(PASSAGE_SLOTS, PASSAGE)
        slots = self.entries[_FIRST_SLOT:].reshape(len(topics), 2, EVENT_ENTRIES)
        pairs = self.events[:-2].reshape(len(topics), 2)
        for topic, entries, events, followed in zip(topics, slots, pairs, self.followed):
            entries[:], events[:], followed[:] = topic.entries, topic.events, topic.followed
            topic.entries, topic.events, topic.followed = entries, events, followed
        sizes = self.events["stop"] - self.events["start"]
        self.events["start"] = _FIRST_SLOT + EVENT_ENTRIES * np.arange(len(self.events))
        self.events["stop"] = self.events["start"] + sizes

    def workspace(self, detectors: Workspace) -> Workspace:
        """It shares the detector's counts. It has no passages, since the detector has discounted those already."""
        used = np.zeros(1, USED)
        used["entries"], used["events"] = 1, len(self.events) - 2
        return Workspace(self.entries, self.events, detectors.features, self._no_passages, detectors.stream, used)


def _blank_events(count: int) -> Array:
    events = np.zeros(count, EVENT)
    events["first_time"] = events["times"] = np.nan
    return events


@compiled
def plant(work: Workspace, seeds: stories.Stories, topics: Array, scratch: Scratch) -> None:
    """`topics` has the topic of each seed."""
    for row in range(len(topics)):
        story = work.events[work.used[0].events]
        stories.write_story(work, seeds, row, story, scratch.heaviest, scratch.places)
        stories.put_down(work, story)
        take_in(work, story, work.events[2 * topics[row] + SEEDS], scratch)


@inner
def weighed_afresh(work: Workspace, seeds: Row) -> Row:
    """A copy of the seeds, with the weights that they would have as stories of the feed so far."""
    copy, ceiling = work.events[work.used[0].events + 1], math.log(work.stream[0].placed + stories.SMOOTHING)
    copy.stories, copy.start, copy.stop = seeds.stories, _MERGING, _MERGING + seeds.stop - seeds.start
    before = after = 1e-12
    for place in range(seeds.stop - seeds.start):
        work.entries[copy.start + place] = work.entries[seeds.start + place]
        entry = work.entries[copy.start + place]
        if entry.feature >= FIRST_WORD:
            factor = max(1 - math.log(work.features[entry.feature].stories + 1) / ceiling, 0.01)
            before, after = before + entry.weight**2, after + (entry.weight * factor) ** 2
        else:
            factor = stories.rarity_of(work, entry.feature, stories.ceiling_of(work)) ** 3
        entry.weight *= factor
        entry.peak *= factor
    for entry in work.entries[copy.start : copy.stop]:
        entry.weight *= math.sqrt(before / after)
        entry.peak *= math.sqrt(before / after)
    return copy


@inner
def take_in(work: Workspace, story: Row, event: Row, scratch: Scratch) -> None:
    """Add the story to a topic's event. The story stays as it is, for other topics."""
    size = story.stop - story.start
    for place in range(size):
        work.entries[_MERGING + place] = work.entries[story.start + place]
        work.features[work.entries[story.start + place].feature].asked = _MERGING + place
    stop = index.absorb(work, event, _MERGING + size)
    for entry in work.entries[story.start : story.stop]:
        work.features[entry.feature].asked = NOWHERE
    count = index.keep_heaviest(work.entries[_MERGING:stop], scratch.search.weights)
    for place in range(count):
        work.entries[event.start + place] = work.entries[_MERGING + place]
    event.stop = event.start + count
    event.stories += 1
    if np.isnan(event.first_time):
        event.first_time = story.first_time
    event.last_seen = story.last_seen
    index.add_time(event, story.first_time)
