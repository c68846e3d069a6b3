"""Work on chunks in several processes, with the results in order."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, TypeVar

from rtk.errors import DataError
from rtk.io.lines import Chunk

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")

_WORTH_A_POOL = 900_000
"""Bytes read so far. Less is done sooner than workers would start."""


def in_order(
    work: Callable[[Chunk], T], chunks: Iterator[Chunk], workers: int, meanwhile: Callable[[], object] | None = None
) -> Iterator[tuple[Chunk, T]]:
    """`meanwhile` is start-up that this process can do while the workers, if any, are busy with their own."""
    running: deque[tuple[Chunk, Future[T]]] = deque()

    def finished(leave: int) -> Iterator[tuple[Chunk, T]]:
        while len(running) > leave:
            chunk, future = running.popleft()
            yield chunk, future.result()

    with ExitStack() as stack:
        pool, read = None, 0
        while True:
            try:
                chunk = next(chunks, None)
            except DataError:
                yield from finished(0)
                raise
            if chunk is None:
                break
            read += sum(map(len, chunk.lines))
            if not pool and workers and chunk.lines and (meanwhile or read > _WORTH_A_POOL):
                from rtk.runtime.pool import Pool

                pool = Pool(work, workers)
                stack.callback(pool.close)
            if pool and chunk.lines:
                running.append((chunk, pool.submit(chunk)))
            if meanwhile and chunk.lines:
                meanwhile()
                meanwhile = None
            yield from finished(3 * (workers + 1) if pool and chunk.lines else 0)
            if pool and not chunk.lines:
                pool.require_alive()
            if not pool or not chunk.lines:
                yield chunk, work(chunk)
        yield from finished(0)
        if pool:
            pool.require_alive()
