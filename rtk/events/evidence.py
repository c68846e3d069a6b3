"""The numbers by which the scorer judges whether a story belongs to an event.

A view weighs the entries of both in one way, such as "the names, by their weight" or "the characters of the lead".
Every view yields the same few measures. Further evidence concerns the rarest matches, time, and the rival events.
"""

import math
from typing import NamedTuple

import numpy as np

from rtk.core.arrays import Array
from rtk.core.extent import DAY
from rtk.events.base import IMPLAUSIBLE_GAP
from rtk.events.compiled import inner
from rtk.events.index import Search, gap
from rtk.events.memory import FIRST_PAIR, FIRST_WORD, NOWHERE, STORY_ENTRIES, Row, Workspace
from rtk.events.stories import ceiling_of
from rtk.text import lexicon

CANDIDATES = 6
DISTANT = 5
"""Near events from this rank on show how alike unrelated stories are."""
LEAST_LIKENESS = 0.25
"""Of a candidate, as a share of the nearest one's."""

# Words, characters and pairs each have five views, and words have more.
WEIGHT, CORE, LEAD, OPENING, PEAK = range(5)
OF_WORDS, OF_CHARACTERS, OF_PAIRS = 0, 5, 10
PLAIN, UNCOMMON, UNCOMMON_LEAD, BY_KIND = range(15, 19)
"""From BY_KIND on come names, places, numbers, Latin words and other words that are not nouns."""
VIEWS = 24
"""One is left empty: a multiple of eight fills the processor's vectors."""
MEASURES = 6
DETAILS, CONTEXT = 9, 17
OF_A_PAIR = VIEWS * MEASURES + DETAILS
"""The evidence that concerns only the story and the event."""
WIDTH = OF_A_PAIR + CONTEXT


class Comparison(NamedTuple):
    """A row of `evidence` for each candidate, and scratch."""

    evidence: Array
    story_views: Array
    entry_views: Array
    sums: Array

    @staticmethod
    def blank() -> "Comparison":
        shapes = (CANDIDATES, WIDTH), (STORY_ENTRIES, VIEWS), VIEWS, (5, VIEWS)
        return Comparison(*(np.zeros(shape, np.float32) for shape in shapes))


STORY, EVENT, STORY_SHARED, EVENT_SHARED, DOT = range(5)
"""The rows of `sums`: squares over all entries, squares over the shared ones, and products."""


@inner
def _view(entry: Row, feature: Row, stories: int, rarity: float, views: Array) -> None:
    for view in range(VIEWS):
        views[view] = 0
    first = OF_WORDS if entry.feature >= FIRST_WORD else OF_PAIRS if entry.feature >= FIRST_PAIR else OF_CHARACTERS
    each = rarity / stories
    weight = entry.weight * each
    views[first + WEIGHT] = weight
    views[first + CORE] = entry.holders * each
    views[first + LEAD] = entry.lead * each * rarity
    views[first + OPENING] = math.sqrt(entry.opening / stories) * rarity
    views[first + PEAK] = entry.peak * rarity
    if first == OF_WORDS:
        views[PLAIN] = entry.weight / stories
        views[UNCOMMON] = weight * feature.rarity**2
        views[UNCOMMON_LEAD] = entry.lead * each * feature.rarity**2
        if lexicon.NAME <= feature.kind <= lexicon.OTHER:
            views[BY_KIND + feature.kind - lexicon.NAME] = weight


@inner
def gather(work: Workspace, story: Row, search: Search, comparison: Comparison) -> int:
    """Fill in the evidence for the nearest events, and give their count."""
    view_story(work, story, comparison)
    count = 0
    while count < CANDIDATES and search.likeness[count] > LEAST_LIKENESS * search.likeness[0]:
        compare(work, story, work.events[search.rows[count]], comparison, comparison.evidence[count])
        count += 1
    for candidate in range(count):
        _context(work, story, search, comparison.evidence[:count], candidate)
    return count


@inner
def view_story(work: Workspace, story: Row, comparison: Comparison) -> None:
    """Once, before it is compared."""
    sums, ceiling = comparison.sums, ceiling_of(work)
    sums[STORY, :] = 0
    for place in range(story.stop - story.start):
        entry, views = work.entries[story.start + place], comparison.story_views[place]
        feature = work.features[entry.feature]
        _view(entry, feature, story.stories, 1 - feature.log_events / ceiling, views)
        for view in range(VIEWS):
            sums[STORY, view] += views[view] * views[view]


@inner
def compare(work: Workspace, story: Row, event: Row, comparison: Comparison, evidence: Array) -> None:
    """Fill in the first OF_A_PAIR places."""
    _add_up(work, story, event, comparison, evidence[VIEWS * MEASURES :])
    _measure(comparison.sums, evidence)


