"""Work on chunks in several processes, with the results in order."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, TypeVar

from rtk.errors import DataError
from rtk.io.lines import Chunk

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

T = TypeVar("T")

_WORTH_A_POOL = 900_000
"""Bytes read so far. Less is done sooner than workers would start."""
_work: Callable[[Chunk], object]


def in_order(
    work: Callable[[Chunk], T], chunks: Iterator[Chunk], jobs: int, meanwhile: Callable[[], object] | None = None
) -> Iterator[tuple[Chunk, T]]:
    """`meanwhile` is start-up that this process can do while the workers are busy with their own."""
    running: deque[tuple[Chunk, Future[T]]] = deque()

    def finished(leave: int) -> Iterator[tuple[Chunk, T]]:
        while len(running) > leave:
            chunk, future = running.popleft()
            if isinstance(future.exception(), RuntimeError):
                raise DataError(f"a worker process ended unexpectedly: {future.exception()}")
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
            if not pool and jobs > 1 and chunk.lines and (meanwhile or read > _WORTH_A_POOL):
                pool = _start(work, jobs)
                stack.callback(pool.shutdown, cancel_futures=True)
            if pool and chunk.lines:
                running.append((chunk, pool.submit(_run, chunk)))
            if meanwhile and chunk.lines:
                meanwhile()
                meanwhile = None
            yield from finished(3 * jobs if pool and chunk.lines else 0)
            if not pool or not chunk.lines:
                yield chunk, work(chunk)
        yield from finished(0)


def _start(work: Callable[[Chunk], object], jobs: int) -> "Executor":
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    # Forked workers share the loaded model, and need no imports of their own.
    return ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _become_worker, (work,))


def _become_worker(work: Callable[[Chunk], object]) -> None:
    """A worker leaves signals to its parent, and never outlives it."""
    import multiprocessing

    global _work
    _work = work
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _run(chunk: Chunk) -> Any:
    return _work(chunk)
