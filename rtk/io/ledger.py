"""Which lines a state has taken in, so that `--resume` skips exactly those."""

import codecs
import hashlib
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from rtk.errors import DataError
from rtk.io.lines import Chunk

REMEMBERED_SOURCES = 1000


def _content(line: bytes) -> bytes:
    return line.removeprefix(codecs.BOM_UTF8).strip()


def _digest(content: bytes) -> bytes:
    return hashlib.sha1(content).digest()[:10]


@dataclass
class Stretch:
    """The start of one source, as far as it was read."""

    records: int = 0
    checksum: int = 0
    first: bytes = b""
    second: bytes = b""
    last: bytes = b""

    def extend(self, lines: Iterable[bytes]) -> None:
        content = b""
        for content in filter(None, map(_content, lines)):
            self.records += 1
            self.checksum = zlib.crc32(content, self.checksum)
            if self.records == 1:
                self.first = _digest(content)
            elif self.records == 2:
                self.second = _digest(content)
        self.last = _digest(content) if content else self.last


@dataclass
class Ledger:
    stretches: list[Stretch] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._read_ahead: deque[tuple[Stretch, Chunk]] = deque()

    def follow(self, chunks: Iterable[Chunk], resume: bool, notify: Callable[[str], None]) -> Iterator[Chunk]:
        """The chunks, less what `resume` skips. Each must be answered by one `commit`, in order."""
        unclaimed = sorted(self.stretches, key=lambda stretch: stretch.records) if resume else []
        reading = _Reading("", [], notify)
        for chunk in chunks:
            if chunk.number == 1 and chunk.lines and not chunk.overlong:
                reading.finish()
                reading = _Reading(chunk.name, unclaimed, notify)
            chunk = reading.unseen(chunk) if not chunk.overlong else chunk
            self._read_ahead.append((reading.stretch, chunk))
            yield chunk
        reading.finish()

    def commit(self, lines: int) -> None:
        """The first lines of the oldest open chunk are now part of the state."""
        stretch, chunk = self._read_ahead.popleft()
        unlisted = not stretch.records
        stretch.extend([] if chunk.overlong else chunk.lines[:lines])
        if unlisted and stretch.records:
            self.stretches = [*self.stretches[1 - REMEMBERED_SOURCES :], stretch]


class _Reading:
    """One source, which may begin with stretches that were read before."""

    def __init__(self, name: str, unclaimed: list[Stretch], notify: Callable[[str], None]) -> None:
        self.name, self.unclaimed, self.notify = name, unclaimed, notify
        self.stretch = Stretch()
        self._again: Stretch | None = None
        self._skipping = bool(unclaimed)
        self._landmarks: set[bytes] = set()

    def unseen(self, chunk: Chunk) -> Chunk:
        skipped = 0
        while self._skipping and skipped < len(chunk.lines) and self._is_seen(chunk.lines[skipped]):
            skipped += 1
        chunk = chunk._replace(number=chunk.number + skipped, lines=chunk.lines[skipped:])
        for number, line in enumerate(chunk.lines if self._landmarks else [], chunk.number):
            if _digest(_content(line)) in self._landmarks:
                raise self._mismatch(f"line {number}: the state has seen this record, but not those before it")
        return chunk

    def _is_seen(self, line: bytes) -> bool:
        if not _content(line):
            return True
        if self._again is None:
            first = _digest(_content(line))
            known = next((stretch for stretch in reversed(self.unclaimed) if stretch.first == first), None)
            if known is None:
                self._skipping = False
                if not self.stretch.records:
                    self.notify(f"{self.name} is a new source to this state, so nothing is skipped")
                    self._landmarks = {mark for old in self.unclaimed for mark in (old.second, old.last)}
                return False
            self.unclaimed.remove(known)
            self.stretch, self._again = known, Stretch()
        self._again.extend([line])
        if self._again.records == self.stretch.records:
            if self._again != self.stretch:
                raise self._mismatch(f"its first {self.stretch.records} records differ from those that the state saw")
            self._again = None
        return True

    def finish(self) -> None:
        if self._again:
            raise self._mismatch(f"it ends before the {self.stretch.records} records that the state saw")

    def _mismatch(self, cause: str) -> DataError:
        return DataError(f"{self.name}: {cause}; to add it as new input, leave out --resume")
