"""Finding the events near a story without looking at the others, and changing an event."""

import math
from typing import NamedTuple

import numpy as np

from rtk.core.arrays import Array
from rtk.core.extent import DAY
from rtk.events.base import IMPLAUSIBLE_GAP, TIMES_KEPT
from rtk.events.compiled import compiled, inner
from rtk.events.memory import EVENT_ENTRIES, NOWHERE, STORY_ENTRIES, Row, Workspace
from rtk.events.ranking import enter, nth_largest
from rtk.events.stories import ceiling_of, rarity_of

ASKING_FEATURES = 32
"""The story's most telling features, each of which names the events that hold it,"""
EVENTS_A_FEATURE = 100
"""as far as they are among the most recently active."""
NEAR_EVENTS = 16
FADING = 0.95
"""What is left of an event's weights when a story joins it, so that it can follow a developing story."""


_WALK = np.dtype(
    [
        ("weight", "<f8"),  # of the feature in the story
        ("product", "<f8"),  # of that and its weight in the event
        ("feature", "<i4"),
        ("place", "<i4"),  # of the entry that the walk has reached,
        ("later", "<i4"),  # of the last current one that it passed,
        ("previous", "<i4"),  # and of the next one
        ("event", "<i4"),
        ("is_current", "<i4"),
        ("holders", "<i8"),
    ]
)


class Search(NamedTuple):
    """The result of a search, and its scratch."""

    likeness: Array
    rows: Array
    """The near events, the likest first. After the last one, `likeness` is 0."""
    telling: Array
    telling_places: Array
    dots: Array
    met: Array
    weights: Array
    walks: Array

    @staticmethod
    def among(events: int) -> "Search":
        near, asking = ((np.zeros(count), np.zeros(count, np.int64)) for count in (NEAR_EVENTS, ASKING_FEATURES))
        met = np.zeros(ASKING_FEATURES * EVENTS_A_FEATURE + 1, np.int64)
        weights, walks = np.zeros(STORY_ENTRIES + EVENT_ENTRIES), np.zeros(ASKING_FEATURES, _WALK)
        return Search(*near, *asking, np.zeros(events), met, weights, walks)


@inner
def gap(ours: Row, theirs: Row) -> float:
    """The least time from the latest stories of one to the first of the other; 0 if they overlap or it is unknown."""
    earlier, later = (theirs, ours) if theirs.first_seen <= ours.first_seen else (ours, theirs)
    if later.first_seen < earlier.last_seen:
        return 0.0
    least = IMPLAUSIBLE_GAP
    for place in range(TIMES_KEPT):
        if abs(later.first_time - earlier.times[place]) < least:
            least = abs(later.first_time - earlier.times[place])
    return least if least < IMPLAUSIBLE_GAP else 0.0


@inner
def is_retired(ours: Row, theirs: Row, horizon: tuple[int, int]) -> bool:
    """Whether one had ended a horizon before the other began."""
    earlier, later = (theirs, ours) if theirs.first_seen <= ours.first_seen else (ours, theirs)
    records, seconds = horizon
    if records:
        return bool(earlier.last_seen < later.first_seen - records)
    dated = False
    for place in range(TIMES_KEPT):
        age = later.first_time - earlier.times[place]
        if abs(age) < IMPLAUSIBLE_GAP:
            if age <= seconds:
                return False
            dated = True
    return dated and seconds > 0


@inner
def find_near(work: Workspace, story: Row, horizon: tuple[int, int], search: Search) -> None:
    """Likeness is a rough cosine, on the asking features only, and is up to half less for a stale event."""
    search.telling[:] = 0
    ceiling = ceiling_of(work)
    for place in range(story.start, story.stop):
        entry = work.entries[place]
        enter(search.telling, search.telling_places, entry.weight * rarity_of(work, entry.feature, ceiling), place)
    walks, length = 0, length_of(work, story)
    for rank in range(ASKING_FEATURES):
        if search.telling[rank] > 0:
            walk = search.walks[walks]
            walk.feature = work.entries[search.telling_places[rank]].feature
            walk.weight, walk.place = search.telling[rank] / length, work.features[walk.feature].newest
            walk.later, walk.holders = NOWHERE, 0
            walks += walk.place != NOWHERE
    count = _meet_holders(work, search, walks)

    search.likeness[:] = 0
    for row in search.met[:count]:
        event = work.events[row]
        cosine, search.dots[row] = search.dots[row] / event.length, 0
        if cosine > search.likeness[-1] and not is_retired(story, event, horizon):
            freshness = 1 / math.sqrt(1 + gap(story, event) / (4 * DAY))
            enter(search.likeness, search.rows, cosine * (1 + freshness) / 2, row)


