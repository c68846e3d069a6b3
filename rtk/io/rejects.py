"""The file of `--rejects`. Each run starts it afresh, but only rtk's own earlier rejects are ever thrown away.

Bad lines can look like any data. So a hidden note beside the file says how rtk left it.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from rtk.errors import counted
from rtk.io.files import write_all, writing


class Rejects:
    def __init__(self, path: Path, append: bool, notify: Callable[[str], None]) -> None:
        self._path, self._append, self._notify = path, append, notify
        self._target = path.resolve()
        self._note = self._target.with_name(f".{self._target.name}.rtk-rejects")
        self._is_foreign = self._has_lines() and not self._is_as_noted()
        self._file: BinaryIO | None = None
        self._count = 0

    @contextmanager
    def opened(self) -> Iterator["Rejects"]:
        """Somebody else's file is not touched until there is a bad line, or the run has come to its end."""
        with ExitStack() as self._closing:
            if not self._is_foreign:
                self._open()
            yield self
            self._open()
        if self._count:
            self._notify(f"{counted(self._count, 'bad line')} copied to {self._path}")

    def add(self, lines: list[bytes]) -> None:
        """An overlong line comes in pieces, of which only the last ends it."""
        if lines:
            with writing(self._path):
                write_all(self._open().fileno(), b"".join(lines))
            self._count += sum(line.endswith((b"\n", b"\r")) for line in lines)

    def _open(self) -> BinaryIO:
        if not self._file:
            if self._is_foreign and not self._append:
                self._move_aside()
            self._file = self._closing.enter_context(self._path.open("ab" if self._append else "wb"))
            self._closing.callback(self._leave_note)
        return self._file

    def _move_aside(self) -> None:
        """Under the names that `mv --backup=numbered` gives."""
        names = (self._target.with_name(f"{self._target.name}.~{number}~") for number in count(1))
        backup = next(name for name in names if not name.exists())
        with writing(backup):
            self._target.rename(backup)
            self._target.touch()
            shutil.copymode(backup, self._target)
        self._is_foreign = False
        self._notify(f"{self._path} held lines that --rejects may not have written: they are now in {backup}")

    def _has_lines(self) -> bool:
        return self._target.is_file() and self._target.stat().st_size > 0

    def _description(self) -> bytes:
        status = self._target.stat()
        return f"{status.st_size} {status.st_mtime_ns}\n".encode()

    def _is_as_noted(self) -> bool:
        return self._note.is_file() and self._note.read_bytes() == self._description()

    def _leave_note(self) -> None:
        with suppress(OSError):  # Without a note, the next run only keeps the lines.
            self._note.unlink(missing_ok=True)
            if self._has_lines() and not self._is_foreign:
                with self._note.open("xb") as note:
                    note.write(self._description())
