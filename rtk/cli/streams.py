"""Connects a command to the files, standard streams and terminal of the process."""

import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from rtk.cli.options import listed
from rtk.errors import DataError, StopSignalError
from rtk.io.lines import Chunk, read_chunks, widen_pipe

if TYPE_CHECKING:
    from rtk.pipeline.source import Source

MOST_JOBS = 8


def source(files: list[Path] | None, fields: str | None, rejects: Path | None, jobs: int | None = 1) -> "Source":
    from rtk.pipeline.source import Source
    from rtk.pipeline.storage import guard_output

    paths = files or [Path("-")]
    if rejects:
        guard_output(rejects, *(Path("/dev/stdin") if str(path) == "-" else path for path in paths))
    chunks = read_chunks(list(map(str, paths)))
    # Of the commands in a pipeline, only the one that reads the files shows progress.
    if os.isatty(2) and not os.isatty(1) and all(path.is_file() for path in paths):
        chunks = _with_progress(chunks, paths)
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return Source(chunks, paths, listed(fields) or None, rejects, jobs or min(cores, MOST_JOBS), _notify, True)


def _notify(message: str) -> None:
    os.write(2, f"rtk {sys.argv[1]}: {message}\n".encode(errors="replace"))


def _with_progress(chunks: Iterator[Chunk], paths: list[Path]) -> Iterator[Chunk]:
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # no thread, since workers are forked
    total = None if any(path.suffix == ".gz" for path in paths) else sum(path.stat().st_size for path in paths)
    with tqdm(desc=f"rtk {sys.argv[1]}", total=total, unit="B", unit_scale=True, delay=0.5, leave=False) as bar:
        for chunk in chunks:
            yield chunk
            bar.update(sum(map(len, chunk.lines)))


def write(output: Iterator[bytes]) -> None:
    """Unbuffered: when the command goes on, what it gave has left the process."""
    widen_pipe(1)
    for data in output:
        rest = memoryview(data)
        try:
            while rest:
                rest = rest[os.write(1, rest) :]
        except BrokenPipeError:
            raise StopSignalError(signal.SIGPIPE) from None
        except OSError as error:
            raise DataError(f"standard output: {error.strerror}") from None
