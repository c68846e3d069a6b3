"""The model of `rtk classify`, kept in memory in place of a file."""

import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from rtk.api.running import Records, Stream, chunks_of, decoded, notify, output_of
from rtk.commands.classify import Classify
from rtk.core.stage import Stage
from rtk.errors import DataError
from rtk.runtime.model import Model, load_model
from rtk.runtime.registry import S
from rtk.runtime.source import Source
from rtk.runtime.steps import Step
from rtk.runtime.storage import Storage

_NAME = "<classifier>"
"""In place of a file's, for messages."""
_BATCH = 4096


class _Memory(Storage):
    """Holds the model that the command would write to a file, or read from one."""

    model: Any = None

    @contextmanager
    def opened(self, kind: type[S], settings: Mapping[str, object]) -> Iterator[Model[S] | None]:
        if self.model:
            self.model.require_settings(settings)
        yield self.model

    def write(self, model: Model[Stage], source: Source) -> None:
        *earlier, own = (Step(step.stage, "apply", step.mark) for step in model.steps)
        self.model = replace(model, own=own, earlier=earlier, path=Path(_NAME))


def _classify(memory: _Memory, records: Records, options: dict[str, Any]) -> Iterator[bytes]:
    class InMemory(Classify):
        def storage(self) -> Storage:
            return memory

    return output_of(InMemory, Source(chunks_of(Stream(records, _BATCH), "X"), notify=notify), options)


class Learnt:
    def __init__(self, model: Model[Any]) -> None:
        self.model = model
        self._lock = threading.Lock()

    @staticmethod
    def of(records: Records, options: dict[str, Any]) -> "Learnt":
        memory = _Memory(save=Path(_NAME))
        for _ in _classify(memory, records, options | {"save": _NAME, "fields": ["id"]}):
            pass  # The records are only passed on.
        return Learnt(memory.model)

    @staticmethod
    def read(path: Path) -> "Learnt":
        from rtk.classifiers.base import Classifier

        try:
            model = load_model(path, Classifier)
        except OSError as error:
            raise DataError(str(error)) from error
        model.require_whole()
        return Learnt(replace(model, examples=None))

    def settings(self) -> dict[str, Any]:
        """The options of `classify` that would learn such a model again."""
        stage = self.model.stage
        settings = {name: getattr(stage, name) for name in stage.settings}
        for step in self.model.earlier:
            if step.stage.command == "select-features":
                selection = {name: getattr(step.stage, name) for name in step.stage.settings}
                settings |= {"select": selection["method"], "features": selection.get("top")}
                settings |= {name: selection[name] for name in ("delta", "scale") if name in selection}
        return settings

    def answers(self, records: Records, options: dict[str, Any]) -> list[dict[str, Any]]:
        memory = _Memory(load=Path(_NAME))
        memory.model = self.model
        with self._lock:  # The command sets its options on the model, which threads share.
            rule = self.model.stage.rule
            try:
                return list(decoded(_classify(memory, records, options | {"load": _NAME})))
            finally:
                self.model.stage.rule = rule

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        """It is pickled as its model file, which later releases can read, and which leaves out the segmenter."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.rtk")
            self.model.write(path)
            return _unpickled, (path.read_bytes(),)


def _unpickled(content: bytes) -> Learnt:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.rtk")
        path.write_bytes(content)
        return Learnt(replace(Learnt.read(path).model, path=Path(_NAME)))
