"""Which earlier document, if any, each new one is a copy of."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

from rtk.copies.comparison import is_copy
from rtk.copies.sketches import BETWEEN_CLAUSES, Sketch

Name = TypeVar("Name")

MOST_HOLDERS = 8
"""Of one key. A phrase that more documents have is boilerplate, and only its latest holders are kept."""
MOST_COMPARISONS = 4

Known = tuple[Name, Sketch]
"""A document, after the name of its first copy, which is its own if there was none."""


class CopyIndex(Generic[Name]):
    """Documents by their keys. It answers as if the forgotten ones had never been there."""

    def __init__(self, matches: Callable[[Sketch, Sketch], bool] = is_copy) -> None:
        self.known: deque[Known[Name]] = deque()
        self.characters = 0
        self._matches = matches
        self._first_by_wording: dict[tuple[str, str, str], Name] = {}
        self._holders: dict[int | str, tuple[Known[Name], ...]] = {}

    def find(self, sketch: Sketch) -> Name | None:
        """The name of its first copy."""
        if (first := self._first_by_wording.get(sketch.wording)) is not None:
            return first
        keys = _keys(sketch)
        if self._holders.keys().isdisjoint(keys):  # as most are
            return None
        for first, earlier in _likeliest(filter(None, map(self._holders.get, keys))):
            if self._matches(sketch, earlier):
                return first
        return None

    def remember(self, sketch: Sketch, first: Name) -> None:
        wording = sketch.wording
        if not sketch.body or wording in self._first_by_wording:
            return
        self._first_by_wording[wording] = first
        known = first, sketch
        self.known.append(known)
        self.characters += len(sketch.title) + len(sketch.body)
        alone, holders = (known,), self._holders
        for key in _keys(sketch):
            holders[key] = (holders[key] + alone)[-MOST_HOLDERS:] if key in holders else alone

    def forget_oldest(self) -> None:
        oldest = self.known.popleft()
        _, sketch = oldest
        del self._first_by_wording[sketch.wording]
        self.characters -= len(sketch.title) + len(sketch.body)
        for key in _keys(sketch):
            holders = self._holders[key]
            if len(holders) == 1:
                del self._holders[key]
            elif holders[0] is oldest:
                self._holders[key] = holders[1:]


class CopyFinder:
    """It numbers documents from 0 and never looks ahead, so it makes no difference how a stream is cut into batches."""

    def __init__(self, matches: Callable[[Sketch, Sketch], bool] = is_copy) -> None:
        self._index: CopyIndex[int] = CopyIndex(matches)
        self._seen = 0

    def add(self, sketches: Iterable[Sketch]) -> list[int]:
        """For each document the number of its first copy, which is its own if there was none."""
        firsts = []
        for sketch in sketches:
            first = self._index.find(sketch)
            firsts.append(self._seen if first is None else first)
            self._index.remember(sketch, firsts[-1])
            self._seen += 1
        return firsts


def _keys(sketch: Sketch) -> Sequence[int | str]:
    """A text too short for a phrase is its own key."""
    return sketch.keys or [sketch.body.replace(BETWEEN_CLAUSES, "")]


def _likeliest(holders_by_key: Iterable[tuple[Known[Name], ...]]) -> list[Known[Name]]:
    """The documents that share most keys, a rare key counting more."""
    votes: dict[int, float] = {}
    documents = {}
    for holders in holders_by_key:
        for known in holders:
            votes[id(known)] = votes.get(id(known), 0) + 1 / len(holders)
            documents[id(known)] = known
    return [documents[one] for one in sorted(votes, key=votes.__getitem__, reverse=True)[:MOST_COMPARISONS]]
