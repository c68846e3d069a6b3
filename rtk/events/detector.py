"""One pass: a story joins the most similar event at or above a threshold, or opens a new one."""

import math
from dataclasses import dataclass, field

import numpy as np

from rtk.core.arrays import DECIMALS, Array, expect, require
from rtk.core.documents import Documents
from rtk.core.extent import Extent
from rtk.core.sparse import Sparse
from rtk.core.stage import Stage, spans
from rtk.core.terms import Terms, Vocabulary
from rtk.events import features, similarity
from rtk.events.centroids import UNIT, Centroids, quantised
from rtk.events.table import TIMES_KEPT, EventTable
from rtk.text.normalise import HAN_COUNT

HORIZON = "50000"
PAPER_THRESHOLD = 0.25
BLOCK = 256
PRUNE_EVERY = 2048
MOST_EVENTS = 20_000
CENTROID_FEATURES = 250
CLOCK_RECORDS = 255

Answer = tuple[int | None, bool, float | None]


@dataclass
class Detector(Stage):
    command = "detect"
    settings = ("paper", "horizon")
    unmergeable = "the events of a stream depend on the order of all its stories"
    decisions = ("threshold",)
    needs_scipy = True

    paper: bool = False
    horizon: str = ""
    threshold: float | None = None
    seen: int = 0
    opened: int = 0
    background: float = 0.0
    """The running mean of the rivals' cosine."""
    clock: list[float] = field(default_factory=list)
    """The latest times. Their median is the stream's present, whatever a few of them claim."""
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    character_frequencies: Array = field(default_factory=lambda: np.zeros(HAN_COUNT, np.int64))
    events: EventTable = field(default_factory=EventTable)
    centroids: Centroids = field(default_factory=Centroids)

    def __post_init__(self) -> None:
        self.horizon = self.horizon or ("" if self.paper else HORIZON)
        self._horizon = Extent.parse(self.horizon) if self.horizon else None

    def reads(self) -> set[str]:
        return {"weights", "time"}

    def validate(self) -> None:
        require(0 <= self.opened <= self.seen < 2**53 and 0 <= self.background < 10, "counts")
        expect(self.character_frequencies, "i", HAN_COUNT, low=0, high=self.seen + 1)
        self.centroids.check(HAN_COUNT + len(self.vocabulary), len(self.events))

    def has_learnt(self) -> bool:
        return self.seen > 0

    def stream(self, documents: Documents) -> None:
        self._run(documents, learn=True)

    def apply(self, documents: Documents) -> None:
        self._run(documents, learn=False)

    def _run(self, documents: Documents, learn: bool) -> None:
        answers: list[Answer] = []
        for span in spans(self.seen, len(documents), PRUNE_EVERY):
            weights, times = documents.weights.take(span), documents.times[span]
            weights = weights.keep(weights.data != 0)
            vectors, lengths = self._vectors(weights, learn), features.effective_lengths(weights).tolist()
            for block in spans(0, len(vectors), BLOCK):
                answers += self._assign(vectors.take(block), lengths[block], times[block], learn)
            if learn:
                self.clock = (self.clock + [time for time in times if not math.isnan(time)])[-CLOCK_RECORDS:]
                if self._horizon and self.seen % PRUNE_EVERY == 0:
                    self._prune(self._horizon)
        documents.answers |= dict(zip(("event", "new", "similarity"), map(list, zip(*answers))))

    def _vectors(self, weights: Terms, learn: bool) -> Sparse:
        """Columns are the Chinese characters, and then the vocabulary."""
        terms = (weights if self.paper else weights.top(features.MOST_TERMS)).compact().unit()
        if learn:
            numbers = self.vocabulary.add(terms.vocabulary)
        else:  # Unknown terms count towards a story's length, so they get columns that no event has.
            numbers = self.vocabulary.find(terms.vocabulary)
            numbers[numbers < 0] = len(self.vocabulary)
        width = HAN_COUNT + len(self.vocabulary) + (0 if learn else 1)
        vectors = terms.renumbered(numbers + HAN_COUNT, width)
        if self.paper:
            return quantised(vectors)
        spelt = features.by_rarity(features.characters(terms), self.character_frequencies, self.seen, learn)
        return quantised(vectors.followed_by(spelt))

    def _assign(self, vectors: Sparse, lengths: list[float], times: list[float], learn: bool) -> list[Answer]:
        """A centroid is a sum, so after two products the sequential part only adds numbers."""
        count = len(self.events)
        events = self.events.with_room(len(vectors))
        stories = vectors.csr()
        by_feature = stories.T.tocsr()
        dots, mutual = self.centroids.dots(stories, len(events)), (stories @ by_feature).toarray()
        threshold = PAPER_THRESHOLD if self.paper else similarity.THRESHOLD
        threshold = threshold if self.threshold is None else self.threshold
        owners = np.full(len(vectors), -1)
        answers: list[Answer] = []
        for row, (length, time) in enumerate(zip(lengths, times)):
            if learn:
                self.seen += 1
            if not length:
                answers.append((None, False, None))
                continue
            cosines = dots[row] * events.factors
            if self._horizon and (self._horizon.seconds or self.seen > self._horizon.records):
                cosines[events.past(self._horizon, self.seen, time)] = 0
            best, score = self._best(cosines[:count], events, length, time, learn)
            new = best < 0 or score < threshold
            if learn:
                if new:
                    best, count, self.opened = count, count + 1, self.opened + 1
                    events.ids[best] = self.opened
                self._join(events, best, (2 * dots[row, best] + mutual[row, row]) / UNIT**2, time)
                dots[row + 1 :, best] += mutual[row, row + 1 :]
                owners[row] = best
            answers.append((int(events.ids[best]) if learn or not new else None, new, score))
        if learn:
            self.events = events.take(slice(count))
            self.centroids.add(by_feature, owners, count)
        return answers

    def _best(self, cosines: Array, events: EventTable, length: float, time: float, learn: bool) -> tuple[int, float]:
        if not len(cosines):
            return -1, 0.0
        if self.paper:
            best = int(cosines.argmax())
            return best, round(min(float(cosines[best]), 1.0), DECIMALS)
        cut = max(len(cosines) - similarity.RIVALS - 1, 0)
        near = cosines.argpartition(cut)[cut:]
        ranked = sorted(zip(cosines[near].tolist(), near.tolist()), reverse=True)
        best, cosine, timeliness = ranked[0][1], 0.0, 1.0
        for other_cosine, other in ranked:
            if other_cosine <= cosine * timeliness:
                break
            other_timeliness = similarity.timeliness(time, events.times[other].tolist())
            if other_cosine * other_timeliness > cosine * timeliness:
                best, cosine, timeliness = other, other_cosine, other_timeliness
        rivals = max(sum([rival for rival, _ in ranked[1:]]) / similarity.RIVALS, 0.0)
        if learn:
            self.background += (rivals - self.background) / min(self.seen, similarity.BACKGROUND_MEMORY)
        needed = similarity.bar(rivals, self.background, length) / timeliness
        return best, round(similarity.stretched(cosine, needed), DECIMALS)

    def _join(self, events: EventTable, event: int, growth: float, time: float) -> None:
        size, square = int(events.sizes[event]) + 1, max(float(events.squares[event] + growth), 0.0)
        events.sizes[event], events.squares[event], events.last_seen[event] = size, square, self.seen
        events.factors[event] = self._factor(square, size)
        if not math.isnan(time):
            events.times[event, size % TIMES_KEPT] = time

    def _factor(self, square: float, size: int) -> float:
        square = max(square, 1e-12)
        return (1 / math.sqrt(square) if self.paper else similarity.cosine_factor(square, size)) / UNIT**2

    def _prune(self, horizon: Extent) -> None:
        """Retire old events, shorten long centroids, and forget the terms that none holds any more."""
        now = float(np.median(self.clock)) if self.clock else math.nan
        live = np.flatnonzero(~self.events.past(horizon, self.seen, now))
        live = np.sort(live[np.argsort(self.events.last_seen[live])[-MOST_EVENTS:]])
        centroids = self.centroids.by_event(HAN_COUNT + len(self.vocabulary), len(self.events)).take(live)
        self.events = self.events.take(live)
        if not self.paper:
            centroids = centroids.top(CENTROID_FEATURES)
        used = np.bincount(centroids.indices, minlength=centroids.width)[HAN_COUNT:] > 0
        if used.sum() < len(used) / 2:
            self.vocabulary, numbers = self.vocabulary.only(used)
            columns = np.concatenate([np.arange(HAN_COUNT, dtype=np.int32), numbers + HAN_COUNT])
            centroids = centroids.renumbered(columns, HAN_COUNT + len(self.vocabulary))
        self.centroids = Centroids.of(centroids)
