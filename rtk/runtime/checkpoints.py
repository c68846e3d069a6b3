"""When a state is written."""

import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from rtk.core.stage import Stage
from rtk.errors import StopSignalError
from rtk.runtime.model import Model

CHECKPOINT_SECONDS = 2.0
CHECKPOINT_SHARE = 0.05
"""Of the running time, at most."""


class Checkpoints:
    """They fall between chunks, after the output of the last: the state is never ahead of it."""

    def __init__(self, model: Model[Stage], path: Path, ready: Callable[[], bool], sync_output: bool) -> None:
        self.model, self.path, self.ready, self.sync_output = model, path, ready, sync_output
        self.unsaved = False
        self.signalled = 0
        self.due = time.monotonic() + CHECKPOINT_SECONDS

    def on_signal(self, number: int, frame: object) -> None:
        self.signalled = number
        signal.signal(number, signal.SIG_DFL)  # A second one ends the process at once.

    def after_chunk(self, lines: int) -> None:
        self.model.ledger.commit(lines)
        self.unsaved = self.unsaved or lines > 0
        if self.signalled or time.monotonic() > self.due:
            self.write()
        self.stop_if_signalled()

    def stop_if_signalled(self) -> None:
        if self.signalled:
            raise StopSignalError(self.signalled)

    def write(self) -> None:
        if self.unsaved and self.ready():
            start = time.monotonic()
            if self.sync_output:
                with suppress(OSError):  # A pipe cannot be synced.
                    os.fsync(1)
            self.model.write(self.path)
            self.unsaved = False
            self.due = start + max(CHECKPOINT_SECONDS, (time.monotonic() - start) / CHECKPOINT_SHARE)
