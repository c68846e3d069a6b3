"""The sequential loop: each story in turn joins the event that the scorer favours, or opens a new one."""

import math
from typing import NamedTuple

import numpy as np

from rtk.core.arrays import DECIMALS, Array
from rtk.core.extent import DAY
from rtk.events import evidence, index, passages, scorer, stories
from rtk.events.compiled import compiled, inner
from rtk.events.memory import Row, Workspace

THRESHOLD = 0.2
STREAM_MEMORY = 300
"""The stories over which the running means run."""
# Log-odds that are added to the scorer's, which only says what is probable and not what a mistake costs.
EAGERNESS = 0.05
"""A missed story costs a small event more than a stray one does,"""
WARINESS_OF_SIZE = 0.1
"""but by each unit of the logarithm of its size, a wrong join spoils more."""
MOSTLY_JOINING, EAGERNESS_OF_DENSE_FEEDS = 0.65, 2.0
"""Where more than that share of stories join an event, a new event is more often a fragment than news."""
PREFERENCE_FOR_SIZE = 1.5
UNMISTAKABLE_TERMS, ODDS_OF_A_COPY = 20, 5.0
NO_CANDIDATE = -8.0
"""The log-odds that stand for a story that shares nothing with any event."""

_STEPS: float = 10**DECIMALS

PLACEMENT = np.dtype([("event", "<i8"), ("new", "?"), ("similarity", "<f8"), ("odds", "<f8")], align=True)
"""`event` is a number, or 0 for none."""


class Policy(NamedTuple):
    layers: scorer.Layers
    threshold: float
    eagerness: float
    caution: float
    """Log-odds that a join needs beyond the threshold."""
    horizon: tuple[int, int]
    learn: bool
    counting: bool
    """Whether learning also updates the counts of features and the running means."""


class Original(NamedTuple):
    """An earlier story with the very same terms."""

    event: int
    """Its event's number, or 0 if there is no such story."""
    unmistakable: bool
    """Whether it is too long to have been written anew. A short one counts only within a day."""


class Placements(NamedTuple):
    """Where each story went; and for tuning, if there is room, its candidates' numbers and evidence."""

    answers: Array
    candidates: Array
    evidence: Array

    @staticmethod
    def blank(count: int, with_evidence: bool) -> "Placements":
        shape = count if with_evidence else 0, evidence.CANDIDATES
        logs = np.zeros(shape, np.int64), np.zeros((*shape, evidence.WIDTH), np.float32)
        return Placements(np.zeros(count, PLACEMENT), *logs)

    def part(self, span: slice) -> "Placements":
        return Placements(self.answers[span], self.candidates[span], self.evidence[span])


class Scratch(NamedTuple):
    search: index.Search
    comparison: evidence.Comparison
    first_units: Array
    second_units: Array
    heaviest: Array
    places: Array

    @staticmethod
    def of(work: Workspace) -> "Scratch":
        units = np.zeros(scorer.FIRST_UNITS, np.float32), np.zeros(scorer.SECOND_UNITS, np.float32)
        words = np.zeros(stories.WORDS), np.zeros(stories.WORDS, np.int64)
        return Scratch(index.Search.among(len(work.events)), evidence.Comparison.blank(), *units, *words)


@compiled
def place_stories(work: Workspace, batch: stories.Stories, policy: Policy, scratch: Scratch, out: Placements) -> None:
    for row in range(len(batch.times)):
        place_story(work, batch, row, policy, scratch, out)


@inner
def place_story(
    work: Workspace, batch: stories.Stories, row: int, policy: Policy, scratch: Scratch, out: Placements
) -> bool:
    """Whether it has any terms."""
    story = work.events[work.used[0].events]
    stories.write_story(work, batch, row, story, scratch.heaviest, scratch.places)
    if story.start == story.stop:
        return False
    key = stories.story_key(batch, row)
    original = Original(passages.last_event(work.passages, key), batch.own[row] >= UNMISTAKABLE_TERMS)
    _place(work, story, original, policy, scratch, out, row)
    if policy.learn:
        first, last = stories.passage_span(batch, row)
        for passage in batch.passages[first:last]:
            passages.remember(work.passages, passage, out.answers[row].event)
        passages.remember(work.passages, key, out.answers[row].event)
    return True


