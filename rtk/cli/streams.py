"""Connects a command to the files, standard streams and terminal of the process."""

import fcntl
import os
import signal
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from rtk.errors import DataError, StopSignalError, printable
from rtk.io.files import write_all, writing
from rtk.io.lines import Chunk, cut, read_chunks, widen_pipe

if TYPE_CHECKING:
    from tqdm import tqdm

    from rtk.runtime.source import Source

T = TypeVar("T")

MOST_JOBS = 8
_SLOW_BATCH_BYTES = 1 << 13


def source(paths: list[Path], is_slow: bool) -> "Source":
    from rtk.runtime.source import Source

    chunks = read_chunks(list(map(str, paths)))
    if is_slow:
        chunks = chain.from_iterable(map(_in_small_batches, chunks))
    # Of the quick commands in a pipeline, only the one that reads the files shows progress.
    if _shows_progress() and (is_slow or all(path.is_file() for path in paths)):
        chunks = _with_progress(chunks, paths)
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    jobs = min(cores, MOST_JOBS)
    return Source(
        chunks, paths, jobs=jobs, notify=_notify, own_process=True, track=_track, sync_output=_sync_output, write=_put
    )


def _in_small_batches(chunk: Chunk) -> Iterator[Chunk]:
    if len(chunk.lines) > 1 and sum(map(len, chunk.lines)) > _SLOW_BATCH_BYTES:
        for half in cut(chunk, len(chunk.lines) // 2):
            yield from _in_small_batches(half)
    else:
        yield chunk


def _notify(message: str) -> None:
    tell(f"rtk {sys.argv[1]}: {message}")


def tell(message: str) -> None:
    """One line on standard error. A name in it must not be able to command the terminal."""
    with suppress(OSError):
        write_all(2, f"{printable(message)}\n".encode())


def _sync_output() -> None:
    with writing("standard output"):
        if stat.S_ISREG(os.fstat(1).st_mode):
            os.fsync(1)


def is_fresh_output() -> bool:
    """Whether standard output is a pipe, or a file that is being filled: no terminal, and no file that is added to."""
    status = os.fstat(1)
    if not stat.S_ISREG(status.st_mode):
        return not os.isatty(1)
    appends = fcntl.fcntl(1, fcntl.F_GETFL) & os.O_APPEND
    return not appends and os.lseek(1, 0, os.SEEK_CUR) == status.st_size


def _bar(**settings: Any) -> "tqdm[Any]":
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # no thread, since workers are forked
    return tqdm(desc=f"rtk {sys.argv[1]}", delay=0.5, leave=False, **settings)


def _track(parts: Sequence[T]) -> Iterable[T]:
    return _bar(iterable=parts, unit="part") if _shows_progress() else parts


def _shows_progress() -> bool:
    """A bar would be mixed up with output on the same terminal."""
    return os.isatty(2) and not os.isatty(1)


def _with_progress(chunks: Iterator[Chunk], paths: list[Path]) -> Iterator[Chunk]:
    is_known = all(path.is_file() and path.suffix != ".gz" for path in paths)
    total = sum(path.stat().st_size for path in paths) if is_known else None
    with _bar(total=total, unit="B", unit_scale=True) as bar:
        for chunk in chunks:
            yield chunk
            bar.update(sum(map(len, chunk.lines)))


def write(output: Iterator[bytes]) -> None:
    """Unbuffered: when the command goes on, what it gave has left the process."""
    widen_pipe(1)
    for data in output:
        _put(data)


def _put(data: bytes) -> None:
    try:
        write_all(1, data)
    except BrokenPipeError:
        raise StopSignalError(signal.SIGPIPE) from None
    except OSError as error:
        raise DataError(f"standard output: {error.strerror}") from None
