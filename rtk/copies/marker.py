"""The stages behind `dedup`, which marks the copies in a stream, and remembers only so much of it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import starmap
from typing import Self

from rtk.copies.finder import CopyIndex
from rtk.copies.sketches import Sketch, plain_sketches
from rtk.core.arrays import require
from rtk.core.documents import Documents
from rtk.core.stage import Stage

HORIZON = 100_000
CHARACTERS_A_TEXT = 500
"""On average, over the horizon. Of longer texts, fewer are remembered."""
LEAST_CHARACTERS = 5_000_000


class Sketcher(Stage):
    """It comes before the marker, as a stage of its own so that workers can run it."""

    command = "dedup"
    learns = False

    def reads(self) -> set[str]:
        return {"text"}

    def apply(self, documents: Documents) -> None:
        documents.answers["sketches"] = plain_sketches(documents.titles, documents.texts)


def _sketches(documents: Documents) -> Iterator[Sketch]:
    return starmap(Sketch, documents.answers["sketches"])


@dataclass
class CopyMarker(Stage):
    command = "dedup"
    settings = ("horizon",)
    unmergeable = "which copy is the first depends on the order of all the records"

    horizon: int = HORIZON
    seen: int = 0
    texts: list[tuple[bytes, Sketch]] = field(default_factory=list)
    """Each with the id of its first copy, as it was written. It is only for saving: see `snapshot`."""

    def reads(self) -> set[str]:
        return set()

    def validate(self) -> None:
        require(self.horizon > 0 and 0 <= self.seen < 2**53, "counts")
        require(all(len(set(text.keys)) == len(text.keys) for _, text in self.texts), "keys")

    def has_learnt(self) -> bool:
        return self.seen > 0

    def apply(self, documents: Documents) -> None:
        documents.answers = {"duplicate_of": list(map(self._index.find, _sketches(documents)))}

    def stream(self, documents: Documents) -> None:
        index, firsts = self._index, []
        self.texts = []  # The index has them now, and what it forgets must not stay in memory.
        most_characters = max(self.horizon * CHARACTERS_A_TEXT, LEAST_CHARACTERS)
        for name, text in zip(documents.answers["names"], _sketches(documents)):
            self.seen += 1
            first = index.find(text)
            firsts.append(first)
            index.remember(text, first or name or b"%d" % self.seen)
            while len(index.known) > self.horizon or index.characters > most_characters:
                index.forget_oldest()
        documents.answers = {"duplicate_of": firsts}

    def snapshot(self) -> Self:
        return replace(self, texts=list(self._index.known))

    def learnt_counts(self) -> dict[str, object]:
        return {"records": self.seen, "remembered": len(self.texts)}

    @cached_property
    def _index(self) -> CopyIndex[bytes]:
        index: CopyIndex[bytes] = CopyIndex()
        for first, text in self.texts:
            index.remember(text, first)
        return index
