"""`--reply`: exactly one line out for each line in, so that a program can ask and then wait for the answer."""

from collections import deque
from collections.abc import Callable, Iterator

from rtk.errors import UsageError
from rtk.io.lines import Chunk
from rtk.io.records import BAD_LINE_FIELD, Table, encode


class Replies:
    """Puts the replies to bad lines in their places among a command's results."""

    def __init__(self, write: Callable[[bytes], None]) -> None:
        """`write` is for replies that no result comes before: the command has then nothing to give."""
        self._write = write
        self._owed: deque[bytes | None] = deque()
        """For each line that is not answered yet, its reply, or None if that is to be a result."""

    def expect(self, chunk: Chunk, table: Table) -> None:
        """Call it before the chunk's results are given."""
        causes = dict(table.faults) | dict.fromkeys(table.blanks, "a blank line")
        for place, line in enumerate(chunk.lines[: table.failure_place] if table.failure else chunk.lines):
            if place not in causes:
                self._owed.append(None)
            elif line.endswith(b"\n"):  # An overlong line comes in pieces.
                reply = {BAD_LINE_FIELD: chunk.number + place, "file": chunk.name, "cause": causes[place]}
                self._owed.append(encode([reply]))
        if ready := self._take_ready():
            self._write(ready)

    def among(self, results: Iterator[bytes]) -> Iterator[bytes]:
        for data in results:
            lines = []
            for result in data.split(b"\n")[:-1]:
                self._owed.popleft()
                lines += [result, b"\n", self._take_ready()]
            yield b"".join(lines)

    def require_all_given(self) -> None:
        """Before more is read. The caller would wait for ever for a result that is held back."""
        if self._owed:
            raise UsageError("--reply does not go with options that read ahead: learn with --save, and then use --load")

    def _take_ready(self) -> bytes:
        ready = []
        while self._owed and (reply := self._owed[0]) is not None:
            ready.append(reply)
            self._owed.popleft()
        return b"".join(ready)


def ended_by_newlines(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """A carriage return ends a line of an old file. To a program that counts the lines it sends, it ends none."""
    stray_returns = 0
    for chunk in chunks:
        if chunk.starts_source:
            stray_returns = 0
        lines = chunk.lines
        if not chunk.overlong:
            lines = [line + b"\n" for line in b"".join(lines).split(b"\n")[:-1]]
        yield chunk._replace(number=chunk.number - stray_returns, lines=lines)
        stray_returns += len(chunk.lines) - len(lines)
