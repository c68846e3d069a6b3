"""The evaluate command."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from rtk import __version__
from rtk.errors import DataError, UnmetError, UsageError
from rtk.evaluation import classes, events
from rtk.evaluation.requirements import Requirement
from rtk.io import fields
from rtk.io.files import replace_file
from rtk.io.lines import read_chunks
from rtk.io.records import Reader, Record
from rtk.pipeline import stamps
from rtk.pipeline.source import Source
from rtk.pipeline.storage import PathLike, guard_output
from rtk.regions.decision import REGIONS, Losses, Rule
from rtk.report import plots
from rtk.report.table import as_table
from rtk.text.arrays import Array
from rtk.text.documents import Label

Task = Literal["events", "classes"]
Columns = dict[str, list[Any]]
Scores = dict[str, Any]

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


def _draw(path: Path, plot: Callable[..., bytes], *data: Any) -> None:
    replace_file(path, plot(*data, path.suffix[1:].lower()))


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
        scores |= _event_scores(columns, constants, per_topic, picture)
        settings = f"cmiss:{cost_miss:g}|cfa:{cost_false_alarm:g}|ptarget:{p_target:g}"
    elif chosen == "classes":
        if per_topic:
            raise UsageError("--per-topic is for events; for classes there is --per-class")
        runs = [columns["predicted"], *([_paired(columns, against)] if against else [])]
        scores |= _class_scores(columns["label"], runs, bootstrap, seed, per_class, confusion, picture)
        losses = rule.losses if rule else next(filter(None, columns["costs"]), Rule.from_thresholds().losses)
        decisions = _decision_scores(columns, losses)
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


def _numbered(values: list[Label | None], names: list[Label], absent: int) -> Array:
    numbers: dict[Label | None, int] = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(value, absent) for value in values], np.int64)


def _names(*columns: list[Label | None]) -> list[Label]:
    return list(dict.fromkeys(value for column in columns for value in column if value is not None))


def _rounded(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {name: _rounded(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(_rounded, value))
    return round(value, _DECIMALS) if isinstance(value, float) else value


def _rows(**columns: Any) -> list[Scores]:
    return [dict(zip(columns, row)) for row in zip(*columns.values())]


def _event_scores(columns: Columns, costs: events.DetectionCosts, per_topic: bool, picture: Path | None) -> Scores:
    topic_names, event_names = _names(columns["label"]), _names(columns["event"])
    topics, found = _numbered(columns["label"], topic_names, -1), _numbered(columns["event"], event_names, -1)
    table = events.by_topic(topics, found, costs)
    scores: Scores = {"topics": len(topic_names), "events": len(event_names)}
    scores |= {"miss": table.miss.mean(), "false_alarm": table.false_alarm.mean(), "cost": table.cost.mean()}
    scores |= dict(zip(("bcubed_precision", "bcubed_recall", "bcubed_f1"), events.bcubed(topics, found)))
    first = events.first_stories(topics)
    if any(new is not None for new in columns["new"]):
        miss, false_alarm = events.first_story_errors(first, np.array(columns["new"], bool))
        scores |= {"first_story_miss": miss, "first_story_false_alarm": false_alarm}
        scores["first_story_cost"] = costs.normalised(miss, false_alarm)
    if any(similarity is not None for similarity in columns["similarity"]):
        curve = events.det_curve(first, np.array(columns["similarity"], float))
        scores["first_story_min_cost"] = costs.normalised(*curve).min()
        if picture:
            _draw(picture, plots.det_plot, *curve, costs.normalised(*curve))
    elif picture:
        raise DataError("the DET curve needs `similarity`, which no record has")
    if per_topic:
        named = [event_names[event] if event >= 0 else None for event in table.event]
        scores["per_topic"] = _rows(label=topic_names, **table._asdict() | {"event": named})
    return scores


def _class_scores(
    labels: list[Label | None],
    runs: list[list[Label | None]],
    samples: int,
    seed: int,
    per_class: bool,
    confusion: bool,
    picture: Path | None,
) -> Scores:
    own = sorted(_names(labels, runs[0]))
    names = _names([*own], *runs)
    count = len(names)
    gold, *predictions = (_numbered(column, names, count) for column in (labels, *runs))
    ours, *theirs = (classes.overall(gold, predicted, count) for predicted in predictions)
    scores: Scores = {"classes": len(_names(labels)), "unanswered": runs[0].count(None), **ours}
    resampled = classes.bootstrap(gold, predictions, count, samples, seed)
    for name, draws in zip(classes.RESAMPLED, resampled.T):
        scores |= {f"{name}_interval": classes.interval(draws[0])} if samples else {}
        if theirs:
            scores |= {f"{name}_against": theirs[0][name], f"{name}_difference": ours[name] - theirs[0][name]}
        if theirs and samples:
            scores[f"{name}_difference_interval"] = classes.interval(draws[0] - draws[1])
            scores[f"{name}_p_value"] = classes.p_value(draws[0] - draws[1])
    if per_class:
        scores["per_class"] = _rows(label=own, **classes.by_class(gold, predictions[0], count))
    if confusion or picture:
        matrix = classes.confusion(gold, predictions[0], count)[: len(own)]
        counts, unanswered = matrix[:, : len(own)], matrix[:, count]
        scores |= {"confusion": {"labels": own, "counts": counts, "unanswered": unanswered}} if confusion else {}
        if picture:
            _draw(
                picture,
                plots.confusion_plot,
                own,
                np.column_stack([counts, unanswered]) if unanswered.any() else counts,
            )
    return scores


def _decision_scores(columns: Columns, losses: Losses) -> Scores:
    """Left out unless every record has one of the three regions: `region` may well be a place name."""
    if not all(region in REGIONS for region in columns["region"]):
        return {}
    regions = np.array([REGIONS.index(region) for region in columns["region"]])
    right = np.array([label == predicted for label, predicted in zip(columns["label"], columns["predicted"])])
    coverage, deferred, rejected = np.bincount(regions, minlength=3) / len(regions)
    return {
        "coverage": coverage,
        "deferred": deferred,
        "rejected": rejected,
        "accepted_accuracy": right[regions == 0].mean() if coverage else None,
        "decision_cost": losses.of(regions, right).mean(),
    }


def _paired(ours: Columns, path: PathLike) -> list[Label | None]:
    """The other run's prediction for each of our records: by id if all have their own, else by position."""
    theirs, _ = _labelled(Source(read_chunks([str(path)])))
    if not any(theirs["task"]):
        raise DataError(f"{path}: no record has `predicted`")
    rows: list[Any] = list(range(len(theirs["id"])))
    if all(len(_names(run["id"])) == len(run["id"]) for run in (ours, theirs)):
        rows = list(map(dict(zip(theirs["id"], rows)).get, ours["id"]))
    if len(theirs["id"]) != len(ours["id"]) or None in rows or [theirs["label"][r] for r in rows] != ours["label"]:
        raise DataError(f"{path}: a paired comparison needs the same records, with the same labels, in both runs")
    return [theirs["predicted"][row] for row in rows]