@inner
def _meet_holders(work: Workspace, search: Search, walks: int) -> int:
    """Walk back through each feature's entries, unlinking the outdated ones. Gives the count of events met.

    Each step waits for memory. So the walks take turns, and the processor waits for all of them at once.
    """
    count = 0
    while walks:
        for walk in search.walks[:walks]:
            entry = work.entries[walk.place]
            walk.event, walk.previous, walk.product = entry.event, entry.previous, walk.weight * entry.weight
        for walk in search.walks[:walks]:
            walk.is_current = walk.place >= work.events[walk.event].start
        going_on = 0
        for turn in range(walks):
            walk = search.walks[turn]
            if walk.is_current:
                search.met[count] = walk.event
                count += search.dots[walk.event] == 0
                search.dots[walk.event] += walk.product
                walk.later, walk.holders = walk.place, walk.holders + 1
            elif walk.later == NOWHERE:
                work.features[walk.feature].newest = walk.previous
            else:
                work.entries[walk.later].previous = walk.previous
            walk.place = walk.previous
            if walk.place != NOWHERE and walk.holders < EVENTS_A_FEATURE:
                if going_on < turn:
                    search.walks[going_on] = walk
                going_on += 1
        walks = going_on
    return count


@inner
def add_to_event(work: Workspace, story: Row, row: int, search: Search, counting: bool) -> None:
    """Write the event anew with the story in it, where the story's entries stand. A new event has the story's row."""
    event, stop = work.events[row], story.stop
    if row != work.used[0].events:
        stop = absorb(work, event, stop)
        event.stories += story.stories
        add_times(event, story)
    for entry in work.entries[story.start : story.stop]:
        feature = work.features[entry.feature]
        if counting:
            feature.stories += 1
            if feature.asked != NOWHERE:  # It is new to the event.
                feature.events += 1
                feature.log_events = math.log(feature.events)
        feature.asked = NOWHERE
    count = keep_heaviest(work.entries[story.start : stop], search.weights)
    event.start, event.stop = story.start, story.start + count
    work.used[0].entries = event.stop
    _link(work, row)


@inner
def absorb(work: Workspace, event: Row, stop: int) -> int:
    """Add the event's entries to those that were asked for, which end at `stop`. Gives their new end."""
    for old in work.entries[event.start : event.stop]:
        feature = work.features[old.feature]
        if feature.asked == NOWHERE:
            work.entries[stop] = old
            work.entries[stop].weight *= FADING
            stop += 1
        else:
            _add_entry(work.entries[feature.asked], old)
            feature.asked = NOWHERE
    return stop


@inner
def _add_entry(total: Row, old: Row) -> None:
    total.weight += old.weight * FADING
    total.peak = max(total.peak, old.peak)
    total.holders += old.holders
    total.lead += old.lead
    total.opening += old.opening


@inner
def add_times(event: Row, story: Row) -> None:
    if story.first_seen < event.first_seen:
        event.first_seen, event.first_time = story.first_seen, story.first_time
    if story.last_seen < event.last_seen:
        return
    event.last_seen = story.last_seen
    for latest in range(TIMES_KEPT - 1, -1, -1):
        add_time(event, story.times[latest])


@inner
def add_time(event: Row, time: float) -> None:
    """As its latest, if it is known."""
    if not math.isnan(time):
        for place in range(TIMES_KEPT - 1, 0, -1):
            event.times[place] = event.times[place - 1]
        event.times[0] = time


@inner
def keep_heaviest(entries: Array, weights: Array) -> int:
    """Move them to the front, and give their count. Of those as heavy as the lightest, the first ones stay."""
    if len(entries) <= EVENT_ENTRIES:
        return len(entries)
    for place in range(len(entries)):
        weights[place] = entries[place].weight
    lightest = nth_largest(weights[: len(entries)], EVENT_ENTRIES - 1)
    ties = 0
    for weight in weights[:EVENT_ENTRIES]:
        ties += weight == lightest
    count = 0
    for place in range(len(entries)):
        weight = entries[place].weight
        if weight > lightest or (weight == lightest and ties > 0):
            ties -= weight == lightest
            entries[count] = entries[place]
            count += 1
    return count


@inner
def _link(work: Workspace, row: int) -> None:
    event = work.events[row]
    for place in range(event.start, event.stop):
        entry = work.entries[place]
        feature = work.features[entry.feature]
        entry.event, entry.previous, feature.newest = row, feature.newest, place
    event.length = length_of(work, event)


@inner
def length_of(work: Workspace, event: Row) -> float:
    square = 0.0
    for entry in work.entries[event.start : event.stop]:
        square += entry.weight**2
    return math.sqrt(square)


@compiled
def link_all(work: Workspace) -> None:
    for row in range(work.used[0].events):
        _link(work, row)
