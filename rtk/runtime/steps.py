"""Running a chain of stages over a stream."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic, Literal, TypeVar

from rtk.core.documents import Documents
from rtk.core.extent import Extent
from rtk.core.loading import load_scipy
from rtk.core.stage import Stage, Windowed, spans
from rtk.errors import DataError
from rtk.io.merges import read_merge
from rtk.io.models import pack
from rtk.io.portable import PortableRecords
from rtk.io.records import Reader, Record, encode
from rtk.io.times import epoch_seconds
from rtk.runtime import stamps
from rtk.runtime.registry import S
from rtk.runtime.source import Source

T = TypeVar("T")
S_co = TypeVar("S_co", bound=Stage, covariant=True)
Mode = Literal["apply", "stream", "window", "fit"]
"""Learn nothing; learn record by record; learn a window before applying to it; or learn all, and finish."""

_APPLIED_AT_ONCE = 1024
_MIDNIGHT = epoch_seconds(datetime(1970, 1, 1))


@dataclass
class _Passing(Documents, Generic[T]):
    """No documents, but the result of a merge line on its way past the steps."""

    result: T = field(kw_only=True)


@dataclass(eq=False)
class Step(Generic[S_co]):
    stage: S_co
    mode: Mode
    mark: str = ""

    def __post_init__(self) -> None:
        if self.stage.makes and not self.mark:
            ending = stamps.ON_THE_FLY if self.mode in ("stream", "window") else ""
            self.mark = stamps.settings_mark(self.stage) + ending

    @staticmethod
    def learning(stage: S, whole: bool = False) -> "Step[S]":
        """A new stage, learning as its settings say, or else from the `whole` input at once."""
        if not stage.learns:
            return Step(stage, "apply")
        if whole:
            return Step(stage, "fit")
        return Step(stage, "window" if isinstance(stage, Windowed) and (stage.paper or stage.window) else "stream")

    def unlearnt(self) -> "Step[S_co]":
        return Step(self.stage.unlearnt(), "fit") if self.stage.learns else self

    @property
    def window(self) -> Extent | None:
        return Extent.parse(self.stage.window) if isinstance(self.stage, Windowed) and self.stage.window else None

    def reads(self) -> set[str]:
        if self.mode == "apply":
            return self.stage.reads() - {"label"}
        return self.stage.reads() | ({"time"} if self.window and self.window.seconds else set())

    def learn(self, documents: Documents) -> None:
        if len(documents):
            self.stage.learn(documents)
        if self.mode == "fit":
            self.stage.settle()
            if self.stage.makes:
                self.mark = stamps.mark(self.stage.command, pack(self.stage))

    def run_on_all(self, documents: Documents) -> None:
        """As `over` would on these documents alone, if it has no window."""
        if self.mode == "fit":
            self.learn(documents)
        work = self.stage.stream if self.mode == "stream" else self.stage.apply
        work(documents)

    def over(self, batches: Iterator[Documents]) -> Iterator[Documents]:
        if self.mode in ("apply", "stream"):
            for documents in batches:
                if not isinstance(documents, _Passing):
                    self.run_on_all(documents)
                yield documents
            return
        held = _Window(self.window)
        try:
            for documents in batches:
                if isinstance(documents, _Passing):
                    yield documents
                    continue
                for window in held.add(documents):
                    yield from self._learn_and_apply(window)
        except DataError:
            with suppress(DataError):  # Too little came before the bad line, which is the error to report.
                yield from self._learn_and_apply(held.take())
            raise
        yield from self._learn_and_apply(held.take())

    def _learn_and_apply(self, window: Documents) -> Iterator[Documents]:
        self.learn(window)
        for span in spans(0, len(window), _APPLIED_AT_ONCE):
            part = window.take(span)
            self.stage.apply(part)
            yield part


class _Window:
    """Held records. A duration is a slot on the clock, so one wrong date cannot hold a window open."""

    def __init__(self, extent: Extent | None) -> None:
        self.extent = extent
        self.parts: list[Documents] = []
        self.seen = 0
        self.slot = math.nan

    def take(self) -> Documents:
        parts, self.parts = self.parts, []
        return Documents.join(parts)

    def add(self, documents: Documents) -> Iterator[Documents]:
        start = 0
        for end in self._ends(documents):
            self.parts.append(documents.take(slice(start, end)))
            start = end
            yield self.take()
        self.parts.append(documents.take(slice(start, None)) if start else documents)
        self.seen += len(documents)

    def _ends(self, documents: Documents) -> Iterator[int]:
        if self.extent and self.extent.records:
            size = self.extent.records
            yield from range(size - self.seen % size, len(documents) + 1, size)
        elif self.extent:
            for row, time in enumerate(documents.times):
                if not math.isnan(time):
                    before, self.slot = self.slot, (time - _MIDNIGHT) // self.extent.seconds
                    if before != self.slot and not math.isnan(before):
                        yield row


def flow(
    source: Source,
    readers: Mapping[str, Reader],
    steps: Sequence[Step[Stage]],
    finish: Callable[[Documents], T],
    on_merge: Callable[[Record], T] | None = None,
) -> Iterator[T]:
    """The leading steps that learn nothing run in the workers; if that is all of them, so does `finish`."""
    shared = next((place for place, step in enumerate(steps) if step.mode != "apply"), len(steps))
    rest = steps[shared:]

    def applied(documents: Documents) -> Documents:
        for step in steps[:shared]:
            step.stage.apply(documents)
        return documents

    def ready_to_send(documents: Documents) -> Documents:
        applied(documents)
        documents.records = PortableRecords(documents.records)
        documents.titles = documents.texts = []
        documents.tokens.distinct()  # It is remembered, and the workers have time for it.
        return documents

    if not rest:
        return source.map(readers, lambda documents: finish(applied(documents)), shared > 0, None, on_merge)
    passing = (lambda merge: _Passing(result=on_merge(merge))) if on_merge else None
    batches = source.map(readers, ready_to_send, shared > 0, warm_up(rest), passing)
    for step in rest:
        batches = step.over(batches)
    return (batch.result if isinstance(batch, _Passing) else finish(batch) for batch in batches)


def passed_on(merge: Record) -> bytes:
    """For a filter that has no events of its own: a later command may need the line."""
    read_merge(merge)
    return encode([merge])


def segmented(source: Source, readers: Mapping[str, Reader], steps: Sequence[Step[Stage]]) -> Iterator[Documents]:
    """Each batch, segmented if the steps begin with that."""
    segments = steps[0].stage.command == "segment"

    def work(documents: Documents) -> Documents:
        if segments:
            steps[0].stage.apply(documents)
        documents.records = PortableRecords(documents.records)
        return documents

    return source.map(readers, work, parallel=segments, meanwhile=warm_up(steps))


def warm_up(steps: Sequence[Step[Stage]]) -> Callable[[], object] | None:
    def load() -> None:
        for step in steps:
            if step.stage.needs_scipy:
                load_scipy()
            step.stage.warm_up()

    return load if any(step.stage.needs_scipy for step in steps) else None
