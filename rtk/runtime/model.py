"""A model: a command's own stage, with the earlier stages that it runs in-process."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic

from msgspec import Raw

from rtk.core.attributes import Tabular
from rtk.core.settings import same_setting
from rtk.core.stage import Stage
from rtk.core.terms import Terms
from rtk.errors import DataError, UsageError
from rtk.io.ledger import Ledger
from rtk.io.models import FORMAT, ModelFile, SavedStage, pack, read_model, unpack, write_model
from rtk.runtime import stamps
from rtk.runtime.migrations import upgraded, upgraded_ledger
from rtk.runtime.registry import STAGES, S, kind_of, stage_class
from rtk.runtime.steps import S_co, Step


@dataclass
class Model(Generic[S_co]):
    own: Step[S_co]
    earlier: list[Step[Stage]] = field(default_factory=list)
    stamp: list[str] = field(default_factory=list)
    """How its input was prepared."""
    ledger: Ledger = field(default_factory=Ledger)
    examples: bytes | None = None
    """The training records of a classifier that is to go on learning."""
    path: Path | None = None
    """The file that it came from."""
    format: int = field(default=FORMAT, kw_only=True)
    """That of its file."""
    unlabelled: bytes = b""
    """The unlabelled records that go with the `examples`."""
    example_tokens: Terms | None = None
    """Those of the `examples`, if the model cut them itself."""
    is_edited: bool = False
    """Whether this run's options changed it, so that a state must be written even if no record comes."""

    def __post_init__(self) -> None:
        self._saved_decisions = {name: getattr(self.stage, name) for name in self.stage.decisions} if self.path else {}

    @staticmethod
    def of(stage: S, whole: bool = False) -> "Model[S]":
        """A new model of one stage."""
        return Model(Step.learning(stage, whole))

    @property
    def stage(self) -> S_co:
        return self.own.stage

    @property
    def steps(self) -> list[Step[Stage]]:
        return [*self.earlier, self.own]

    @property
    def columns(self) -> list[str]:
        """The names of the `values` in its input, if its records had any."""
        first = self.steps[0].stage
        return first.attributes.names if isinstance(first, Tabular) else []

    def input_marks(self) -> list[str]:
        """The marks that matter in the input of its first step."""
        return stamps.surviving(self.stamp, type(self.steps[0].stage))

    def is_empty(self) -> bool:
        return self.stage.learns and not self.stage.has_learnt()

    def require_whole(self) -> None:
        if cause := self.stage.shortcoming():
            raise DataError(f"{self.path}: {cause}: `rtk merge` it with the models of the other shards")

    def require_settings(self, settings: Mapping[str, object]) -> None:
        """A model holds its settings, so an option may only repeat them."""
        for name, value in settings.items():
            owner = next((step.stage for step in reversed(self.steps) if name in step.stage.settings), self.stage)
            saved = getattr(owner if name in ("delta", "scale") else self.stage, name, None)  # These may be a reduct's.
            if not same_setting(name, saved, value):
                held = f", which has {saved}" if saved and isinstance(saved, str | int | float) else ""
                raise UsageError(
                    f"--{name} conflicts with the model {self.path}{held}: leave it out, or learn a new model"
                )

    def write(self, path: Path) -> None:
        own = self.stage.snapshot()
        vars(own).update(self._saved_decisions)
        stages = [
            SavedStage(kind_of(step.stage), step.mark, step.mode in ("apply", "fit"), Raw(pack(step.stage)))
            for step in self.earlier
        ]
        stages.append(SavedStage(kind_of(own), self.own.mark, False, Raw(pack(own))))
        saved = ModelFile(own.command, self.stamp, stages, self.ledger, self.examples)
        saved.unlabelled, saved.example_tokens = self.unlabelled, self.example_tokens
        write_model(path, saved)


def load_model(path: Path, kind: type[S], frozen: bool = True) -> Model[S]:
    """A `frozen` model is to be applied; any other goes on learning. The kind `Stage` admits every command's."""
    version, saved = read_model(path)
    if kind is not Stage and saved.command != kind.command:
        raise DataError(f"{path}: a model of `rtk {saved.command[:40]}`, not of `rtk {kind.command}`")
    parts = [upgraded(part, version, path) for part in saved.stages]
    if not parts or any(part.kind not in STAGES for part in parts):
        raise DataError(f"{path}: damaged model file (unknown stage)")
    *stages, own = [unpack(part.body, stage_class(part.kind, Stage), path) for part in parts]
    if not isinstance(own, kind) or own.command != saved.command or not all(stage.makes for stage in stages):
        raise DataError(f"{path}: damaged model file (wrong stages)")
    earlier = [
        Step(stage, "apply" if frozen or part.frozen else Step.learning(stage).mode, part.mark)
        for stage, part in zip(stages, parts)
    ]
    last = Step(own, "apply") if frozen else Step.learning(own)
    if frozen and own.learns and own.makes:  # It is named by the bytes that were saved, in whatever format.
        last.mark = stamps.mark(own.command, bytes(saved.stages[-1].body))
    ledger = upgraded_ledger(saved.ledger, version)
    model = Model(last, earlier, saved.stamp, ledger, saved.examples, path, format=version)
    model.unlabelled, model.example_tokens = saved.unlabelled, saved.example_tokens
    return model
