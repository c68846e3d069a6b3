"""--save, --load, --state, --resume and --output, with one meaning for every command."""

import signal
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from rtk.core.stage import Stage
from rtk.errors import BadLineError, DataError, UpstreamError, UsageError
from rtk.io.files import locked
from rtk.io.journal import Journal
from rtk.io.ledger import Ledger
from rtk.io.lines import Chunk
from rtk.io.recognition import Recogniser
from rtk.io.records import parse_record
from rtk.runtime.checkpoints import Checkpoints
from rtk.runtime.gaps import Gaps, start_note
from rtk.runtime.logbook import Logbook
from rtk.runtime.model import Model, load_model
from rtk.runtime.registry import S
from rtk.runtime.source import Source

_PREPARED_DIFFERENTLY = (
    "the state knows its records as rtk 0.1 prepared them, and some now have other `tokens`, so they would be taken "
    "twice: send only the records that it has not seen"
)


@dataclass
class Storage:
    save: Path | None = None
    load: Path | None = None
    state: Path | None = None
    resume: bool = False
    logbook: Logbook | None = None
    piped: bool = False
    """Whether input that was not read is gone when the run ends."""

    def __post_init__(self) -> None:
        if [self.save, self.load, self.state].count(None) < 2:
            raise UsageError("give only one of --save, --load and --state")
        if self.resume and not self.state:
            raise UsageError("--resume needs --state")
        self._gaps: Gaps | None = None

    @property
    def path(self) -> Path | None:
        return self.load or self.state or self.save

    @contextmanager
    def opened(self, kind: type[S], settings: Mapping[str, object]) -> Iterator[Model[S] | None]:
        """The model to apply or to resume, if there is one. It must agree with the settings."""
        with ExitStack() as held:
            model = None
            if self.load:
                model = load_model(self.load, kind)
                model.require_whole()
            elif self.state:
                held.enter_context(locked(self.state))
                model = load_model(self.state, kind, frozen=False) if self.state.exists() else None
            if model:
                model.require_settings(settings)
            if self.logbook:
                held.enter_context(self.logbook.opened(model.ledger if model else None))
            elif self.state and model:
                _refuse_if_behind_its_log(self.state, model.ledger)
            if self.state and self.piped:
                self._gaps = Gaps(self.state, has_records=bool(model and model.ledger.recent))
            yield model

    def followed(self, source: Source, model: Model[Stage]) -> Source:
        """The source, noted in the ledger of a state, and less what `resume` skips."""
        if not self.state:
            return source
        ledger, chunks, recogniser = model.ledger, source.chunks, None
        gap_error = self._gaps.error_for(model) if self._gaps else ""
        if self.resume:
            chunks = _without_half_lines(chunks, source.notify)
            recent, older = bytes(ledger.recent), bytes(ledger.older)
            change_error = _PREPARED_DIFFERENTLY if ledger.verbatim and model.stamp else ""
            recogniser = Recogniser(recent, older, ledger.stretches, source.notify, gap_error, change_error)
        return replace(source, chunks=ledger.follow(chunks, recogniser), after_chunk=ledger.commit, append_rejects=True)

    def write(self, model: Model[Stage], source: Source) -> None:
        """After the output, which a state must never be ahead of."""
        assert self.path
        if self.logbook:
            model.ledger.log_end = self.logbook.settle()
        elif self.state:
            source.sync_output()
        model.write(self.path)
        if self.logbook:
            self.logbook.checkpointed()
        if self.state:
            start_note(self.state).unlink(missing_ok=True)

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
                self.write(model, source)
            return
        if any(step.mode == "window" for step in model.steps):
            raise UsageError(
                "--state does not go with --window, or with --paper before `detect`: "
                "the output for a window would depend on where the run was stopped"
            )
        checkpoints = Checkpoints(model, lambda: self.write(model, source), ready, self.logbook)
        with ExitStack() as handlers:
            for number in (signal.SIGINT, signal.SIGTERM) if source.own_process else ():
                handlers.callback(signal.signal, number, signal.signal(number, checkpoints.on_signal))
            try:
                yield replace(self.followed(source, model), after_chunk=checkpoints.after_chunk)
            except (BadLineError, UpstreamError) as error:
                if self.logbook or isinstance(error, BadLineError):
                    checkpoints.write()
                raise
            except GeneratorExit:
                if not source.own_process:
                    source.notify(f"the results were not read to their end, so {self.state} lacks the latest records")
                raise
            checkpoints.write()
            checkpoints.stop_if_signalled()


def _refuse_if_behind_its_log(state: Path, ledger: Ledger) -> None:
    if Journal(state).entries_after(ledger.taken):
        raise DataError(f"{state}: a run with --output was cut short, and its log is ahead: give --output again")


def _without_half_lines(chunks: Iterator[Chunk], notify: Callable[[str], None]) -> Iterator[Chunk]:
    """A last line that has no end yet is not bad: it is still being written, and the next run will read it."""
    for chunk in chunks:
        if chunk.unfinished:
            try:
                parse_record(chunk.lines[-1])
            except ValueError:
                number = chunk.number + len(chunk.lines) - 1
                notify(f"{chunk.name}: line {number} is half written, and is left for the next run")
                chunk = chunk._replace(lines=chunk.lines[:-1], unfinished=False)
        yield chunk
