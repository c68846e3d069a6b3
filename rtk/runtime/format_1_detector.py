"""The detector of format 1, whose centroids had a column for each Chinese character and then for each word."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rtk.core.arrays import Array, expect, no_integers
from rtk.core.documents import Documents
from rtk.core.sparse import Sparse
from rtk.core.terms import Terms
from rtk.events.base import Detection
from rtk.events.centroids import Centroids
from rtk.events.published import PublishedDetector

CHARACTERS = 0x5200


@dataclass
class Format1Detector(PublishedDetector):
    def validate(self) -> None:
        Detection.validate(self)
        self.centroids.check(CHARACTERS + len(self.vocabulary), len(self.events))
        expect(self.events.sizes, "i", len(self.events), low=1)

    def upgraded(self) -> Detection:
        centroids = self.centroids.by_event(CHARACTERS + len(self.vocabulary), len(self.events))
        words = centroids.renumbered(np.arange(centroids.width) - CHARACTERS, len(self.vocabulary))
        if self.paper:
            return PublishedDetector(
                **self._progress(), vocabulary=self.vocabulary, events=self.events, centroids=Centroids.of(words)
            )
        return self._as_default(words)

    def _progress(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("horizon", "threshold", "seen", "opened", "clock")}

    def _as_default(self, words: Sparse) -> Detection:
        """Each centroid is read as one story, its heaviest word first, and then given its event's number and size."""
        from rtk.events.detector import Detector
        from rtk.events.retrospect import Keeper

        rows = np.argsort(self.events.last_seen)
        words, old = words.take(rows), self.events.take(rows)
        order = np.lexsort((-words.data, words.rows))
        stories = Terms(words.indptr, words.indices[order], words.data[order], words.width, self.vocabulary.terms)
        reader = Keeper(threshold=np.inf)
        reader.stream(Documents([None] * len(rows), times=[np.nan] * len(rows), weights=stories))
        memory = reader.snapshot().memory
        old = old.take(np.flatnonzero(stories.row_sums(stories.data != 0)))

        events, entries = memory.events, memory.entries
        events["number"], events["stories"], events["last_seen"] = old.ids, old.sizes, old.last_seen
        events["first_seen"] = old.last_seen - old.sizes + 1
        events["times"], events["first_time"] = -np.sort(-old.times), np.fmin.reduce(old.times, axis=1)
        by_event = Sparse(np.append(events["start"], len(entries)), entries["feature"], entries["weight"])
        holders = _holders(by_event, old.sizes)
        entries["holders"] = holders
        entries["lead"] *= holders
        entries["opening"] *= np.sqrt(holders)
        entries["weight"] *= by_event.spread(np.sqrt(old.squares))
        held = np.bincount(entries["feature"], holders, memory.feature_numbers.max(initial=0) + 1)
        memory.features["stories"] = np.maximum(held[memory.feature_numbers], memory.features["events"])
        memory.stream["joining"] = 1 - self.opened / max(self.seen, 1)
        memory = replace(memory, passages=memory.passages[:0], passage_slots=no_integers())
        return Detector(**self._progress(), vocabulary=reader.vocabulary, memory=memory)


def _holders(by_event: Sparse, sizes: Array) -> Array:
    """Format 1 did not count them. A feature half as heavy as the heaviest is taken to be in every story."""
    heaviest = np.zeros(len(by_event))
    np.maximum.at(heaviest, by_event.rows, by_event.data)
    share = np.minimum(2 * by_event.data / by_event.spread(heaviest), 1)
    holders: Array = np.maximum(np.rint(share * by_event.spread(sizes)), 1)
    return holders
