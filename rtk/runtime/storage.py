"""--save, --load, --state and --resume, with one meaning for every command."""

import signal
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from rtk.core.stage import Stage
from rtk.errors import BadLineError, DataError, UsageError
from rtk.io.files import locked
from rtk.runtime.checkpoints import Checkpoints
from rtk.runtime.model import Model, load_model
from rtk.runtime.registry import S
from rtk.runtime.source import Source


@dataclass(frozen=True)
class Storage:
    save: Path | None = None
    load: Path | None = None
    state: Path | None = None
    resume: bool = False

    def __post_init__(self) -> None:
        if [self.save, self.load, self.state].count(None) < 2:
            raise UsageError("give only one of --save, --load and --state")
        if self.resume and not self.state:
            raise UsageError("--resume needs --state")

    @property
    def path(self) -> Path | None:
        return self.load or self.state or self.save

    @contextmanager
    def opened(self, kind: type[S], settings: Mapping[str, object]) -> Iterator[Model[S] | None]:
        """The model to apply or to resume, if there is one. It must agree with the settings."""
        with locked(self.state) if self.state else nullcontext():
            model = None
            if self.load:
                model = load_model(self.load, kind)
            elif self.state and self.state.exists():
                model = load_model(self.state, kind, frozen=False)
            if model:
                model.require_settings(settings)
            yield model

    def followed(self, source: Source, model: Model[Stage]) -> Source:
        """The source, noted in the ledger of a state, and less what `resume` skips."""
        if not self.state:
            return source
        chunks = model.ledger.follow(source.chunks, self.resume, source.notify)
        return replace(source, chunks=chunks, after_chunk=model.ledger.commit, append_rejects=True)

    @contextmanager
    def keeping(
        self, source: Source, model: Model[Stage], ready: Callable[[], bool] = lambda: True
    ) -> Iterator[Source]:
        """Gives the source to read. Writes the model after it; a state also at intervals, signals and a bad line."""
        if not self.state:
            yield source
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
        checkpoints = Checkpoints(model, self.state, ready, source.own_process)
        with ExitStack() as handlers:
            for number in (signal.SIGINT, signal.SIGTERM) if source.own_process else ():
                handlers.callback(signal.signal, number, signal.signal(number, checkpoints.on_signal))
            try:
                yield replace(self.followed(source, model), after_chunk=checkpoints.after_chunk)
            except BadLineError:
                checkpoints.write()
                raise
            checkpoints.write()
            checkpoints.stop_if_signalled()
