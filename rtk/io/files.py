"""Whole files: reading text, replacing atomically, and locking."""

import fcntl
import glob
import gzip
import os
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rtk.errors import DataError, UsageError
from rtk.io.lines import STANDARD_INPUT

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5", "cp1252"]


def display_name(path: Path) -> str:
    return STANDARD_INPUT if str(path) == "-" else str(path)


def read_bytes(path: Path) -> bytes:
    """Here and in `to_text`, the caller adds the file's name to an error."""
    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
        return gzip.decompress(data) if path.suffix.lower() == ".gz" else data
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(getattr(error, "strerror", None) or str(error)) from None


def to_text(data: bytes, encoding: str | None = None, errors: str = "strict") -> str:
    import chardet

    encoding = encoding or chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise DataError("not a text file")
    try:
        return data.decode(encoding, errors).removeprefix("\ufeff")
    except LookupError:
        raise UsageError(f"unknown encoding {encoding!r}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DataError(f"line {line}: not {encoding}; name the encoding with `rtk import --encoding`") from None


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
