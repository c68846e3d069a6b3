"""What a state has taken in, and how far its log has got."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rtk.io.lines import Chunk
from rtk.io.log import LogEnd
from rtk.io.marks import MARK_BYTES, Stretch, mark_of
from rtk.io.recognition import Recogniser

RECENT_RECORDS = 1_000_000
SAMPLED_ONE_IN = 16
OLDER_SAMPLES = 500_000
MOST_SOURCES = 10_000


class _OpenChunk(NamedTuple):
    source: Stretch
    chunk: Chunk
    """As it was passed on."""
    marks: list[bytes]
    """One for each of its lines, skipped or not."""
    passed_over: bytes = b""
    """The marks of the skipped lines that were cut from its start."""


@dataclass
class Ledger:
    stretches: list[Stretch] = field(default_factory=list)
    """Each source from its start, which can be checked however long ago that was."""
    recent: bytearray = field(default_factory=bytearray)
    """The marks of the latest records, in order."""
    older: bytearray = field(default_factory=bytearray)
    """A sample of the marks before those, to notice a source that starts among them."""
    taken: Stretch = field(default_factory=Stretch)
    """All records, which tells one checkpoint from another."""
    verbatim: bool = False
    """Whether its marks are of the very bytes of each line, as in format 1."""
    log_end: LogEnd | None = None

    def __post_init__(self) -> None:
        self._open: deque[_OpenChunk] = deque()

    def validate(self) -> None:
        if len(self.recent) % MARK_BYTES or len(self.older) % MARK_BYTES:
            raise ValueError("marks")
        if self.log_end and not len(self.log_end.tail) <= self.log_end.size < 2**62:
            raise ValueError("the end of the log")

    def follow(self, chunks: Iterable[Chunk], recogniser: Recogniser | None) -> Iterator[Chunk]:
        """The chunks, less the lines that are recognised. Each must be answered by one `commit`, in order."""
        self._keep_longest_stretches()
        source = Stretch()
        for chunk in chunks:
            marks = [b"" if chunk.overlong else mark_of(line, self.verbatim) for line in chunk.lines]
            if chunk.starts_source:
                source = Stretch()
            skipped = recogniser.seen(chunk, marks) if recogniser else []
            start = skipped.index(False) if False in skipped else len(skipped)
            if any(skipped):  # A blank line in place of a skipped one keeps the numbers of those after it.
                lines = [b"\n" if skip else line for skip, line in zip(skipped[start:], chunk.lines[start:])]
                chunk = chunk._replace(number=chunk.number + start, lines=lines)
            self._open.append(_OpenChunk(source, chunk, marks[start:], b"".join(marks[:start])))
            yield chunk
        if recogniser:
            recogniser.end_input()

    def commit(self, count: int) -> list[bytes]:
        """The first lines of the oldest open chunk are now part of the state. Gives those that were new to it."""
        source, chunk, marks, passed_over = self._open.popleft()
        read = passed_over + b"".join(marks[:count])
        if read and not source.records and not chunk.replayed:
            self.stretches.append(source)
        source.extend(read)
        new = [(mark, line) for mark, line in zip(marks[:count], chunk.lines) if mark and line != b"\n"]
        self._remember(b"".join(mark for mark, _ in new))
        return [line for _, line in new]

    def _remember(self, marks: bytes) -> None:
        self.taken.extend(marks)
        self.recent += marks
        excess = max(len(self.recent) - RECENT_RECORDS * MARK_BYTES, 0)
        for start in range(0, excess, MARK_BYTES):
            if self.recent[start] % SAMPLED_ONE_IN == 0:
                self.older += self.recent[start : start + MARK_BYTES]
        del self.recent[:excess]
        del self.older[: -OLDER_SAMPLES * MARK_BYTES]

    def _keep_longest_stretches(self) -> None:
        """Each run that reads a source again adds a stretch for it."""
        longest: dict[bytes, Stretch] = {}
        for stretch in self.stretches:
            earlier = longest.pop(stretch.first, stretch)
            longest[stretch.first] = stretch if stretch.records >= earlier.records else earlier
        self.stretches = list(longest.values())[-MOST_SOURCES:]
