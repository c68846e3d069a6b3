"""Which lines a state has taken in, so that `--resume` skips exactly those."""

import codecs
import hashlib
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from rtk.errors import DataError
from rtk.io.lines import Chunk

RECENT_RECORDS = 100_000
_MARK_BYTES = 8


def _contents(lines: Iterable[bytes]) -> list[bytes]:
    return [content for line in lines if (content := line.removeprefix(codecs.BOM_UTF8).strip())]


def _mark(content: bytes) -> bytes:
    return hashlib.sha1(content).digest()[:_MARK_BYTES]


@dataclass
class Stretch:
    """The start of one source, as far as it was read."""

    records: int = 0
    checksum: int = 0
    first: bytes = b""

    def extend(self, marks: bytes) -> None:
        self.records += len(marks) // _MARK_BYTES
        self.checksum = zlib.crc32(marks, self.checksum)
        self.first = self.first or marks[:_MARK_BYTES]


@dataclass
class Ledger:
    stretches: list[Stretch] = field(default_factory=list)
    recent: bytearray = field(default_factory=bytearray)
    """The marks of the latest records, to notice a source that starts in the middle of what was seen."""

    def __post_init__(self) -> None:
        self._read_ahead: deque[tuple[Stretch, Chunk]] = deque()

    def follow(self, chunks: Iterable[Chunk], resume: bool, notify: Callable[[str], None]) -> Iterator[Chunk]:
        """The chunks, less what `resume` skips. Each must be answered by one `commit`, in order."""
        unclaimed: dict[bytes, list[Stretch]] = {}
        for stretch in sorted(self.stretches, key=lambda stretch: stretch.records) if resume else []:
            unclaimed.setdefault(stretch.first, []).append(stretch)
        recent = bytes(self.recent) if resume else b""
        reading = _Reading("", {}, b"", notify)
        for chunk in chunks:
            if chunk.number == 1 and chunk.lines:
                reading.finish()
                reading = _Reading(chunk.name, unclaimed, recent, notify)
            for unseen in [chunk] if chunk.overlong else reading.unseen(chunk):
                self._read_ahead.append((reading.stretch, unseen))
                yield unseen
        reading.finish()

    def commit(self, lines: int) -> None:
        """The first lines of the oldest open chunk are now part of the state."""
        stretch, chunk = self._read_ahead.popleft()
        marks = b"" if chunk.overlong else b"".join(map(_mark, _contents(chunk.lines[:lines])))
        if marks and not stretch.records:
            self.stretches.append(stretch)
        stretch.extend(marks)
        self.recent += marks
        del self.recent[: -RECENT_RECORDS * _MARK_BYTES]


class _Reading:
    """One source, which may begin with stretches that were read before."""

    def __init__(
        self, name: str, unclaimed: dict[bytes, list[Stretch]], recent: bytes, notify: Callable[[str], None]
    ) -> None:
        self.name, self.unclaimed, self.recent, self.notify = name, unclaimed, recent, notify
        self.stretch = Stretch()
        self._again: Stretch | None = None
        self._skipping = bool(recent)
        self._suspect = 0
        """How many more records to look for among the recent ones."""

    def unseen(self, chunk: Chunk) -> Iterator[Chunk]:
        start = 0
        while self._skipping and start < len(chunk.lines) and self._is_seen(chunk.lines[start]):
            start += 1
        stop = start if self.unclaimed or self._suspect else len(chunk.lines)
        while stop < len(chunk.lines) and not self._is_misplaced(chunk.lines[stop]):
            stop += 1
        yield chunk._replace(number=chunk.number + start, lines=chunk.lines[start:stop])
        if stop < len(chunk.lines):
            raise self._mismatch(f"line {chunk.number + stop}: the state has seen this record, but not in this place")

    def _is_seen(self, line: bytes) -> bool:
        for mark in map(_mark, _contents([line])):
            if self._again is None:
                if mark not in self.unclaimed:
                    self._skipping, self._suspect = False, 0 if self.stretch.records else 2
                    if self._suspect and mark not in self.recent:
                        self.notify(f"{self.name} is a new source to this state, so nothing is skipped")
                    return False
                self.stretch, self._again = self.unclaimed[mark].pop(), Stretch()
                if not self.unclaimed[mark]:
                    del self.unclaimed[mark]
            self._again.extend(mark)
            if self._again.records == self.stretch.records:
                if self._again != self.stretch:
                    raise self._mismatch(f"the first {self.stretch.records} records differ from what the state saw")
                self._again = None
        return True

    def _is_misplaced(self, line: bytes) -> bool:
        for mark in map(_mark, _contents([line])):
            if mark in self.unclaimed or (self._suspect and mark in self.recent):
                return True
            self._suspect = max(self._suspect - 1, 0)
        return False

    def finish(self) -> None:
        if self._again:
            raise self._mismatch(f"it ends before the {self.stretch.records} records that the state saw")

    def _mismatch(self, cause: str) -> DataError:
        return DataError(f"{self.name}: {cause}; give each source whole and unchanged, or only new records")
