"""Whole files: reading, replacing atomically, and locking."""

import fcntl
import glob
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rtk.errors import DataError
from rtk.io.compressed import READ_ERRORS, unpacked_whole
from rtk.io.lines import STANDARD_INPUT


def display_name(path: Path) -> str:
    return STANDARD_INPUT if str(path) == "-" else str(path)


def read_bytes(path: Path) -> bytes:
    """The caller adds the file's name to an error."""
    try:
        if path.suffix.lower() == ".gz":
            return unpacked_whole(str(path))
        return sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    except READ_ERRORS as error:
        raise DataError(getattr(error, "strerror", None) or str(error)) from None


def replace_file(path: Path, *parts: bytes) -> None:
    """After a crash or a full disk, the file is the old one or the new one, whole."""
    target = path.resolve()
    temporary = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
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
        finally:
            if temporary.exists():
                temporary.unlink()
    except OSError as error:
        raise DataError(f"{path}: cannot write: {error.strerror}") from None


def refuse_if_locked(path: Path) -> None:
    if Path(f"{path.resolve()}.lock").exists():
        with locked(path):
            pass


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The system drops the lock when the process ends, however it ends."""
    target = path.resolve()
    with Path(f"{target}.lock").open("ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            raise DataError(f"{path}: locked by another rtk process that is writing it") from None
        for leftover in target.parent.glob(f".{glob.escape(target.name)}.[0-9]*.tmp"):
            leftover.unlink(missing_ok=True)
        yield
