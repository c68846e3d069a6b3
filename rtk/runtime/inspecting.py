"""What a model holds, as lines for people and scripts."""

from collections.abc import Iterator, Mapping, Sequence, Sized
from itertools import islice
from pathlib import Path

from rtk.core.decision import Rule
from rtk.core.extent import Moment
from rtk.core.stage import Stage
from rtk.io.records import encode
from rtk.io.times import in_beijing_time
from rtk.report.table import as_listing
from rtk.runtime.model import Model, load_model

LONGEST_SETTING = 20
"""A longer word list is shown by its length."""


def inspected(path: Path, fields: Sequence[str] | None, table: bool) -> Iterator[bytes]:
    model = load_model(path, Stage)
    summary = _summary(model)
    lines = ({name: _shown(value) for name, value in line.items()} for line in model.stage.listing())
    if table:
        yield as_listing(summary, list(lines), fields).encode()
        return
    yield encode([summary])
    while piece := list(islice(lines, 4096)):
        yield encode(piece, fields)


def _summary(model: Model[Stage]) -> dict[str, object]:
    stage = model.stage
    summary: dict[str, object] = {"command": stage.command, "format": model.format, **_settings(stage)}
    if model.stamp:
        summary["prepared"] = " ".join(model.stamp)
    if model.earlier:
        summary["stages"] = [step.stage.command for step in model.earlier]
    if model.columns:
        summary["columns"] = model.columns
    return summary | dict(stage.learnt_counts())


def _settings(stage: Stage) -> Mapping[str, object]:
    settings: dict[str, object] = {}
    for name in (*stage.settings, *stage.decisions):
        value = getattr(stage, name)
        if isinstance(value, Rule):
            settings |= {"alpha": value.alpha, "beta": value.beta, "costs": value.losses}
        elif isinstance(value, Stage):
            settings[name] = f"from rtk {value.command}"
        elif isinstance(value, Sized) and not isinstance(value, str) and len(value) > LONGEST_SETTING:
            settings[name] = f"{len(value)} entries"
        elif value is not None and value != "":
            settings[name] = value
    return settings


def _shown(value: object) -> object:
    return in_beijing_time(value) if isinstance(value, Moment) else value
