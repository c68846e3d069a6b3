"""The input that a state took since its last checkpoint, so that recovery does not depend on the source."""

import os
import shutil
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from rtk.errors import DataError
from rtk.io.files import beside, write_all, writing
from rtk.io.log import LogEnd
from rtk.io.marks import Stretch

MAGIC = b"rtk journal\n"
_HEADER = struct.Struct("<?QI")  # whether the entry is logged, its size, and its CRC-32


class Entry(msgspec.Struct):
    """One batch."""

    before: Stretch
    """What the state had taken until then."""
    lines: list[bytes]
    output_checksum: int
    start: LogEnd
    end: LogEnd
    logged: bool = False
    """Whether its output is known to be in the log."""


def journal_of(state: Path) -> Path:
    return beside(state, "journal")


class Journal:
    def __init__(self, state: Path) -> None:
        self.state, self.path = state, journal_of(state)
        self._size = self._last_entry = 0

    def entries_after(self, taken: Stretch) -> list[Entry]:
        """There are none if the journal belongs to another checkpoint, and it is then written over."""
        by_place = {entry.before.records: entry for entry in self._entries()}  # A second attempt replaces the first.
        if taken.records not in by_place or by_place[taken.records].before != taken:
            self._size = 0
            return []
        return [entry for place, entry in by_place.items() if place >= taken.records]

    def _entries(self) -> Iterator[Entry]:
        """Up to the first that a crash cut short."""
        data = self.path.read_bytes() if self.path.exists() else b""
        if not MAGIC.startswith(data[: len(MAGIC)].rstrip(b"\0")):
            raise DataError(f"{self.path}: not an rtk journal, so it was not overwritten")
        start = len(MAGIC)
        while start + _HEADER.size < len(data):
            logged, size, checksum = _HEADER.unpack_from(data, start)
            body = data[start + _HEADER.size : start + _HEADER.size + size]
            if not body or zlib.crc32(body) != checksum:
                return
            try:
                entry = msgspec.msgpack.decode(body, type=Entry)
            except msgspec.MsgspecError:
                raise DataError(f"{self.path}: damaged journal") from None
            entry.logged = logged
            self._size = start = start + _HEADER.size + size
            yield entry

    def add(self, entry: Entry) -> None:
        body = msgspec.msgpack.encode(entry)
        magic = b"" if self._size else MAGIC
        with writing(self.path), self.path.open("ab", buffering=0) as file:
            if magic and self.state.exists():  # It holds records, so it is as private as the state.
                shutil.copymode(self.state, self.path)
            file.truncate(self._size)
            write_all(file.fileno(), magic + _HEADER.pack(entry.logged, len(body), zlib.crc32(body)) + body)
        self._last_entry = self._size + len(magic)
        self._size = self._last_entry + _HEADER.size + len(body)

    def mark_logged(self, logged: bool) -> None:
        """The last entry. One byte is changed in place, which needs no room on a full disk."""
        with writing(self.path), self.path.open("r+b") as file:
            os.pwrite(file.fileno(), bytes([logged]), self._last_entry)

    def clear(self) -> None:
        self.path.unlink(missing_ok=True)
        self._size = 0
