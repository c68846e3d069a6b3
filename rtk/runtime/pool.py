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
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Generic, NoReturn, TypeVar

from rtk.errors import DataError
from rtk.io.lines import Chunk

T = TypeVar("T")

_ENDED = "a worker process ended unexpectedly: it was killed, perhaps for want of memory (try --jobs 1)"
_BUFFER_BYTES = 1 << 22


class Connection:
    """A message comes in one system call. In many, a thread would wait for the busy interpreter after each."""

    def __init__(self, end: socket.socket) -> None:
        self.socket = end
        end.setblocking(True)
        with suppress(OSError):
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)

    def send(self, value: object) -> None:
        message = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        self.socket.sendall(len(message).to_bytes(8))
        self.socket.sendall(message)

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


class Task(Generic[T]):
    def __init__(self, chunk: Chunk) -> None:
        self.chunk = chunk
        self.started, self.done = Event(), Event()
        self.outcome: T | Exception = DataError(_ENDED)
        self.reply = b""
        """The outcome as a worker sent it. It is unpacked later, so that the worker need not wait for that."""


class Pool(Generic[T]):
    """A thread takes each worker the next task. This process does one itself whenever it would have to wait."""

    def __init__(self, work: Callable[[Chunk], T], workers: int) -> None:
        self._work = work
        self._workers: dict[int, Connection] = {}
        self._waiting: SimpleQueue[Task[T] | None] = SimpleQueue()
        for _ in range(workers):
            ours, theirs = map(Connection, socket.socketpair())
            if not (pid := os.fork()):
                _serve(work, theirs, [ours, *self._workers.values()])
            theirs.socket.close()
            self._workers[pid] = ours
        self._couriers = [Thread(target=self._carry, args=[end], daemon=True) for end in self._workers.values()]
        for courier in self._couriers:
            courier.start()

    def submit(self, chunk: Chunk) -> Task[T]:
        task: Task[T] = Task(chunk)
        self._waiting.put(task)
        return task

    def result(self, task: Task[T]) -> T:
        """A lone task is left to the workers, so on a live feed this process loads nothing for it."""
        task.started.wait()
        with suppress(Empty):
            while not task.done.is_set() and (other := self._waiting.get_nowait()):
                other.started.set()
                other.outcome = _outcome(self._work, other.chunk)
                other.done.set()
        task.done.wait()
        outcome: T | Exception = pickle.loads(task.reply) if task.reply else task.outcome
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _carry(self, connection: Connection) -> None:
        while task := self._waiting.get():
            task.started.set()
            try:
                connection.send(task.chunk)
                task.reply = connection.receive()
            except (EOFError, OSError):
                pass
            except MemoryError as error:
                task.outcome = error
            task.done.set()

    def require_alive(self) -> None:
        """Only while no chunk is under way: there is then nothing to read, unless it is the end."""
        if select.select([connection.socket for connection in self._workers.values()], [], [], 0)[0]:
            raise DataError(_ENDED)

    def close(self) -> None:
        for pid in self._workers:
            self._waiting.put(None)
            with suppress(ProcessLookupError, ChildProcessError):  # A Python program may reap its children itself.
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
        for courier in self._couriers:
            courier.join()
        for connection in self._workers.values():
            connection.socket.close()


def _outcome(work: Callable[[Chunk], T], chunk: Chunk) -> T | Exception:
    try:
        return work(chunk)
    except Exception as error:
        error.add_note(traceback.format_exc())
        return error


def _serve(work: Callable[[Chunk], object], connection: Connection, parents_ends: list[Connection]) -> NoReturn:
    """A worker leaves signals to its parent, and ends when the parent does, however that is."""
    try:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        for end in parents_ends:
            end.socket.close()
        while True:
            connection.send(_outcome(work, pickle.loads(connection.receive())))
    finally:
        os._exit(1)
