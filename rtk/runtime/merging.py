"""Adding up models that were learnt on shards."""

from collections.abc import Sequence
from pathlib import Path

from rtk.core.attributes import Attributes, Tabular
from rtk.core.settings import same_setting
from rtk.core.stage import Stage
from rtk.errors import DataError
from rtk.io.columns import listed
from rtk.io.ledger import Ledger
from rtk.runtime import stamps
from rtk.runtime.model import Model, load_model

_STAGE_BY_STAGE = "merge the earlier stage's models first, and --load the result on every shard"


def merged(models: Sequence[Path]) -> Model[Stage]:
    total = load_model(models[0], Stage)
    if reason := total.stage.unmergeable:
        raise DataError(f"{models[0]}: cannot merge this {total.stage.command} model: {reason}")
    for path in models[1:]:
        other = load_model(path, Stage)
        try:
            _check_alike(total, other)
            total.stage.absorb(other.stage)
        except DataError as error:
            raise DataError(f"{path}: {error}") from None
    total.stage.settle()
    total.ledger, total.examples = Ledger(), None
    return total


def _check_alike(ours: Model[Stage], theirs: Model[Stage]) -> None:
    if ours.stage.command != theirs.stage.command:
        raise DataError(f"a model of `rtk {theirs.stage.command}`, not of `rtk {ours.stage.command}`")
    if type(ours.stage) is not type(theirs.stage):
        raise DataError("it was learnt by another method than the first model")
    for name in ours.stage.settings:
        if not same_setting(name, getattr(ours.stage, name), getattr(theirs.stage, name)):
            raise DataError(f"it was learnt with another --{name} than the first model")
    if ours.is_empty() or theirs.is_empty():  # An empty shard never saw a stamp.
        ours.stamp = theirs.stamp if ours.is_empty() else ours.stamp
        return
    if isinstance(ours.stage, Tabular) and isinstance(theirs.stage, Tabular):
        _check_columns(ours.stage.attributes, theirs.stage.attributes)
    if not ours.stage.makes and any(mark.endswith(stamps.ON_THE_FLY) for mark in ours.stamp):
        raise DataError(f"each shard was weighted by what it held itself: {_STAGE_BY_STAGE}")
    marks = [model.stamp + [step.mark for step in model.earlier] for model in (theirs, ours)]
    if cause := stamps.difference(*marks):
        raise DataError(f"its records were prepared otherwise than those of the first: {cause}; {_STAGE_BY_STAGE}")


def _check_columns(ours: Attributes, theirs: Attributes) -> None:
    if ours.names and theirs.names and ours.names != theirs.names:
        raise DataError(
            f"its columns are {listed(theirs.names)}, and those of the first model {listed(ours.names)}: "
            "give every shard the same order with `rtk import --values`"
        )
    ours.names = ours.names or theirs.names
