"""The paper's detector: a story joins the event whose centroid has the highest cosine, at or above a threshold."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from rtk.core.arrays import DECIMALS
from rtk.core.documents import Documents
from rtk.core.sparse import Sparse
from rtk.core.stage import spans
from rtk.core.terms import Terms
from rtk.events import base
from rtk.events.centroids import UNIT, Centroids, quantised
from rtk.events.table import EventTable

THRESHOLD = 0.25
BLOCK = 256

Answer = tuple[int | None, bool, float | None]


@dataclass
class PublishedDetector(base.Detection):
    decisions = ("threshold",)
    needs_scipy = True

    paper: bool = True
    events: EventTable = field(default_factory=EventTable)
    centroids: Centroids = field(default_factory=Centroids)

    def reads(self) -> set[str]:
        return {"weights", "time"}

    def validate(self) -> None:
        super().validate()
        self.centroids.check(len(self.vocabulary), len(self.events))

    def run(self, documents: Documents, learn: bool) -> None:
        answers: list[Answer] = []
        for span in spans(self.seen, len(documents), base.PRUNE_EVERY):
            vectors, times = self._vectors(documents.weights.take(span), learn), documents.times[span]
            for block in spans(0, len(vectors), BLOCK):
                answers += self._assign(vectors.take(block), times[block], learn)
            if learn:
                self.note_times(times)
                if self.reach and self.seen % base.PRUNE_EVERY == 0:
                    self._prune()
        documents.answers = dict(zip(("event", "new", "similarity"), zip(*answers)))

    def live_events(self) -> Iterator[base.LiveEvent]:
        centroids = self.centroids.by_event(len(self.vocabulary), len(self.events))
        heaviest = Terms.named(centroids, self.vocabulary.terms).top(base.LISTED_TERMS).dicts()
        for number, size, times, terms in zip(self.events.ids, self.events.sizes, self.events.times, heaviest):
            words = sorted(terms, key=terms.__getitem__, reverse=True)
            yield base.LiveEvent(int(number), int(size), float(np.fmax.reduce(times)), words)

    def _vectors(self, weights: Terms, learn: bool) -> Sparse:
        terms = weights.keep(weights.data != 0).compact().unit()
        if learn:
            return quantised(self.vocabulary.admit(terms))
        # Unknown terms count towards a story's length, so they get a column that no event has.
        numbers = self.vocabulary.find(terms.vocabulary)
        numbers[numbers < 0] = len(self.vocabulary)
        return quantised(terms.renumbered(numbers, len(self.vocabulary) + 1))

    def _assign(self, vectors: Sparse, times: list[float], learn: bool) -> list[Answer]:
        """A centroid is a sum, so after two products the sequential part only adds numbers."""
        count = len(self.events)
        events = self.events.with_room(len(vectors))
        stories = vectors.csr()
        by_feature = stories.T.tocsr()
        dots, mutual = self.centroids.dots(stories, len(events)), (stories @ by_feature).toarray()
        threshold = THRESHOLD if self.threshold is None else self.threshold
        owners = np.full(len(vectors), -1)
        answers: list[Answer] = []
        for row, time in enumerate(times):
            if learn:
                self.seen += 1
            if not vectors.sizes[row]:
                answers.append((None, False, None))
                continue
            cosines = dots[row] * events.factors
            if self.reach:
                cosines[base.past(self.reach, events.last_seen, events.times, self.seen, time)] = 0
            best = int(cosines[:count].argmax()) if count else -1
            similarity = round(min(float(cosines[best]), 1.0), DECIMALS) if count else 0.0
            new = best < 0 or similarity < threshold
            if learn:
                if new:
                    best, count, self.opened = count, count + 1, self.opened + 1
                    events.ids[best] = self.opened
                self._join(events, best, (2 * dots[row, best] + mutual[row, row]) / UNIT**2, time)
                dots[row + 1 :, best] += mutual[row, row + 1 :]
                owners[row] = best
            answers.append((int(events.ids[best]) if learn or not new else None, new, similarity))
        if learn:
            self.events = events.take(slice(count))
            self.centroids.add(by_feature, owners, count)
        return answers

    def _join(self, events: EventTable, event: int, growth: float, time: float) -> None:
        size, square = int(events.sizes[event]) + 1, max(float(events.squares[event] + growth), 0.0)
        events.sizes[event], events.squares[event], events.last_seen[event] = size, square, self.seen
        events.factors[event] = 1 / math.sqrt(max(square, 1e-12)) / UNIT**2
        if not math.isnan(time):
            events.times[event, size % base.TIMES_KEPT] = time

    def _prune(self) -> None:
        """Retire old events, and forget the terms that none holds any more."""
        live = np.sort(self.survivors(self.events.last_seen, self.events.times))
        centroids = self.centroids.by_event(len(self.vocabulary), len(self.events)).take(live)
        self.events = self.events.take(live)
        self.vocabulary, numbers = self.vocabulary.only(np.bincount(centroids.indices, minlength=centroids.width) > 0)
        self.centroids = Centroids.of(centroids.renumbered(numbers, len(self.vocabulary)))
