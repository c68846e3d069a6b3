"""What the default detector remembers: its events, how widely each feature is spread, and repeated passages.

A feature is a Chinese character, a pair of them (hashed), or a word, numbered in that order. An event has an entry
for each of its features. `Memory` is the compact form that is saved; `Workspace` is the same with room to grow.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rtk.core.arrays import Array, expect, no_integers, padded, require
from rtk.core.sparse import offsets, runs
from rtk.core.terms import Vocabulary
from rtk.events.base import TIMES_KEPT
from rtk.text.normalise import HAN_COUNT

FIRST_PAIR, PAIRS = HAN_COUNT, 1 << 18
FIRST_WORD = FIRST_PAIR + PAIRS
PASSAGE_SLOTS = 1 << 18
EVENT_ENTRIES = 250
"""An event keeps its heaviest entries."""
STORY_ENTRIES = 300
NEW_WORDS_A_STORY = 16
USUAL_JOINING = 0.4
NOWHERE = 0
"""The place of no entry: the first one of a workspace is never used."""

Row: TypeAlias = Any
"""One element of an array of the types below. Compiled code reads its fields as attributes."""

ENTRY = np.dtype(
    [
        ("feature", "<i4"),
        ("weight", "<f4"),  # the sum over the event's stories, of which older ones fade
        ("peak", "<f4"),  # the greatest weight in any one of them
        ("holders", "<f4"),  # how many of them have the feature
        ("lead", "<f4"),  # how many have it among their first terms
        ("opening", "<f4"),  # the sum of 1 / position²
        ("event", "<i4"),  # its row
        ("previous", "<i4"),  # the place of the last entry for the same feature before this one
    ]
)
EVENT = np.dtype(
    [
        ("number", "<i8"),
        ("stories", "<i8"),
        ("start", "<i8"),  # its entries
        ("stop", "<i8"),
        ("length", "<f8"),  # of the vector of their weights
        ("first_seen", "<i8"),  # as a count of records
        ("last_seen", "<i8"),
        ("first_time", "<f8"),
        ("times", "<f8", (TIMES_KEPT,)),  # the latest first
    ]
)
FEATURE = np.dtype(
    [
        ("events", "<f4"),  # how many events have taken it up, lately
        ("log_events", "<f4"),
        ("stories", "<f4"),
        ("kind", "<i4"),  # of a word, by the dictionary
        ("rarity", "<f4"),
        ("newest", "<i4"),  # the place of its latest entry
        ("asked", "<i4"),  # the place of its entry in the story that is being placed
    ]
)
PASSAGE = np.dtype([("key", "<i4"), ("events", "<i4"), ("last_event", "<i8")])
STREAM = np.dtype(
    [
        ("events", "<f8"),  # how many were opened, lately
        ("placed", "<f8"),
        ("joining", "<f8"),  # running means: the share of stories that join an event,
        ("nearest", "<f8"),  # their likeness to the nearest one,
        ("distant", "<f8"),  # and to the distant ones
    ]
)
USED = np.dtype([("entries", "<i8"), ("events", "<i8"), ("opened", "<i8")])


class Workspace(NamedTuple):
    """An event that changes is written anew at the end of `entries`, so they are in order of latest activity."""

    entries: Array
    events: Array
    features: Array
    passages: Array
    stream: Array
    used: Array

    def with_features(self, count: int) -> "Workspace":
        if count <= len(self.features):
            return self
        return self._replace(features=padded(self.features, count + count // 8))


@dataclass
class Memory:
    entries: Array = field(default_factory=lambda: np.zeros(0, ENTRY))
    events: Array = field(default_factory=lambda: np.zeros(0, EVENT))
    features: Array = field(default_factory=lambda: np.zeros(0, FEATURE))
    feature_numbers: Array = field(default_factory=no_integers)
    """Of those features: only the used ones are kept."""
    passages: Array = field(default_factory=lambda: np.zeros(0, PASSAGE))
    passage_slots: Array = field(default_factory=no_integers)
    stream: Array = field(default_factory=lambda: np.array([(0, 0, USUAL_JOINING, 0, 0)], STREAM))

    @staticmethod
    def of(work: Workspace, rows: Array) -> "Memory":
        """With the events of those rows, in that order."""
        events = work.events[rows]
        sizes = events["stop"] - events["start"]
        bounds = offsets(sizes)
        entries = work.entries.take(runs(events["start"], sizes))
        events["start"], events["stop"] = bounds[:-1], bounds[1:]
        numbers = np.flatnonzero(work.features["stories"] + work.features["rarity"] + work.features["kind"])
        slots = np.flatnonzero(work.passages["events"])
        features, passages = work.features.take(numbers), work.passages.take(slots)
        return Memory(entries, events, features, numbers, passages, slots, work.stream.copy())

    def workspace(self, words: int, opened: int, room: int) -> Workspace:
        """With room for that many more stories. Its entries are not linked yet."""
        used = np.zeros(1, USED)
        used[0] = len(self.entries) + 1, len(self.events), opened
        entries = np.zeros(len(self.entries) + 1 + (room + 1) * (STORY_ENTRIES + EVENT_ENTRIES), ENTRY)
        entries[1 : len(self.entries) + 1] = self.entries
        events = padded(self.events, len(self.events) + room + 1)
        events["start"] += 1
        events["stop"] += 1
        features = np.zeros(FIRST_WORD + words + room * NEW_WORDS_A_STORY, FEATURE)
        passages = np.zeros(PASSAGE_SLOTS, PASSAGE)
        features.put(self.feature_numbers, self.features)
        passages.put(self.passage_slots, self.passages)
        features["newest"] = features["asked"] = NOWHERE
        return Workspace(entries, events, features, passages, self.stream.copy(), used)

    def fade(self, events: int) -> None:
        """Scale all counts down, so that they are as of that many events at most."""
        factor = events / max(self.stream["events"][0], events)
        self.stream["events"] *= factor
        for name in ("events", "stories"):
            self.features[name] = np.maximum(self.features[name] * factor, np.minimum(self.features[name], 1))
        self.features["log_events"] = np.log(np.maximum(self.features["events"], 1))

    def as_background(self, most_events: int) -> "Memory":
        """No events, but the counts that any one of these would find among all the others."""
        features, stream = self.features.copy(), self.stream.copy()
        numbers, count = self.entries["feature"], int(self.feature_numbers.max(initial=0)) + 1
        features["events"] = np.maximum(np.bincount(numbers, minlength=count)[self.feature_numbers] - 1, 1)
        features["stories"] = np.maximum(np.bincount(numbers, self.entries["holders"], count)[self.feature_numbers], 1)
        stream["events"] = len(self.events)
        stream["joining"] = 1 - len(self.events) / max(self.events["stories"].sum(), 1)
        background = Memory(features=features, feature_numbers=self.feature_numbers, stream=stream)
        background.fade(most_events)
        return background

    def forget_unused(self, words: Vocabulary, *other_entries: Array) -> Vocabulary:
        """Once most words are in no entry any more, drop those. Gives the ones that are left."""
        tables = [self.entries, *other_entries]
        features = np.concatenate([table["feature"] for table in tables])
        used = np.bincount(features, minlength=FIRST_WORD + len(words))[FIRST_WORD:] > 0
        if used.sum() * 2 >= len(words):
            return words
        words, numbers = words.only(used)
        renumbered = np.concatenate([np.arange(FIRST_WORD), np.where(used, FIRST_WORD + numbers, -1)])
        for table in tables:
            table["feature"] = renumbered[table["feature"]]
        numbers = renumbered[self.feature_numbers]
        self.features, self.feature_numbers = self.features.compress(numbers >= 0), numbers[numbers >= 0]
        return words

    def check(self, words: int) -> None:
        """Compiled code does not check its indices, so all that it will use as one is checked here."""
        tables = self.entries, self.events, self.features, self.passages, self.stream
        for table, dtype in zip(tables, (ENTRY, EVENT, FEATURE, PASSAGE, STREAM)):
            require(table.dtype == dtype and table.ndim == 1, "tables")
        require(len(self.stream) == 1, "stream")
        check_entries(self.entries, words)
        expect(self.feature_numbers, "i", len(self.features), low=0, high=FIRST_WORD + words)
        expect(self.passage_slots, "i", len(self.passages), low=0, high=PASSAGE_SLOTS)
        expect(self.events["stories"], "i", len(self.events), low=1, high=2**53)
        sizes = self.events["stop"] - self.events["start"]
        expect(sizes, "i", len(self.events), low=0, high=EVENT_ENTRIES + 1)
        bounds = offsets(sizes)
        require((bounds[:-1] == self.events["start"]).all() and bounds[-1] == len(self.entries), "entries")


def check_entries(entries: Array, words: int) -> None:
    expect(entries["feature"], "i", *entries.shape, low=0, high=FIRST_WORD + words)
    for name in ("weight", "peak", "holders", "lead", "opening"):
        expect(entries[name], "f", *entries.shape, low=0)
