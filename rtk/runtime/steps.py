"""Running a chain of stages over a stream."""

import importlib
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, TypeVar

from rtk.core.documents import Documents
from rtk.core.extent import Extent
from rtk.core.stage import Stage, spans
from rtk.errors import DataError
from rtk.io.fields import readers_for
from rtk.io.models import pack
from rtk.io.records import Reader
from rtk.io.times import epoch_seconds
from rtk.runtime import stamps
from rtk.runtime.source import Source

T = TypeVar("T")
Mode = Literal["apply", "stream", "window", "fit"]
"""Learn nothing; learn record by record; learn a window before applying to it; or learn all, and finish."""

MAKES = {"segment": "tokens", "select-features": "tokens", "tolerance": "upper", "weight": "weights"}
_APPLIED_AT_ONCE = 1024
_MIDNIGHT = epoch_seconds(datetime(1970, 1, 1))


@dataclass(eq=False)
class Step:
    stage: Stage
    mode: Mode
    mark: str = ""

    def __post_init__(self) -> None:
        settings = [getattr(self.stage, name) for name in self.stage.settings]
        ending = stamps.ON_THE_FLY * (self.mode in ("stream", "window"))
        self.mark = self.mark or stamps.mark(self.stage.command, pack(settings)) + ending

    @staticmethod
    def learning(stage: Stage, whole: bool = False) -> "Step":
        """A new stage, learning as its settings say, or else from the `whole` input at once."""
        if not stage.learns or whole:
            return Step(stage, "fit" if stage.learns else "apply")
        return Step(stage, "window" if stage.holds_back() else "stream")

    @property
    def window(self) -> Extent | None:
        text = getattr(self.stage, "window", "") if self.mode == "window" else ""
        return Extent.parse(text) if text else None

    def learn(self, documents: Documents) -> None:
        if len(documents):
            self.stage.learn(documents)
        if self.mode == "fit":
            self.stage.settle()
            if self.stage.command in stamps.ORDER:
                self.mark = stamps.mark(self.stage.command, pack(self.stage))

    def over(self, batches: Iterator[Documents]) -> Iterator[Documents]:
        if self.mode in ("apply", "stream"):
            for documents in batches:
                (self.stage.apply if self.mode == "apply" else self.stage.stream)(documents)
                yield documents
            return
        held = _Window(self.window)
        try:
            for documents in batches:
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
            yield from range(
                self.extent.records - self.seen % self.extent.records, len(documents) + 1, self.extent.records
            )
        elif self.extent:
            for row, time in enumerate(documents.times):
                if not math.isnan(time):
                    before, self.slot = self.slot, (time - _MIDNIGHT) // self.extent.seconds
                    if before != self.slot and not math.isnan(before):
                        yield row


def readers_of(steps: Sequence[Step], width: int | None = None) -> dict[str, Reader]:
    """For the fields that the steps need, and no earlier one of them makes."""
    needed: set[str] = set()
    made: set[str] = set()
    for step in steps:
        reads = step.stage.reads() - ({"label"} if step.mode == "apply" else set())
        needed |= (reads | ({"time"} if step.window and step.window.seconds else set())) - made
        made.add(MAKES.get(step.stage.command, ""))
        made |= {"upper"} if "tokens" in made else set()  # One that the input brought is stale.
    return readers_for(needed, width)


def flow(
    source: Source, readers: Mapping[str, Reader], steps: Sequence[Step], finish: Callable[[Documents], T]
) -> Iterator[T]:
    """The leading steps that learn nothing run in the workers; if that is all of them, so does `finish`."""
    shared = next((place for place, step in enumerate(steps) if step.mode != "apply"), len(steps))
    rest = steps[shared:]

    def work(documents: Documents) -> Any:
        for step in steps[:shared]:
            step.stage.apply(documents)
        if not rest:
            return finish(documents)
        documents.titles = documents.texts = []
        documents.tokens.distinct()  # It is remembered, and the workers have time for it.
        return documents

    batches = source.map(readers, work, parallel=shared > 0, meanwhile=warm_up(rest))
    for step in rest:
        batches = step.over(batches)
    return map(finish, batches) if rest else batches


def warm_up(steps: Sequence[Step]) -> Callable[[], object] | None:
    return (lambda: importlib.import_module("scipy.sparse")) if any(s.stage.needs_scipy for s in steps) else None