@inner
def _add_up(work: Workspace, story: Row, event: Row, comparison: Comparison, details: Array) -> None:
    sums, theirs, ceiling = comparison.sums, comparison.entry_views, ceiling_of(work)
    sums[EVENT:, :] = 0
    rarest = second_rarest = heaviest = own_words = own_pairs = exclusive = bursty = spread = 0.0
    for entry in work.entries[event.start : event.stop]:
        feature = work.features[entry.feature]
        rarity = 1 - feature.log_events / ceiling
        _view(entry, feature, event.stories, rarity, theirs)
        for view in range(VIEWS):
            sums[EVENT, view] += theirs[view] * theirs[view]
        if feature.asked == NOWHERE:
            continue
        ours = comparison.story_views[feature.asked - story.start]
        for view in range(VIEWS):
            sums[DOT, view] += ours[view] * theirs[view]
            sums[STORY_SHARED, view] += ours[view] * ours[view] if theirs[view] > 0 else np.float32(0)
            sums[EVENT_SHARED, view] += theirs[view] * theirs[view] if ours[view] > 0 else np.float32(0)
        held = math.sqrt(entry.holders / event.stories)
        if entry.feature >= FIRST_WORD:
            telling, mass = held * rarity * feature.rarity, ours[WEIGHT] ** 2
            rarest, second_rarest = max(rarest, telling), max(second_rarest, min(rarest, telling))
            heaviest = max(heaviest, ours[WEIGHT] * theirs[WEIGHT])
            own_words += held if feature.events <= 1 else 0
            uses = max(feature.stories, np.float32(1))  # The word of a seed may be in no story yet.
            exclusive += mass * min(entry.holders / uses, 1)
            bursty += mass * math.log(uses / max(feature.events, np.float32(1)))
            spread += mass * feature.log_events
        elif entry.feature >= FIRST_PAIR:
            own_pairs += held if feature.events <= 1 else 0
    shared = sums[STORY_SHARED, WEIGHT] + 1e-9
    details[0], details[1] = rarest, second_rarest
    details[2] = heaviest / (sums[DOT, WEIGHT] + 1e-9)  # Does one word make the whole likeness?
    details[3], details[4] = math.log1p(own_words), math.log1p(own_pairs)  # shared, and in no other event
    details[5], details[6] = exclusive / (sums[STORY, WEIGHT] + 1e-9), exclusive / shared  # uses within this event
    details[7], details[8] = bursty / shared, spread / shared


@inner
def _measure(sums: Array, evidence: Array) -> None:
    """Roots spread out the small values, among which most decisions fall."""
    for view in range(VIEWS):
        ours, theirs = sums[STORY, view] + np.float32(1e-9), sums[EVENT, view] + np.float32(1e-9)
        evidence[view] = math.sqrt(sums[DOT, view] / math.sqrt(ours * theirs))
        evidence[view + VIEWS] = math.sqrt(math.sqrt(sums[DOT, view]))
        evidence[view + 2 * VIEWS] = math.sqrt(sums[STORY_SHARED, view] / ours)
        evidence[view + 3 * VIEWS] = math.sqrt(sums[EVENT_SHARED, view] / theirs)
        evidence[view + 4 * VIEWS] = math.sqrt(math.sqrt(max(ours - sums[STORY_SHARED, view], np.float32(0))))
        evidence[view + 5 * VIEWS] = math.sqrt(math.sqrt(max(theirs - sums[EVENT_SHARED, view], np.float32(0))))


@inner
def _context(work: Workspace, story: Row, search: Search, candidates: Array, own: int) -> None:
    event, stream = work.events[search.rows[own]], work.stream[0]
    rival_cosine, rival_stories = 0.0, 1
    for other in range(len(candidates)):
        if other != own and candidates[other, WEIGHT] > rival_cosine:
            rival_cosine, rival_stories = candidates[other, WEIGHT], work.events[search.rows[other]].stories
    apart = gap(story, event)
    age = abs(story.first_time - event.first_time)
    age = age if age < IMPLAUSIBLE_GAP else 0.0
    values = (
        math.log(story.stories),
        math.log(event.stories),
        apart / (apart + DAY / 4),
        apart / (apart + 4 * DAY),
        apart / (apart + 60 * DAY),
        age / (age + 2 * DAY),
        math.log(max(story.first_seen - event.last_seen, event.first_seen - story.last_seen, 1)),
        math.log(max(abs(story.first_seen - event.first_seen), 1) / event.stories),
        math.log(search.likeness[own] + 0.01),
        math.log(search.likeness[1 if own == 0 else 0] + 0.01),
        math.log(mean(search.likeness[2:DISTANT]) + 0.01),
        math.log(mean(search.likeness[DISTANT:]) + 0.01),
        rival_cosine,
        math.log(rival_stories),
        stream.nearest,
        math.log(stream.distant + 0.01),
        min(ceiling_of(work), 5.0),
    )
    for place in range(CONTEXT):
        candidates[own, WIDTH - CONTEXT + place] = values[place]


@inner
def mean(values: Array) -> float:
    total = 0.0
    for value in values:
        total += value
    return total / len(values)
