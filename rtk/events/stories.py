"""A story as entries: its heaviest words, and the characters and pairs of characters of the heaviest of those.

Characters match 南昌县 with 南昌, and pairs match a name however it was cut.
"""

import math
from typing import NamedTuple

import numpy as np

from rtk.core.arrays import Array
from rtk.core.terms import Terms
from rtk.core.words import as_words
from rtk.events import passages
from rtk.events.base import TIMES_KEPT
from rtk.events.compiled import inner
from rtk.events.memory import FIRST_PAIR, NOWHERE, PAIRS, STORY_ENTRIES, Row, Workspace
from rtk.events.ranking import enter
from rtk.text.normalise import HAN_COUNT, HAN_FIRST

CONSIDERED_WORDS, WORDS, SPELT_WORDS = 100, 60, 25
"""Of the first, by their weights, the second are chosen once repeated passages are discounted."""
LEAD = 8
CHARACTER_GAIN, PAIR_GAIN = 1.7, 0.85
SMOOTHING = 8
"""Imagined events that hold no feature, so that the first ones have a rarity at all."""


class Stories(NamedTuple):
    """A batch. Each row has the story's own terms in reading order, and then those that tolerance added."""

    indptr: Array
    terms: Array
    weights: Array
    own: Array
    """How many terms of each row are its own."""
    passages: Array
    term_keys: Array
    words: Array
    """The feature of each entry, or -1 if it is too light to be considered."""
    spellings: Array
    """Where each term's Chinese characters begin in `characters`."""
    characters: Array
    times: Array
    seen: Array
    """The count of records up to each."""


def stories_of(weights: Terms, own: Array, words: Array, times: Array, seen: Array) -> Stories:
    vocabulary = as_words(weights.vocabulary)
    letters, term_keys = vocabulary.letters(), vocabulary.keys()
    han = letters.keep((letters.indices >= HAN_FIRST) & (letters.indices < HAN_FIRST + HAN_COUNT))
    return Stories(
        indptr=weights.indptr.astype(np.int64),
        terms=weights.indices.astype(np.int64),
        weights=weights.data.astype(float),
        own=own.astype(np.int64),
        passages=passages.passage_keys(term_keys[weights.indices]),
        term_keys=term_keys.view(np.int64),
        words=words.astype(np.int64),
        spellings=han.indptr.astype(np.int64),
        characters=han.indices.astype(np.int64) - HAN_FIRST,
        times=times,
        seen=seen,
    )


@inner
def passage_span(stories: Stories, row: int) -> tuple[int, int]:
    start = stories.indptr[row]
    return start, start + max(stories.own[row] - passages.LENGTH + 1, 0)


@inner
def story_key(stories: Stories, row: int) -> int:
    """A hash of all its own terms, under which the whole story is remembered as one more passage."""
    key = 1
    for term in stories.terms[stories.indptr[row] : stories.indptr[row] + stories.own[row]]:
        key = key * 1_000_003 + stories.term_keys[term]
    return key


@inner
def write_story(work: Workspace, stories: Stories, row: int, story: Row, heaviest: Array, places: Array) -> None:
    """Write its entries after the used ones. `heaviest` and `places` are scratch, of the length WORDS."""
    start, stop, own = stories.indptr[row], stories.indptr[row + 1], stories.own[row]
    weights = stories.weights[start:stop]
    first, last = passage_span(stories, row)
    passages.discount(work.passages, stories.passages[first:last], weights[:own])
    heaviest[:] = 0
    for place in range(stop - start):
        if stories.words[start + place] >= 0:
            enter(heaviest, places, weights[place], place)
    count, square, greatest = 0, 0.0, heaviest[0]
    while count < WORDS and heaviest[count] > 0:
        heaviest[count] /= greatest  # The square of a tiny weight would be nothing.
        square += heaviest[count] ** 2
        count += 1

    story.stories = 1
    story.first_seen = story.last_seen = stories.seen[row]
    story.first_time = story.times[0] = stories.times[row]
    for earlier in range(1, TIMES_KEPT):
        story.times[earlier] = math.nan
    story.start = story.stop = work.used[0].entries
    for rank in range(count):
        heaviest[rank] /= math.sqrt(square)
        position = places[rank] if places[rank] < own else -1
        _add(work, story, stories.words[start + places[rank]], heaviest[rank], position)
    for rank in range(min(count, SPELT_WORDS)):
        place = places[rank]
        if place < own:
            following = stories.terms[start + place + 1] if place + 1 < own else -1
            _spell(work, story, stories, stories.terms[start + place], following, heaviest[rank], place)


@inner
def put_down(work: Workspace, story: Row) -> None:
    """Its features are no longer asked for."""
    for entry in work.entries[story.start : story.stop]:
        work.features[entry.feature].asked = NOWHERE


@inner
def _spell(work: Workspace, story: Row, stories: Stories, term: int, following: int, weight: float, place: int) -> None:
    """The last pair of a term reaches into the following one."""
    start, stop = stories.spellings[term], stories.spellings[term + 1]
    after, ceiling = -1, ceiling_of(work)
    if following >= 0 and stories.spellings[following] < stories.spellings[following + 1]:
        after = stories.characters[stories.spellings[following]]
    for at in range(start, stop):
        share = weight / math.sqrt(stop - start)
        first = stories.characters[at]
        _add(work, story, first, share * CHARACTER_GAIN * rarity_of(work, first, ceiling) ** 3, place)
        second = stories.characters[at + 1] if at + 1 < stop else after
        if second >= 0:
            pair = FIRST_PAIR + ((first * HAN_COUNT + second) * 2654435761 >> 14) % PAIRS
            _add(work, story, pair, share * PAIR_GAIN * rarity_of(work, pair, ceiling) ** 3, place)


@inner
def ceiling_of(work: Workspace) -> float:
    """The `log_events` of a feature that has no rarity at all."""
    return math.log(work.stream[0].events + SMOOTHING)


@inner
def rarity_of(work: Workspace, feature: int, ceiling: float) -> float:
    """1 for a feature that no two events have, and near 0 for one that all have."""
    rarity: float = 1 - work.features[feature].log_events / ceiling
    return max(rarity, 0.01)


@inner
def _add(work: Workspace, story: Row, number: int, weight: float, position: int) -> None:
    """A term that tolerance added has the position -1."""
    feature = work.features[number]
    if feature.asked == NOWHERE:
        if story.stop - story.start == STORY_ENTRIES:
            return
        feature.asked = story.stop
        story.stop += 1
        entry = work.entries[feature.asked]
        entry.feature, entry.weight, entry.holders, entry.lead, entry.opening = number, 0, 0, 0, 0
    entry = work.entries[feature.asked]
    entry.weight += weight
    entry.peak = entry.weight
    if position >= 0:
        entry.holders = 1
        entry.opening += 1 / (1 + position) ** 2
        if position < LEAD:
            entry.lead = 1
