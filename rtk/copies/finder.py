"""Which earlier document, if any, each new one is a copy of."""

from collections.abc import Callable, Iterable

from rtk.copies.comparison import is_copy
from rtk.copies.sketches import BETWEEN_CLAUSES, Sketch

MOST_HOLDERS = 8
"""Of one key. A phrase that more documents have is boilerplate, and only its latest holders are kept."""
MOST_COMPARISONS = 4


class CopyFinder:
    """It numbers documents from 0 and never looks ahead, so it makes no difference how a stream is cut into batches."""

    def __init__(self, matches: Callable[[Sketch, Sketch], bool] = is_copy) -> None:
        self._matches = matches
        self._seen = 0
        self._exact: dict[tuple[str, str, str], int] = {}
        self._holders: dict[int | str, tuple[tuple[int, int, Sketch], ...]] = {}

    def add(self, sketches: Iterable[Sketch]) -> list[int]:
        """For each document the number of its first copy, which is its own if there was none."""
        return list(map(self._add, sketches))

    def _add(self, sketch: Sketch) -> int:
        number = self._seen
        self._seen += 1
        if not sketch.body:
            return number
        if (first := self._exact.get((sketch.title, sketch.body, sketch.date))) is not None:
            return first
        # A text too short for a phrase is its own key.
        keys: list[int | str] = [*sketch.keys] or [sketch.body.replace(BETWEEN_CLAUSES, "")]
        first = next((first for _, first, earlier in self._candidates(keys) if self._matches(sketch, earlier)), number)
        self._exact[sketch.title, sketch.body, sketch.date] = first
        entry = ((number, first, sketch),)
        for key in keys:
            self._holders[key] = self._holders.get(key, ())[1 - MOST_HOLDERS :] + entry
        return first

    def _candidates(self, keys: list[int | str]) -> list[tuple[int, int, Sketch]]:
        """The documents that share most keys, a rare key counting more."""
        votes: dict[int, float] = {}
        entries = {}
        for holders in filter(None, map(self._holders.get, keys)):
            for entry in holders:
                votes[entry[0]] = votes.get(entry[0], 0) + 1 / len(holders)
                entries[entry[0]] = entry
        return [entries[number] for number in sorted(votes, key=votes.__getitem__, reverse=True)[:MOST_COMPARISONS]]
