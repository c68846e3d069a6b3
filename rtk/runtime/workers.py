"""Work on chunks in several processes, with the results in order."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain
from typing import TypeVar

from rtk.errors import DataError
from rtk.io.lines import Chunk

T = TypeVar("T")

_WORTH_A_POOL = 900_000
"""Bytes read so far. Less is done sooner than workers would start."""
_CHUNKS_A_PROCESS = 3


def in_order(
    work: Callable[[Chunk], T], chunks: Iterator[Chunk], workers: int, meanwhile: Callable[[], object] | None = None
) -> Iterator[tuple[Chunk, T]]:
    """`meanwhile` is start-up that this process can do while the workers, if any, are busy with their own."""
    read = 0
    for chunk in chunks:
        read += sum(map(len, chunk.lines))
        if chunk.lines and workers and (meanwhile or read > _WORTH_A_POOL):
            yield from _with_workers(work, chain([chunk], chunks), workers, meanwhile)
            return
        if chunk.lines and meanwhile:
            meanwhile()
            meanwhile = None
        yield chunk, work(chunk)


def _with_workers(
    work: Callable[[Chunk], T], chunks: Iterator[Chunk], workers: int, meanwhile: Callable[[], object] | None
) -> Iterator[tuple[Chunk, T]]:
    from rtk.runtime.pool import Pool, Task

    running: deque[Task[T]] = deque()

    def finished(leave: int) -> Iterator[tuple[Chunk, T]]:
        nonlocal meanwhile
        while len(running) > leave:
            if meanwhile:
                meanwhile()
                meanwhile = None
            task = running.popleft()
            yield task.chunk, pool.result(task)

    with closing(Pool(work, workers)) as pool:
        while True:
            try:
                chunk = next(chunks, None)
            except DataError:
                yield from finished(0)
                raise
            if chunk and chunk.lines:
                running.append(pool.submit(chunk))
                yield from finished(_CHUNKS_A_PROCESS * (workers + 1))
                continue
            yield from finished(0)
            pool.require_alive()
            if chunk is None:
                return
            yield chunk, work(chunk)
