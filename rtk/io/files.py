"""Whole files: reading, replacing atomically, and locking."""

import errno
import fcntl
import glob
import io
import os
import re
import select
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from rtk.errors import DataError
from rtk.io.compressed import LARGEST_UNPACKED, READ_ERRORS, TOO_LARGE, USE_ZCAT
from rtk.io.lines import LONGEST_LINE, STANDARD_INPUT, TOO_LONG, read_blocks

MODEL_MAGIC = b"rtk model\n"
"""How every model file begins."""

_JSON_START = re.compile(rb"(\xef\xbb\xbf)?\s*[\[{]")
_LINE_ENDINGS = (b"\n", b"\r")
_JSON_ENDINGS = (*_LINE_ENDINGS, b"}", b"]", b'",')  # One line of JSON may hold all the records.

_held_locks: set[BinaryIO] = set()


def display_name(path: Path) -> str:
    return STANDARD_INPUT if str(path) == "-" else str(path)


def read_bytes(path: Path) -> bytes:
    """It stops as soon as a limit is passed. The caller adds the file's name to an error."""
    content, line_start = io.BytesIO(), 0
    endings: tuple[bytes, ...] = ()
    try:
        for block in filter(None, read_blocks(str(path))):
            endings = endings or (_JSON_ENDINGS if _JSON_START.match(block) else _LINE_ENDINGS)
            if (end := max(map(block.rfind, endings))) >= 0:
                line_start = content.tell() + end + 1
            content.write(block)
            if content.tell() - line_start > LONGEST_LINE:
                number = content.getvalue().count(b"\n") + 1
                raise DataError(f"line {number}: {TOO_LONG}")
            if content.tell() > LARGEST_UNPACKED and path.suffix.lower() == ".gz":
                raise DataError(f"{TOO_LARGE}: {USE_ZCAT}")
    except READ_ERRORS as error:
        raise DataError(getattr(error, "strerror", None) or str(error)) from None
    return content.getvalue()


def beside(path: Path, ending: str) -> Path:
    """A file that goes with this one, by whatever name that was given."""
    return Path(f"{path.resolve()}.{ending}")


@contextmanager
def writing(name: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"{name}: cannot write: {error.strerror}") from None


def write_all(descriptor: int, data: bytes) -> None:
    """Another program may have made a shared pipe or terminal non-blocking."""
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(descriptor, rest) :]
        except BlockingIOError:
            select.select([], [descriptor], [])


def sync_folder(path: Path) -> None:
    """Until the folder of a file is synced, a power cut can undo the file's name."""
    try:
        descriptor = os.open(path.resolve().parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EINVAL, errno.ENOTSUP):  # Not every folder can be synced.
            raise


def replace_file(path: Path, *parts: bytes) -> None:
    """After a crash or a full disk, the file is the old one or the new one, whole."""
    target = path.resolve()
    temporary = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    with writing(path):
        if path.exists() and not path.is_file():  # /dev/null, or a pipe
            path.write_bytes(b"".join(parts))
            return
        try:
            with temporary.open("wb") as file:
                if target.exists():
                    shutil.copymode(target, temporary)
                file.writelines(parts)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(target)
            sync_folder(target)
        finally:
            if temporary.exists():
                temporary.unlink()


def refuse_if_locked(path: Path) -> None:
    if beside(path, "lock").exists():
        with locked(path):
            pass


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The system drops the lock when the process ends, however it ends."""
    target = path.resolve()
    with beside(path, "lock").open("ab", buffering=0) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            raise DataError(f"{path}: locked by another rtk process that is writing it") from None
        for leftover in target.parent.glob(f".{glob.escape(target.name)}.[0-9]*.tmp"):
            leftover.unlink(missing_ok=True)
        _held_locks.add(lock)
        try:
            yield
        finally:
            _held_locks.remove(lock)


def _leave_locks_to_parent() -> None:
    """A forked process would hold them for as long as it lives."""
    for lock in _held_locks:
        lock.close()


os.register_at_fork(after_in_child=_leave_locks_to_parent)