@compiled
def place_groups(
    work: Workspace, groups: Array, entries: Array, policy: Policy, scratch: Scratch, out: Placements
) -> None:
    """The events of an earlier pass are placed as its stories were."""
    for row in range(len(groups)):
        work.events[work.used[0].events] = groups[row]
        group = work.events[work.used[0].events]
        group.start = group.stop = work.used[0].entries
        for place in range(groups[row].start, groups[row].stop):
            work.entries[group.stop] = entries[place]
            work.features[entries[place].feature].asked = group.stop
            group.stop += 1
        _place(work, group, Original(0, False), policy, scratch, out, row)


@inner
def _place(
    work: Workspace, story: Row, original: Original, policy: Policy, scratch: Scratch, out: Placements, row: int
) -> None:
    search, answer, used = scratch.search, out.answers[row], work.used[0]
    index.find_near(work, story, policy.horizon, search)
    count = evidence.gather(work, story, search, scratch.comparison)
    if len(out.candidates):
        for candidate in range(count):
            out.candidates[row, candidate] = work.events[search.rows[candidate]].number
            for place in range(evidence.WIDTH):
                out.evidence[row, candidate, place] = scratch.comparison.evidence[candidate, place]
    best = _choose(work, story, original, count, policy, scratch, answer)
    # A copy says nothing new. If it counted, a feed that repeats itself would look like one of few, large events.
    is_copy = not answer.new and work.events[best].number == original.event
    if policy.counting and not is_copy:
        _update_means(work.stream[0], scratch, count, answer.new)
    if policy.learn and not is_copy:
        if answer.new:
            used.opened += 1
            best, story.number = used.events, used.opened
        index.add_to_event(work, story, best, search, policy.counting)
        used.events = max(used.events, best + 1)
    else:
        stories.put_down(work, story)
    if policy.learn and is_copy:
        index.add_times(work.events[best], story)
    answer.event = work.events[best].number if policy.learn or not answer.new else 0


@inner
def _choose(
    work: Workspace, story: Row, original: Original, count: int, policy: Policy, scratch: Scratch, answer: Row
) -> int:
    """The row of the event to join, if any. The answer gets its log-odds, and the best similarity of all.

    Among the events that the story could join, a large one is preferred, so that a stray fragment does not grow.
    """
    # A story with no candidates has a similarity of 0, which at a threshold of 0 is enough to join the last event.
    best, best_rank = work.used[0].events - 1, (False, -math.inf)
    answer.odds, answer.similarity, answer.new = NO_CANDIDATE, 0, best < 0 or policy.threshold > 0
    eagerness = policy.eagerness + EAGERNESS_OF_DENSE_FEEDS * max(work.stream[0].joining - MOSTLY_JOINING, 0)
    for candidate in range(count):
        row = scratch.search.rows[candidate]
        event = work.events[row]
        log_size = math.log(event.stories)
        odds = scorer.log_odds(
            policy.layers, scratch.comparison.evidence[candidate], scratch.first_units, scratch.second_units
        )
        if event.number == original.event and (original.unmistakable or index.gap(story, event) < DAY):
            odds = max(odds, ODDS_OF_A_COPY)
        leaning = odds + eagerness - WARINESS_OF_SIZE * log_size
        answer.similarity = max(answer.similarity, similarity_of(leaning))
        joins = similarity_of(leaning - policy.caution) >= policy.threshold
        rank = joins, (leaning + PREFERENCE_FOR_SIZE * log_size if joins else leaning)
        if rank > best_rank:
            best, best_rank, answer.odds, answer.new = row, rank, odds, not joins
    return int(best)


@inner
def similarity_of(odds: float) -> float:
    """The power of the probability that puts even odds at the default threshold."""
    similarity = math.pow(1 + math.exp(-odds), math.log2(THRESHOLD))
    return math.floor(similarity * _STEPS) / _STEPS


@inner
def _update_means(stream: Row, scratch: Scratch, count: int, new: bool) -> None:
    stream.placed += 1
    stream.events += new
    rate = 1 / min(stream.placed + 1, STREAM_MEMORY)
    stream.nearest += rate * ((scratch.comparison.evidence[0, evidence.WEIGHT] if count else 0) - stream.nearest)
    stream.distant += rate * (evidence.mean(scratch.search.likeness[evidence.DISTANT :]) - stream.distant)
    stream.joining += ((not new) - stream.joining) / min(stream.placed + 20, STREAM_MEMORY)
