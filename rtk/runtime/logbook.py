"""`--output`: a log that moves together with its state.

A batch goes first to the journal and then to the log. After a crash the journal is replayed on the last checkpoint,
which brings the state level with the log, and the log gets what it still lacks.
"""

import zlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from rtk.errors import DataError, UsageError
from rtk.io.files import locked
from rtk.io.journal import Entry, Journal
from rtk.io.ledger import Ledger
from rtk.io.lines import Chunk
from rtk.io.log import Log, LogEnd
from rtk.io.marks import Stretch


class Logbook:
    def __init__(self, path: Path, state: Path, notify: Callable[[str], None]) -> None:
        if path.exists() and not path.is_file():
            raise UsageError(f"--output needs an ordinary file, which {path} is not")
        if path.suffix.lower() == ".gz":
            raise UsageError("--output writes plain JSON Lines: compress the log when you rotate it")
        self.path, self._notify = path, notify
        self._journal = Journal(state)
        self._to_replay: deque[Entry] = deque()
        self._held: list[bytes] = []

    @contextmanager
    def opened(self, ledger: Ledger | None) -> Iterator[None]:
        """`ledger` is that of the saved state, if there is one."""
        with locked(self.path):
            entries = self._journal.entries_after(ledger.taken if ledger else Stretch())
            if ledger is None:  # A new state must find all its output in the log.
                for entry in entries:
                    entry.logged = False
            elif not entries:
                self._journal.clear()
            self._to_replay.extend(entries)
            end = ledger.log_end if ledger else LogEnd()
            for entry in entries:
                end = entry.end if entry.logged else entry.start
                if not entry.logged:
                    break
            self._log = Log(self.path, end, self._notify)
            with closing(self._log):
                yield

    def replayed(self) -> Iterator[Chunk]:
        """What must be read before the input. Nothing is looked at until the logbook is open."""
        name = str(self._journal.path)
        if entries := list(self._to_replay):
            yield from (Chunk(name, 1, entry.lines, replayed=True) for entry in entries)
            yield Chunk(name, 1, [], replayed=True)

    def taking(self, output: Iterator[bytes]) -> Iterator[bytes]:
        """Takes all the output of a command, which leaves none."""
        for data in output:
            self._held.append(data)
        yield from ()

    def write_batch(self, before: Stretch, lines: list[bytes]) -> None:
        """The output that is held is that of these lines, which the state took after `before`."""
        if not lines:
            return
        data = self._take_held()
        if self._to_replay:
            entry = self._to_replay.popleft()
            if zlib.crc32(data) != entry.output_checksum:
                raise DataError(
                    f"{self._journal.path}: the last run was cut short, and its last records now give other results: "
                    "run once with the options and the release that it had, on empty input if you like"
                )
            if entry.logged:
                return
            if self._log.has_already(data, entry.start):
                self._journal.add(Entry(before, lines, entry.output_checksum, entry.start, self._log.end, logged=True))
                return
        start = self._log.place_for(data)
        self._journal.add(Entry(before, lines, zlib.crc32(data), start, start.after(data)))
        self._log.append(data, self._journal.mark_logged)

    def settle(self) -> LogEnd:
        """Before a checkpoint: write what no batch has claimed, as when `regions` read its first input whole."""
        if data := self._take_held():
            self._log.place_for(data)
            self._log.append(data)
        return self._log.end

    @property
    def is_replaying(self) -> bool:
        """The state is then behind the log, and must not be written."""
        return bool(self._to_replay)

    def checkpointed(self) -> None:
        self._journal.clear()

    def _take_held(self) -> bytes:
        data, self._held = b"".join(self._held), []
        return data
