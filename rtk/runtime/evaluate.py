"""The evaluate command."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from rtk import __version__
from rtk.core.decision import Losses, Rule
from rtk.core.documents import Label
from rtk.errors import DataError, UnmetError, UsageError
from rtk.evaluation import events
from rtk.evaluation.requirements import Requirement
from rtk.io import fields
from rtk.io.lines import read_chunks
from rtk.io.records import Reader, Record
from rtk.report import plots
from rtk.report.table import as_table
from rtk.runtime import stamps
from rtk.runtime.scorecards import Columns, Scores, class_scores, decision_scores, distinct, event_scores
from rtk.runtime.source import Source
from rtk.runtime.storage import PathLike, guard_output

Task = Literal["events", "classes"]

_TASKS = {"event": "events", "predicted": "classes"}
_DECIMALS = 10
_read_losses = fields.typed("costs", Losses, "the six losses that `rtk classify` wrote", None)


def _last_answer(record: Record) -> str | None:
    return next((_TASKS[name] for name in reversed(record) if name in _TASKS), None)


_READERS: dict[str, Reader] = {
    "task": _last_answer,
    "own_label": lambda record: stamps.OWN_LABEL in stamps.stamp_of(record),
    "id": fields.name_reader("id", any_type=True),
    "label": fields.name_reader("label"),
    "event": fields.name_reader("event", any_type=True),
    "new": fields.typed("new", bool, "true or false", None),
    "similarity": fields.typed("similarity", float, "a number", None),
    "predicted": fields.name_reader("predicted"),
    "region": lambda record: fields.to_label(bytes(record.get("region", b"null"))),
    "costs": lambda record: "region" in record and _read_losses(record),
}


def evaluate(
    source: Source,
    *,
    task: Task | None = None,
    cost_miss: float = 1.0,
    cost_false_alarm: float = 0.1,
    p_target: float = 0.02,
    per_topic: bool = False,
    per_class: bool = False,
    confusion: bool = False,
    bootstrap: int = 1000,
    seed: int = 0,
    against: PathLike | None = None,
    costs: str | None = None,
    require: Sequence[str] = (),
    plot: PathLike | None = None,
    table: bool = False,
) -> Iterator[bytes]:
    """One record of scores, of `event` or `predicted` against `label`."""
    requirements, rule = list(map(Requirement.parse, require)), Rule.of(None, None, costs)
    if not (cost_miss > 0 and cost_false_alarm > 0 and 0 < p_target < 1):
        raise UsageError("--cost-miss and --cost-false-alarm must be above 0, and --p-target between 0 and 1")
    picture = Path(plot) if plot else None
    if picture:
        guard_output(picture, *source.paths)
        if picture.suffix[1:].lower() not in plots.FORMATS:
            raise UsageError(f"--plot writes {', '.join(plots.FORMATS)}: name the file accordingly")
    columns, unlabelled = _labelled(source)
    chosen = task or next(filter(None, columns["task"]), None)
    scores: Scores = {"records": len(columns["label"]), "unlabelled": unlabelled}
    if leaked := sum(columns["own_label"]):
        scores["selected_with_own_label"] = leaked
    if chosen == "events":
        if per_class or confusion or against or costs:
            raise UsageError("--per-class, --confusion, --against and --costs are for classes, not events")
        constants = events.DetectionCosts(cost_miss, cost_false_alarm, p_target)
        scores |= event_scores(columns, constants, per_topic, picture)
        settings = f"cmiss:{cost_miss:g}|cfa:{cost_false_alarm:g}|ptarget:{p_target:g}"
    elif chosen == "classes":
        if per_topic:
            raise UsageError("--per-topic is for events; for classes there is --per-class")
        runs = [columns["predicted"], *([_paired(columns, against)] if against else [])]
        scores |= class_scores(columns["label"], runs, bootstrap, seed, per_class, confusion, picture)
        losses = rule.losses if rule else next(filter(None, columns["costs"]), Rule.from_thresholds().losses)
        decisions = decision_scores(columns, losses)
        scores |= decisions
        settings = f"bootstrap:{bootstrap}|seed:{seed}" + f"|costs:{','.join(f'{x:g}' for x in losses)}" * bool(
            decisions
        )
    else:
        raise DataError(
            "nothing to evaluate: no record has `event` (from `rtk detect`) or `predicted` (`rtk classify`)"
        )
    scores = _rounded(scores) | {"signature": f"rtk:{__version__}|{chosen}|{settings}"}
    shortfalls = list(filter(None, [requirement.shortfall(scores) for requirement in requirements]))
    shown = {name: value for name, value in scores.items() if name in (source.fields or scores)}
    yield as_table(shown).encode() if table else source.encode([scores])
    if shortfalls:
        raise UnmetError("; ".join(shortfalls))


def _labelled(source: Source) -> tuple[Columns, int]:
    columns: Columns = {name: [] for name in _READERS}
    total = 0
    for batch in source.batches(_READERS):
        total += len(batch)
        for name, values in batch.answers.items():
            columns[name] += [value for value, label in zip(values, batch.answers["label"]) if label is not None]
    if not columns["label"]:
        raise DataError(f"nothing to evaluate: {'no record has a `label`' if total else 'the input has no records'}")
    return columns, total - len(columns["label"])


def _rounded(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {name: _rounded(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(_rounded, value))
    return round(value, _DECIMALS) if isinstance(value, float) else value


def _paired(ours: Columns, path: PathLike) -> list[Label | None]:
    """The other run's prediction for each of our records: by id if all have their own, else by position."""
    theirs, _ = _labelled(Source(read_chunks([str(path)])))
    if not any(theirs["task"]):
        raise DataError(f"{path}: no record has `predicted`")
    rows: list[Any] = list(range(len(theirs["id"])))
    if all(len(distinct(run["id"])) == len(run["id"]) for run in (ours, theirs)):
        rows = list(map(dict(zip(theirs["id"], rows)).get, ours["id"]))
    if len(theirs["id"]) != len(ours["id"]) or None in rows or [theirs["label"][r] for r in rows] != ours["label"]:
        raise DataError(f"{path}: a paired comparison needs the same records, with the same labels, in both runs")
    return [theirs["predicted"][row] for row in rows]
