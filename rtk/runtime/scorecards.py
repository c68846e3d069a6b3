"""The fields that evaluate writes, from the columns that it read."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rtk.core.arrays import Array
from rtk.core.decision import POSITIVE, REGIONS, Losses
from rtk.core.documents import Label
from rtk.errors import DataError
from rtk.evaluation import classes, coverage, events
from rtk.io.files import replace_file
from rtk.report import plots

Columns = dict[str, list[Any]]
Scores = dict[str, Any]

_DECIMALS = 10


def rounded(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {name: rounded(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(rounded, value))
    return round(value, _DECIMALS) if isinstance(value, float) else value


def draw(path: Path, plot: Callable[..., bytes], *data: object) -> None:
    replace_file(path, plot(*data, path.suffix[1:].lower()))


def _numbered(values: list[Label | None], names: list[Label], absent: int) -> Array:
    numbers: dict[Label | None, int] = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(value, absent) for value in values], np.int64)


def distinct(*columns: list[Label | None]) -> list[Label]:
    return list(dict.fromkeys(value for column in columns for value in column if value is not None))


def rows_of(**columns: Any) -> list[Scores]:
    return [dict(zip(columns, row)) for row in zip(*columns.values())]


def runs_in(columns: Columns) -> list[list[Any]]:
    """Our predictions, and then those of the run to compare with, if there is one."""
    return [columns[name] for name in ("predicted", "against") if name in columns]


def coverage_cuts(confidences: list[float], is_right: Array, total: int) -> coverage.Cuts:
    cuts = coverage.cuts(np.array(confidences, float), is_right, total)
    if not len(cuts.alpha):
        raise DataError("--per-coverage needs answers with a `confidence` from 0 to 1, which no record has")
    return cuts


def event_scores(columns: Columns, costs: events.DetectionCosts, per_topic: bool, picture: Path | None) -> Scores:
    topic_names, event_names = distinct(columns["label"]), distinct(columns["event"])
    topics, found = _numbered(columns["label"], topic_names, -1), _numbered(columns["event"], event_names, -1)
    table = events.by_topic(topics, found, costs)
    scores: Scores = {"topics": len(topic_names), "events": len(event_names)}
    scores |= {"miss": table.miss.mean(), "false_alarm": table.false_alarm.mean(), "cost": table.cost.mean()}
    scores |= dict(zip(("bcubed_precision", "bcubed_recall", "bcubed_f1"), events.bcubed(topics, found)))
    scores["bcubed_f1_alone"] = events.bcubed(topics, np.arange(len(topics)))[2]
    scores |= {"pairwise_f1": events.pairwise_f1(topics, found), "nmi": events.nmi(topics, found)}
    first = events.first_stories(topics)
    if any(new is not None for new in columns["new"]):
        miss, false_alarm = events.first_story_errors(first, np.array(columns["new"], bool))
        scores |= {"first_story_miss": miss, "first_story_false_alarm": false_alarm}
        scores["first_story_cost"] = costs.normalised(miss, false_alarm)
    if any(similarity is not None for similarity in columns["similarity"]):
        curve = events.det_curve(first, np.array(columns["similarity"], float))
        scores["first_story_min_cost"] = costs.normalised(*curve).min()
        if picture:
            draw(picture, plots.det_plot, *curve, costs.normalised(*curve))
    elif picture:
        raise DataError("the DET curve needs `similarity`, which no record has")
    if per_topic:
        named = [event_names[event] if event >= 0 else None for event in table.event]
        scores["per_topic"] = rows_of(label=topic_names, **(table._asdict() | {"event": named}))
    return scores


def class_scores(
    columns: Columns, samples: int, seed: int, per_class: bool, confusion: bool, picture: Path | None
) -> Scores:
    labels, runs = columns["label"], runs_in(columns)
    own = sorted(distinct(labels, runs[0]))
    names = distinct([*own], *runs)
    count = len(names)
    gold, *predictions = (_numbered(column, names, count) for column in (labels, *runs))
    ours, *theirs = (classes.overall(gold, predicted, count) for predicted in predictions)
    scores: Scores = {"classes": len(distinct(labels)), "unanswered": runs[0].count(None), **ours}
    resampled = classes.bootstrap(gold, predictions, count, samples, seed)
    scores |= uncertainty_scores(classes.RESAMPLED, resampled, ours, *theirs)
    if per_class:
        scores["per_class"] = rows_of(label=own, **classes.by_class(gold, predictions[0], count))
    if confusion or picture:
        matrix = classes.confusion(gold, predictions[0], count)[: len(own)]
        counts, unanswered = matrix[:, : len(own)], matrix[:, count]
        if confusion:
            scores["confusion"] = {"labels": own, "counts": counts, "unanswered": unanswered}
        if picture:
            drawn = np.column_stack([counts, unanswered]) if unanswered.any() else counts
            draw(picture, plots.confusion_plot, own, drawn)
    return scores


def uncertainty_scores(names: Sequence[str], resampled: Array, ours: Scores, theirs: Scores | None = None) -> Scores:
    """Intervals, and the comparison with another run. `resampled` is samples × runs × names."""
    scores: Scores = {}
    for name, draws in zip(names, resampled.T):
        if len(resampled):
            scores[f"{name}_interval"] = classes.interval(draws[0])
        if theirs:
            scores |= {f"{name}_against": theirs[name], f"{name}_difference": ours[name] - theirs[name]}
        if theirs and len(resampled):
            scores[f"{name}_difference_interval"] = classes.interval(draws[0] - draws[1])
            scores[f"{name}_p_value"] = classes.p_value(draws[0] - draws[1])
    return scores


def decision_scores(columns: Columns, losses: Losses) -> Scores:
    """Left out unless every record has one of the three regions: `region` may well be a place name."""
    if not all(region in REGIONS for region in columns["region"]):
        return {}
    regions = np.array([REGIONS.index(region) for region in columns["region"]])
    right = _is_right(columns)
    accepted, deferred, rejected = np.bincount(regions, minlength=3) / len(regions)
    return {
        "coverage": accepted,
        "deferred": deferred,
        "rejected": rejected,
        "accepted_accuracy": right[regions == POSITIVE].mean() if accepted else None,
        "decision_cost": losses.of(regions, right).mean(),
    }


def class_coverage(columns: Columns) -> list[Scores]:
    return _per_coverage(columns["confidence"], columns["predicted"], _is_right(columns))


def _is_right(columns: Columns) -> Array:
    return np.array([label == predicted for label, predicted in zip(columns["label"], columns["predicted"])])


def event_coverage(columns: Columns) -> list[Scores]:
    """An answer is right by the rule that `detect` learnt its confidence from."""
    from rtk.events.tuning import verdicts

    numbers = _numbered(columns["event"], distinct(columns["event"]), -1) + 1
    judged = np.fromiter(verdicts(numbers.tolist(), columns["new"], columns["label"]), float)
    rows = np.flatnonzero(~np.isnan(judged) | (numbers == 0))  # A join to unlabelled stories cannot be judged.
    confidences, answers = ([columns[name][row] for row in rows] for name in ("confidence", "event"))
    return _per_coverage(confidences, answers, judged[rows] == 1)


def _per_coverage(confidences: list[Any], answers: list[Label | None], is_right: Array) -> list[Scores]:
    """A record with no answer or no confidence is never accepted."""
    confidence = [share if answer and isinstance(share, float) else 0 for share, answer in zip(confidences, answers)]
    alpha, accepted, right = coverage_cuts(confidence, is_right, len(answers))
    return rows_of(alpha=alpha, accepted=accepted, coverage=accepted / len(answers), accuracy=right / accepted)
