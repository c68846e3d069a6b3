"""--save, --load, --state and --resume, with one meaning for every command."""

import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from rtk.errors import BadLineError, DataError, StopSignalError, UsageError
from rtk.io.files import locked
from rtk.io.models import MAGIC
from rtk.runtime.model import Model
from rtk.runtime.source import Source

PathLike = str | Path

CHECKPOINT_SECONDS = 2.0
CHECKPOINT_SHARE = 0.05
"""Of the running time, at most."""
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def guard_output(path: Path, *others: Path | None) -> None:
    """Refuse at the start to write where that would fail, or destroy input."""
    if not path.resolve().parent.is_dir() or path.is_dir():
        raise UsageError(f"{path}: cannot write a file there")
    for other in filter(None, others):
        if path.resolve() == other.resolve() or (path.is_file() and other.exists() and path.samefile(other)):
            raise UsageError(f"{path}: this command also uses that file for something else")


def guard_kind(path: Path, start: bytes, kind: str) -> None:
    """A forgotten file name must not cost the file that took its place."""
    guard_output(path)
    if path.is_file():
        with path.open("rb") as file:
            if not start.startswith(file.read(len(start))):
                raise DataError(f"{path}: not {kind}, so it was not overwritten")


def guard_model(path: Path) -> None:
    guard_kind(path, MAGIC, "an rtk model file")


@dataclass
class Storage:
    source: Source
    save: Path | None
    load: Path | None
    state: Path | None
    resume: bool

    @staticmethod
    def of(
        source: Source, save: PathLike | None, load: PathLike | None, state: PathLike | None, resume: bool
    ) -> "Storage":
        paths = [None if path is None else Path(path) for path in (save, load, state)]
        if sum(path is not None for path in paths) > 1:
            raise UsageError("give only one of --save, --load and --state")
        if resume and not state:
            raise UsageError("--resume needs --state")
        for path in filter(None, paths):
            if source.rejects:
                guard_output(source.rejects, path)
            if not load:
                guard_output(path, *source.paths)
        if save:
            guard_model(Path(save))
        source.append_rejects = bool(state)
        return Storage(source, paths[0], paths[1], paths[2], resume)

    def protect(self, *inputs: PathLike | None) -> None:
        """Refuse to write over these other inputs of the command."""
        for output in filter(None, (self.source.rejects, self.save, self.state)):
            guard_output(output, *(Path(path) for path in inputs if path))

    @property
    def path(self) -> Path | None:
        return self.load or self.state or self.save

    @contextmanager
    def opened(self, command: str) -> Iterator[Model | None]:
        """The model to apply or to resume, if there is one."""
        if not self.state:
            yield Model.read(self.load, command) if self.load else None
            return
        with locked(self.state):
            yield Model.read(self.state, command, frozen=False) if self.state.exists() else None

    def follow(self, model: Model) -> None:
        """Keep the model's ledger of the input, and skip what it has seen if asked to."""
        if self.state:
            self.source.chunks = model.ledger.follow(self.source.chunks, self.resume, self.source.notify)
            self.source.after_chunk = model.ledger.commit

    @contextmanager
    def keeping(self, model: Model, ready: Callable[[], bool] = lambda: True) -> Iterator[None]:
        """Write the model after the block; a state also at intervals, at a signal, and at a bad line."""
        if not self.state:
            yield
            if self.save:
                if model.is_empty() and self.save.is_file() and self.save.stat().st_size:
                    raise DataError(f"nothing to learn from, so {self.save} was left as it is")
                model.write(self.save)
            return
        if any(step.mode == "window" for step in model.steps):
            raise UsageError(
                "--state does not go with --window, or with --paper before `detect`: "
                "the output for a window would depend on where the run was stopped"
            )
        self.follow(model)
        checkpoints = _Checkpoints(model, self.state, ready, self.source.own_process)
        self.source.after_chunk = checkpoints.after_chunk
        with ExitStack() as handlers:
            for number in _STOP_SIGNALS if self.source.own_process else ():
                handlers.callback(signal.signal, number, signal.signal(number, checkpoints.on_signal))
            try:
                yield
            except BadLineError:
                checkpoints.write()
                raise
            checkpoints.write()
            checkpoints.stop_if_signalled()


class _Checkpoints:
    """They fall between chunks, after the output of the last: the state is never ahead of it."""

    def __init__(self, model: Model, path: Path, ready: Callable[[], bool], sync_output: bool) -> None:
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
