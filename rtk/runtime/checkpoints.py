"""When a state is written."""

import signal
import time
from collections.abc import Callable
from dataclasses import replace

from rtk.core.stage import Stage
from rtk.errors import StopSignalError
from rtk.runtime.logbook import Logbook
from rtk.runtime.model import Model

CHECKPOINT_SECONDS = 2.0
CHECKPOINT_SHARE = 0.05
"""Of the running time, at most."""


class Checkpoints:
    """They fall between chunks, after the output of the last: the state is never ahead of it."""

    def __init__(
        self, model: Model[Stage], save: Callable[[], None], ready: Callable[[], bool], logbook: Logbook | None
    ) -> None:
        self.ledger, self.save, self.ready, self.logbook = model.ledger, save, ready, logbook
        self.unsaved = model.is_edited
        self.signalled = 0
        self.due = time.monotonic() + CHECKPOINT_SECONDS
        if logbook and self.ledger.log_end is None:  # From the first batch on, the state should know its log.
            self.due = 0

    def on_signal(self, number: int, frame: object) -> None:
        self.signalled = number
        signal.signal(number, signal.SIG_DFL)  # A second one ends the process at once.

    def after_chunk(self, count: int) -> None:
        before = replace(self.ledger.taken)
        lines = self.ledger.commit(count)
        if self.logbook and self.ready():
            self.logbook.write_batch(before, lines)
        self.unsaved = self.unsaved or bool(lines)
        if self.signalled or time.monotonic() > self.due:
            self.write()
        self.stop_if_signalled()

    def stop_if_signalled(self) -> None:
        if self.signalled:
            raise StopSignalError(self.signalled)

    def write(self) -> None:
        if not self.unsaved or not self.ready() or (self.logbook and self.logbook.is_replaying):
            return
        start = time.monotonic()
        self.save()
        self.unsaved = False
        self.due = start + max(CHECKPOINT_SECONDS, (time.monotonic() - start) / CHECKPOINT_SHARE)
