"""The default detector: one pass, in which a learnt scorer judges each story's nearest events."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from rtk.core.arrays import DECIMALS, Array
from rtk.core.decision import REGIONS, Rule
from rtk.core.documents import Documents
from rtk.core.extent import Extent
from rtk.core.stage import spans
from rtk.core.terms import Terms
from rtk.events import base, index, placing, sifting, stories
from rtk.events.memory import FIRST_WORD, Memory, Workspace
from rtk.events.placing import Placements, Policy, Scratch
from rtk.events.scorer import Network, Scorer
from rtk.events.stories import Stories
from rtk.text import lexicon

HORIZON = "50000"
RECENT_EVENTS = 3000
"""Counts of events are scaled down to this, so that a rarity means the same in a week and after a year."""


@dataclass
class Detector(base.Detection):
    decisions: ClassVar[tuple[str, ...]] = ("threshold", "rule", "scorer")

    horizon: str = HORIZON
    rule: Rule | None = None
    scorer: Scorer | None = None
    """The user's own. The built-in one is not saved, so that a state gains by a better one."""
    memory: Memory = field(default_factory=Memory)
    """As of the last pruning or saving; since then, the workspace has moved on."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.builtin = Scorer()  # The methods read no files, so whoever runs it supplies the real one.
        self._work: Workspace | None = None

    def reads(self) -> set[str]:
        return {"weights", "upper", "time"}

    def validate(self) -> None:
        super().validate()
        self.memory.check(len(self.vocabulary))

    def warm_up(self) -> None:
        self.place(Documents(), self.policy(self.judge.joining, learn=False))

    @property
    def judge(self) -> Scorer:
        return self.scorer or self.builtin

    def run(self, documents: Documents, learn: bool) -> None:
        if learn or self.seen >= sifting.FEW_STORIES:
            placed = self.place(documents, self.policy(self.judge.joining, learn))
        else:
            telling = replace(documents, weights=sifting.by_dictionary(sifting.sifted(documents.weights)))
            placed = self.place(telling, self.policy(self.judge.joining, learn, sifting.CAUTION))
        documents.answers = self.fields_of(placed.answers, self.judge.joining)

    def fields_of(self, answers: Array, network: Network) -> dict[str, Sequence[object]]:
        """A story with no terms has no event, is not new, and has no similarity."""
        has_terms = (answers["event"] > 0) | answers["new"]
        confidence = np.where(has_terms, network.confidence(answers["odds"], answers["new"]).round(DECIMALS), 0.0)
        fields: dict[str, Sequence[object]] = {
            "event": [number or None for number in answers["event"].tolist()],
            "new": answers["new"].tolist(),
            "similarity": [value if known else None for value, known in zip(answers["similarity"].tolist(), has_terms)],
            "confidence": confidence.tolist(),
        }
        if self.rule:
            fields["region"] = [REGIONS[region] for region in self.rule.regions(confidence).tolist()]
        return fields

    def place(self, documents: Documents, policy: Policy, with_evidence: bool = False) -> Placements:
        out = Placements.blank(len(documents), with_evidence)
        for span, batch in self.batches(documents, policy.learn):
            placing.place_stories(self.work, batch, policy, Scratch.of(self.work), out.part(span))
        return out

    def batches(self, documents: Documents, learn: bool) -> Iterator[tuple[slice, Stories]]:
        """The caller places each before it asks for the next. Even no documents make one, to load compiled code."""
        weights, own = _positive(documents.weights), own_terms(documents).sizes
        times = self.known_times(documents.times, learn)
        parts = list(spans(self.seen, len(documents), base.PRUNE_EVERY))
        for span in parts or [slice(0, 0)]:
            part = weights.take(span)
            seen = self.seen + 1 + np.arange(len(part)) if learn else np.full(len(part), self.seen + 1)
            yield span, self.stories_of(part, own[span], times[span], seen, learn)
            if learn and len(part):
                self.note_times(documents.times[span])
                self.advance(len(part))

    def stories_of(self, weights: Terms, own: Array, times: Array, seen: Array, learn: bool) -> Stories:
        return stories.stories_of(weights, own, self._words(weights, learn), times, seen)

    def policy(self, network: Network, learn: bool, caution: float = 0.0) -> Policy:
        threshold = placing.THRESHOLD if self.threshold is None else float(self.threshold)
        records, seconds = self.reach or Extent()
        return Policy(
            layers=network.layers,
            threshold=threshold,
            eagerness=placing.EAGERNESS,
            caution=caution,
            horizon=(records, seconds),
            learn=learn,
            counting=learn,
        )

    @property
    def work(self) -> Workspace:
        if self._work is None:
            self._work = self.memory.workspace(len(self.vocabulary), self.opened, base.PRUNE_EVERY)
            index.link_all(self._work)
        return self._work

    def advance(self, count: int) -> None:
        """Take note that this many more records were placed."""
        self.seen += count
        self.opened = int(self.work.used[0]["opened"])
        if self.seen % base.PRUNE_EVERY == 0:
            self._prune()

    def snapshot(self) -> Self:
        if self._work is None:
            return replace(self)
        events = self._work.events[: self._work.used[0]["events"]]
        return replace(self, memory=Memory.of(self._work, np.argsort(events["start"])))

    def live_events(self) -> Iterator[base.LiveEvent]:
        memory = self.snapshot().memory
        for event in memory.events:
            words = self.heaviest_words(memory.entries[event["start"] : event["stop"]])
            yield base.LiveEvent(int(event["number"]), int(event["stories"]), float(event["times"][0]), words)

    def heaviest_words(self, entries: Array) -> list[str]:
        words = entries[entries["feature"] >= FIRST_WORD]
        heaviest = words["feature"][np.argsort(-words["weight"], kind="stable")[: base.LISTED_TERMS]]
        return [self.vocabulary.terms[feature - FIRST_WORD] for feature in heaviest.tolist()]

    def known_times(self, times: list[float], learn: bool) -> Array:
        """A story with no time has that of the last one that was learnt with a time."""
        last = self.clock[-1] if self.clock else math.nan
        filled = []
        for time in times:
            filled.append(last if math.isnan(time) else time)
            if learn:
                last = filled[-1]
        return np.array(filled, float)

    def _words(self, weights: Terms, learn: bool) -> Array:
        """The feature of each entry that is heavy enough to be considered, and -1 for the others."""
        considered = weights.top_marks(stories.CONSIDERED_WORDS)
        columns = weights.keep(considered).used()
        known = len(self.vocabulary)
        numbers = self.vocabulary.add_from(weights, columns) if learn else self.vocabulary.find(weights.names(columns))
        unknown = np.flatnonzero((numbers < 0) | (numbers >= known))
        numbers[unknown] = known + np.arange(len(unknown))  # Without learning, they only borrow these numbers.
        self._work = self.work.with_features(FIRST_WORD + known + len(unknown))
        features, fresh = self._work.features, FIRST_WORD + numbers[unknown]
        features["kind"][fresh], features["rarity"][fresh] = lexicon.look_up(weights.names(columns[unknown]))
        by_column = np.full(weights.width, -1)
        by_column[columns] = FIRST_WORD + numbers
        return np.where(considered, by_column[weights.indices], -1)

    def _prune(self) -> None:
        """Retire old events, forget the words that none holds, and let the counts of the rest fade."""
        events = self.work.events[: self.work.used[0]["events"]]
        rows = self.survivors(events["last_seen"], events["times"])
        self.memory, self._work = Memory.of(self.work, rows[np.argsort(events["start"][rows])]), None
        self.memory.fade(RECENT_EVENTS)
        self.forget_words()

    def forget_words(self) -> None:
        self.vocabulary = self.memory.forget_unused(self.vocabulary)


def _positive(weights: Terms) -> Terms:
    """A term with a negative weight counts as another term."""
    weights = weights.keep(weights.data != 0)
    if not (weights.data < 0).any():
        return weights
    signed = Terms.from_rows([[*weights.vocabulary, *(f"-{term}" for term in weights.vocabulary)]])
    columns = signed.indices[np.where(weights.data < 0, weights.indices + weights.width, weights.indices)]
    return Terms(weights.indptr, columns, np.abs(weights.data), signed.width, signed.vocabulary)


def own_terms(documents: Documents) -> Terms:
    """The weights, less those of the terms that tolerance added after them."""
    weights = documents.weights.keep(documents.weights.data != 0)
    if not len(documents.upper.indices):
        return weights
    return weights.without(documents.upper.numbered_as(weights))
