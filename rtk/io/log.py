"""The file of `--output`. It only grows, by whole lines, and may be rotated at any time."""

import glob
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rtk.errors import DataError
from rtk.io.files import sync_folder, write_all, writing
from rtk.io.lines import LONGEST_LINE
from rtk.io.records import parse_record

_TAIL_BYTES = 256


class LogEnd(NamedTuple):
    """A place in a log, with the bytes before it, by which that log is told from another."""

    size: int = 0
    tail: bytes = b""

    def after(self, data: bytes) -> "LogEnd":
        return LogEnd(self.size + len(data), (self.tail + data[-_TAIL_BYTES:])[-_TAIL_BYTES:])

    def is_in(self, descriptor: int) -> bool:
        return os.pread(descriptor, len(self.tail), self.size - len(self.tail)) == self.tail


class Log:
    """What the file already holds past `end` is not written again, but must be what would have been written."""

    def __init__(self, path: Path, end: LogEnd | None, notify: Callable[[str], None]) -> None:
        """`end` is where the state left off, or None if it has had no log."""
        self.path = path
        with writing(path):
            self._open()
            if end and end.is_in(self._descriptor):
                self.end, self._surplus = end, self._size() - end.size
                return
            self._go_to_end()
        if end:
            notify(f"{path} was rotated or edited since the state last wrote it: going on at its end")

    def _open(self) -> None:
        self._file = self.path.open("a+b", buffering=0)
        self._descriptor = self._file.fileno()
        os.fsync(self._descriptor)  # A run that was killed may not have got that far.
        sync_folder(self.path)

    def close(self) -> None:
        self._file.close()

    def _size(self) -> int:
        return os.fstat(self._descriptor).st_size

    def _last(self, count: int) -> bytes:
        return os.pread(self._descriptor, count, max(self._size() - count, 0))

    def _go_to_end(self) -> None:
        if self._last(1) not in (b"", b"\n"):
            try:
                parse_record(self._last(LONGEST_LINE).rpartition(b"\n")[2])
            except ValueError:
                raise DataError(
                    f"{self.path}: its last line is cut short: remove that, or move the file away"
                ) from None
            write_all(self._descriptor, b"\n")
        tail = self._last(_TAIL_BYTES)
        self.end, self._surplus = LogEnd(max(self._size(), len(tail)), tail), 0

    def place_for(self, data: bytes) -> LogEnd:
        """Where `append` will put the data."""
        with writing(self.path):
            if self._surplus:
                if not data.startswith(os.pread(self._descriptor, len(data), self.end.size)):
                    raise DataError(
                        f"{self.path}: from byte {self.end.size + 1} on it holds lines that this state and input do "
                        "not give: restore the state that wrote them, or move the file away"
                    )
                return self.end
            if not (self.path.exists() and os.path.samestat(self.path.stat(), os.fstat(self._descriptor))):
                self.close()
                self._open()
            self._go_to_end()
        return self.end

    def append(self, data: bytes, note: Callable[[bool], None] = lambda written: None) -> None:
        """All of it is on the disk afterwards, or else none. Call `place_for` first.

        `note` hears as soon as readers can see the data, which is well before it is synced, and if it is taken back.
        """
        present = min(self._surplus, len(data))
        with writing(self.path):
            _append_whole(self._descriptor, data[present:], note)
        self.end, self._surplus = self.end.after(data), self._surplus - present

    def has_already(self, data: bytes, place: LogEnd) -> bool:
        """Whether a run that was killed got the data into a log that was then edited or rotated.

        If it got only a part into a rotated one, the rest is added there.
        """
        if self._surplus or not data:
            return False
        with writing(self.path):
            if self.end != place and self._last(len(data)) == data:
                return True
            for rotated in self.path.parent.glob(f"{glob.escape(self.path.stem)}*"):
                if present := _start_of(data, rotated, place):
                    with rotated.open("ab", buffering=0) as file:
                        _append_whole(file.fileno(), data[len(present) :])
                    return True
        return False


def _start_of(data: bytes, path: Path, place: LogEnd) -> bytes:
    """As much of the data as the file ends with, if it has that at this place."""
    with suppress(OSError):
        if path.is_file() and place.size < path.stat().st_size <= place.size + len(data):
            with path.open("rb") as file:
                present = os.pread(file.fileno(), len(data), place.size)
                if place.is_in(file.fileno()) and data.startswith(present):
                    return present
    return b""


def _append_whole(descriptor: int, data: bytes, note: Callable[[bool], None] = lambda written: None) -> None:
    size = os.fstat(descriptor).st_size
    try:
        write_all(descriptor, data)
        note(True)
        os.fsync(descriptor)
    except OSError:
        note(False)
        if os.fstat(descriptor).st_size > size:
            os.ftruncate(descriptor, size)
        raise
