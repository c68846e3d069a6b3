"""The merge command."""

from collections.abc import Sequence
from pathlib import Path

from rtk.errors import DataError, UsageError
from rtk.io.ledger import Ledger
from rtk.runtime import stamps
from rtk.runtime.model import Model
from rtk.runtime.storage import PathLike, guard_model, guard_output

_STAGE_BY_STAGE = "merge the earlier stage's models first, and --load the result on every shard"


def merge(models: Sequence[PathLike], *, save: PathLike) -> None:
    """Add up models that were learnt on shards, and write the model of all their records."""
    guard_model(Path(save))
    if not models:
        raise UsageError("give the models to merge")
    total = Model.read(Path(models[0]))
    if total.examples is not None:
        guard_output(Path(save), *map(Path, models))  # A state's records would be lost.
    if reason := total.stage.why_unmergeable():
        raise DataError(f"{models[0]}: cannot merge this {total.stage.command} model: {reason}")
    for path in models[1:]:
        other = Model.read(Path(path), total.stage.command)
        try:
            _check_alike(total, other)
            total.stage.absorb(other.stage)
        except DataError as error:
            raise DataError(f"{path}: {error}") from None
    total.stage.settle()
    total.ledger, total.examples = Ledger(), None
    total.write(Path(save))


def _check_alike(ours: Model, theirs: Model) -> None:
    if type(ours.stage) is not type(theirs.stage):
        raise DataError("it was learnt by another method than the first model")
    for name in (*ours.stage.settings, "numeric"):
        if getattr(ours.stage, name, None) != getattr(theirs.stage, name, None):
            raise DataError(f"it was learnt with another --{name} than the first model")
    if ours.is_empty() or theirs.is_empty():  # An empty shard never saw a stamp.
        ours.stamp = theirs.stamp if ours.is_empty() else ours.stamp
        return
    if ours.stage.command == "classify" and any(mark.endswith(stamps.ON_THE_FLY) for mark in ours.stamp):
        raise DataError(f"each shard was weighted by what it held itself: {_STAGE_BY_STAGE}")
    marks = [model.stamp + [step.mark for step in model.steps[:-1]] for model in (theirs, ours)]
    if cause := stamps.difference(*marks):
        raise DataError(f"its records were prepared otherwise than those of the first: {cause}; {_STAGE_BY_STAGE}")
