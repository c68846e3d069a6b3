"""What an import skips, leaves out or cannot read: one line for each kind, however often it occurs."""

from collections import Counter
from collections.abc import Iterator

from rtk.errors import printable


class Notices:
    def __init__(self) -> None:
        self.file = ""
        """The one being read."""
        self._first: dict[str, str] = {}
        self._counts: Counter[str] = Counter()

    def add(self, what: str, place: str = "", example: str = "") -> None:
        self._counts[what] += 1
        if what not in self._first:
            parts = (self.file, place, what, example and repr(example[:40]))
            self._first[what] = ": ".join(filter(None, parts))

    def lines(self) -> Iterator[str]:
        for what, line in self._first.items():
            more = self._counts[what] - 1
            yield printable(f"{line} (and {more} more)" if more else line)
