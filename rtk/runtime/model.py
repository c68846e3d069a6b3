"""A model: a command's own stage, with the earlier stages that it runs in-process."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from msgspec import Raw

from rtk.errors import DataError, UsageError
from rtk.io.ledger import Ledger
from rtk.io.models import ModelFile, SavedStage, pack, read_model, unpack, write_model
from rtk.runtime import stamps
from rtk.runtime.steps import Step

KINDS = {
    "segment": "rtk.text.segmenter.Segmenter",
    "dictionary": "rtk.selection.dictionary.DictionarySelector",
    "selection": "rtk.selection.selector.Selector",
    "tolerance": "rtk.tolerance.bounded.BoundedTolerance",
    "published-tolerance": "rtk.tolerance.published.PublishedTolerance",
    "weight": "rtk.weighting.tfidf.Weighter",
    "detect": "rtk.events.detector.Detector",
    "linear": "rtk.classifiers.linear.Linear",
    "soft-set": "rtk.classifiers.soft_set.SoftSet",
    "knn": "rtk.classifiers.neighbours.Knn",
    "neighborhood": "rtk.classifiers.neighbours.Neighborhood",
    "regions": "rtk.regions.registry.Registry",
}
"""The names by which files know the stages. A class is imported only when it is needed."""


def stage_class(kind: str) -> Any:
    module, _, name = KINDS[kind].rpartition(".")
    return getattr(importlib.import_module(module), name)


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set."""
    return {name: value for name, value in options.items() if value is not None and value is not False}


@dataclass
class Model:
    stamp: list[str]
    """How the input of the first step was prepared."""
    steps: list[Step]
    ledger: Ledger = field(default_factory=Ledger)
    examples: bytes | None = None
    """The training records of a classifier that is to go on learning."""

    def __post_init__(self) -> None:
        self._overridden: dict[str, Any] = {}

    def decide(self, name: str, value: Any, lasting: bool) -> None:
        """Set a decision option. The run that makes a model saves it; later runs only override it."""
        if not lasting:
            self._overridden[name] = getattr(self.stage, name)
        setattr(self.stage, name, value)

    @property
    def stage(self) -> Any:
        return self.steps[-1].stage

    def is_empty(self) -> bool:
        return bool(self.stage.learns and not self.stage.has_learnt())

    def find(self, command: str) -> Any:
        """The stage of that command, if the model runs it."""
        return next((step.stage for step in self.steps if step.stage.command == command), None)

    def write(self, path: Path) -> None:
        own = replace(self.stage, **self._overridden) if self._overridden else self.stage
        kinds = {place: kind for kind, place in KINDS.items()}
        stages = [
            SavedStage(
                kinds[f"{type(step.stage).__module__}.{type(step.stage).__name__}"],
                step.mark,
                step.mode in ("apply", "fit") and step is not self.steps[-1],
                Raw(pack(own if step is self.steps[-1] else step.stage)),
            )
            for step in self.steps
        ]
        write_model(path, ModelFile(self.stage.command, self.stamp, stages, self.ledger, self.examples))

    @staticmethod
    def read(path: Path, command: str | None = None, frozen: bool = True) -> "Model":
        saved = read_model(path)
        if command and saved.command != command:
            raise DataError(f"{path}: a model of `rtk {saved.command[:40]}`, not of `rtk {command}`")
        if not saved.stages or any(stage.kind not in KINDS for stage in saved.stages):
            raise DataError(f"{path}: damaged model file (unknown stage)")
        steps = []
        for part in saved.stages:
            stage = unpack(part.body, stage_class(part.kind), path)
            mode = "apply" if frozen or part.frozen else Step.learning(stage).mode
            steps.append(Step(stage, mode, part.mark if part is not saved.stages[-1] else ""))
        model = Model(saved.stamp, steps, saved.ledger, saved.examples)
        if model.stage.command != saved.command or any(s.stage.command not in stamps.ORDER for s in steps[:-1]):
            raise DataError(f"{path}: damaged model file (wrong stages)")
        if frozen and model.stage.learns and saved.command in stamps.ORDER:
            steps[-1].mark = stamps.mark(saved.command, bytes(saved.stages[-1].body))
        return model


def agree(stage: Any, options: Mapping[str, Any], path: Path | None) -> None:
    """A model holds its settings, so an option may only repeat them."""
    for name, value in options.items():
        saved = getattr(stage, name, None)
        if saved != value:
            held = f", which has {saved}" if saved and isinstance(saved, str | int | float) else ""
            raise UsageError(f"--{name} conflicts with the model {path}{held}: leave it out, or learn a new model")
