"""Forked workers. They share the loaded model, and need no imports of their own.

Each has a connection to itself, so one that dies takes nothing shared with it. The pools of the standard library
share a queue, and wait for ever on a worker that was killed while it held that.
"""

import os
import pickle
import select
import signal
import socket
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Generic, NoReturn, TypeVar

from rtk.errors import DataError
from rtk.io.lines import Chunk

T = TypeVar("T")

_ENDED = "a worker process ended unexpectedly: it was killed, perhaps for want of memory (try --jobs 1)"


class Connection:
    """A message comes in one system call. In many, a thread would wait for the busy interpreter after each."""

    def __init__(self, end: socket.socket) -> None:
        self.socket = end
        end.setblocking(True)

    def send(self, message: bytes) -> None:
        self.socket.sendall(len(message).to_bytes(8) + message)

    def receive(self) -> bytes:
        return self._exactly(int.from_bytes(self._exactly(8)))

    def _exactly(self, size: int) -> bytes:
        data = b""
        while len(data) < size:  # A signal can cut a call short.
            part = self.socket.recv(size - len(data), socket.MSG_WAITALL)
            if not part:
                raise EOFError
            data += part
        return data


class Pool(Generic[T]):
    def __init__(self, work: Callable[[Chunk], T], jobs: int) -> None:
        self._workers: dict[int, Connection] = {}
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        for _ in range(jobs):
            ours, theirs = map(Connection, socket.socketpair())
            if not (pid := os.fork()):
                _serve(work, theirs, [ours, *self._workers.values()])
            theirs.socket.close()
            self._workers[pid] = ours
            self._idle.put(ours)
        # Twice as many, so that the next chunk is packed while a worker is still busy.
        self._couriers = ThreadPoolExecutor(2 * jobs)

    def submit(self, chunk: Chunk) -> Future[T]:
        return self._couriers.submit(self._exchange, chunk)

    def _exchange(self, chunk: Chunk) -> T:
        request = pickle.dumps(chunk, pickle.HIGHEST_PROTOCOL)
        connection = self._idle.get()
        try:
            connection.send(request)
            reply = connection.receive()
        except (EOFError, OSError):
            raise DataError(_ENDED) from None
        finally:
            self._idle.put(connection)
        outcome: T | Exception = pickle.loads(reply)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def require_alive(self) -> None:
        """Only while no chunk is under way: there is then nothing to read, unless it is the end."""
        if select.select([connection.socket for connection in self._workers.values()], [], [], 0)[0]:
            raise DataError(_ENDED)

    def close(self) -> None:
        for pid in self._workers:
            with suppress(ProcessLookupError, ChildProcessError):  # A Python program may reap its children itself.
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
        self._couriers.shutdown(cancel_futures=True)
        for connection in self._workers.values():
            connection.socket.close()


def _serve(work: Callable[[Chunk], object], connection: Connection, parents_ends: list[Connection]) -> NoReturn:
    """A worker leaves signals to its parent, and ends when the parent does, however that is."""
    try:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        for end in parents_ends:
            end.socket.close()
        while True:
            chunk = pickle.loads(connection.receive())
            try:
                outcome = work(chunk)
            except Exception as error:
                error.add_note(traceback.format_exc())
                outcome = error
            connection.send(pickle.dumps(outcome, pickle.HIGHEST_PROTOCOL))
    finally:
        os._exit(1)
