"""Events with the whole file in view: a cautious pass over the stories, and then passes that merge its events.

Each merging pass is the same loop as the first, with the events of the last pass in place of stories. The largest
go first, so that every fragment has them all in view, and the passes grow less cautious.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rtk.core.arrays import Array
from rtk.core.documents import Documents
from rtk.core.stage import spans
from rtk.events import base, placing
from rtk.events.detector import RECENT_EVENTS, Detector
from rtk.events.memory import Memory
from rtk.events.placing import Placements, Scratch

FIRST_CAUTION = 0.6
"""The log-odds that a join needs beyond the threshold."""
EAGERNESS = 0.15
MOSTLY_JOINED, EAGERNESS_OF_DENSE_FILES = 0.7, 6.0
"""Log-odds added in a later pass: always, and by how far the share of joined stories exceeds that."""


class Merging(NamedTuple):
    caution: float
    second_opinion: bool = False
    """Whether stories that are still alone go before the network for stories, and not that for events."""


LATER_PASSES = (Merging(1.0), Merging(0.15, second_opinion=True), Merging(0.0))


class Pass(NamedTuple):
    placements: Placements
    items: Array
    """For each story, the row of `placements` that it was part of; -1 if it has no terms."""


@dataclass
class Keeper(Detector):
    """A detector that keeps all its events, since a later pass needs them."""

    def known_times(self, times: list[float], learn: bool) -> Array:
        """With the input's order ignored, its neighbours say nothing of a story's time."""
        return np.array(times, float)

    def survivors(self, last_seen: Array, times: Array) -> Array:
        return np.arange(len(last_seen))

    def forget_words(self) -> None:
        pass

    def merge(self, groups: Memory, order: Array, how: Merging, with_evidence: bool) -> Placements:
        """Place the groups, in that order, which has lone stories last, by counts that are taken from all of them."""
        self.memory, self.seen, self.opened = groups.as_background(RECENT_EVENTS), 0, 0
        self._work = None
        density = max(self.memory.stream["joining"][0] - MOSTLY_JOINED, 0)
        eagerness = EAGERNESS + EAGERNESS_OF_DENSE_FILES * density
        events = groups.events[order]
        out = Placements.blank(len(events), with_evidence)
        several = int((events["stories"] > 1).sum())
        for_lone_stories = self.judge.joining if how.second_opinion else self.judge.merging
        for network, count in ((self.judge.merging, several), (for_lone_stories, len(events) - several)):
            policy = self.policy(network, learn=True, caution=how.caution)
            policy = policy._replace(eagerness=float(eagerness), counting=False)
            for span in list(spans(self.seen, count, base.PRUNE_EVERY)):
                rows = slice(self.seen, self.seen + span.stop - span.start)
                placing.place_groups(
                    self.work, events[rows], groups.entries, policy, Scratch.of(self.work), out.part(rows)
                )
                self.advance(rows.stop - rows.start)
        return out


def fixed_order(documents: Documents) -> Array:
    """By time, and then by content, so that the order of the input has no say."""
    return np.lexsort((documents.weights.row_keys(by_data=True), np.array(documents.times)))


def passes(like: Detector, documents: Documents, with_evidence: bool = False) -> list[Pass]:
    """The documents are in their fixed order."""
    horizon = "" if np.isnan(documents.times).all() else like.horizon  # Without times, no story is an earlier one.
    keeper = Keeper(horizon=horizon, threshold=like.threshold, scorer=like.judge)
    first = keeper.place(documents, keeper.policy(like.judge.joining, learn=True, caution=FIRST_CAUTION))
    done = [Pass(first, np.where(first.answers["event"] > 0, np.arange(len(documents)), -1))]
    for how in LATER_PASSES:
        groups = keeper.snapshot().memory
        order = np.lexsort((groups.events["first_seen"], -groups.events["stories"]))
        item_by_number = np.full(len(order) + 1, -1)
        item_by_number[groups.events["number"][order]] = np.arange(len(order))
        items = item_by_number[events_after(done[-1])]
        done.append(Pass(keeper.merge(groups, order, how, with_evidence), items))
    return done


def events_after(last: Pass) -> Array:
    """The number of each story's event, or 0."""
    numbers, placed = np.zeros(len(last.items), np.int64), last.items >= 0
    numbers[placed] = last.placements.answers["event"][last.items[placed]]
    return numbers


def outcome(done: list[Pass]) -> Array:
    """A story's similarity is that of the weakest link that ties it to the story that opened its event.

    That of an opening story is the best that its whole event had to a larger one.
    """
    answers = done[0].placements.answers.copy()
    placed = done[0].items >= 0
    for later in done[1:]:
        ours, group = answers[placed], later.placements.answers[later.items[placed]]
        weaker = ours["new"] | (~group["new"] & (group["similarity"] < ours["similarity"]))
        ours[weaker] = group[weaker]
        ours["event"] = group["event"]
        answers[placed] = ours
    return answers


def detect_in_retrospect(detector: Detector, documents: Documents) -> None:
    order = fixed_order(documents)
    found = outcome(passes(detector, documents.take(order)))
    _open_with_the_earliest(found)
    answers = np.empty_like(found)
    answers[order] = found
    documents.answers = detector.fields_of(answers, detector.judge.merging)


def _open_with_the_earliest(answers: Array) -> None:
    """Make each event's earliest story the new one, and number the events by those stories.

    The link between that story and the one that happened to open the event holds both ways, so they trade answers.
    """
    placed = np.flatnonzero(answers["event"] > 0)
    earliest = placed[np.unique(answers["event"][placed], return_index=True)[1]]
    openers = np.flatnonzero(answers["new"])
    openers = openers[np.argsort(answers["event"][openers])]
    answers[earliest], answers[openers] = answers[openers], answers[earliest]
    numbers = np.zeros(len(earliest) + 1, np.int64)
    numbers[answers["event"][answers["new"]]] = np.arange(1, len(earliest) + 1)
    answers["event"] = numbers[answers["event"]]
