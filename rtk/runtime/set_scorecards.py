"""The fields that evaluate writes for lists of labels, and for tracked topics."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from rtk.core.decision import REGIONS, Losses
from rtk.errors import DataError
from rtk.evaluation import label_sets
from rtk.evaluation.label_sets import Comparison, LabelSets
from rtk.runtime.scorecards import Columns, Scores, coverage_cuts, rows_of, runs_in, uncertainty_scores


def has_lists(columns: Columns) -> bool:
    values = chain(columns["label"], *runs_in(columns))
    return any(isinstance(value, frozenset) for value in values)


def as_sets(column: Iterable[Any]) -> list[Collection[str]]:
    """One label is a list of one, and none an empty list."""
    return [[value] if isinstance(value, str) else value or [] for value in column]


def names_in(*columns: Iterable[Any]) -> list[str]:
    """Each as first spelt."""
    return sorted(dict.fromkeys(name for column in columns for labels in as_sets(column) for name in labels))


def list_scores(columns: Columns, samples: int, seed: int, per_class: bool, losses: Losses) -> Scores:
    runs = runs_in(columns)
    has_regions = all(_is_by_label(regions) for regions in columns["region"])
    own = names_in(columns["label"], runs[0], columns["region"] if has_regions else [])
    if not own:
        raise DataError("nothing to evaluate: every list of labels is empty")
    names = list(dict.fromkeys([*own, *names_in(*runs)]))
    gold = LabelSets.of(as_sets(columns["label"]), names)
    compared = [
        Comparison(gold, LabelSets.of(as_sets(run), names), np.array([answer is not None for answer in run]))
        for run in runs
    ]
    overall = [comparison.overall() for comparison in compared]
    scores: Scores = {"classes": np.count_nonzero(gold.by_label()), "unanswered": runs[0].count(None), **overall[0]}
    scores |= uncertainty_scores(label_sets.RESAMPLED, label_sets.bootstrap(compared, samples, seed), *overall)
    table = compared[0].by_label()
    if has_regions:
        positive, boundary = (LabelSets.of(_in_region(columns["region"], region), names) for region in REGIONS[:2])
        table |= label_sets.by_region(gold, positive, boundary, losses)
        scores |= _decision_scores(Comparison(gold, positive), boundary)
        scores["decision_cost"] = table["decision_cost"][: len(own)].sum()
    if per_class:
        scores["per_class"] = rows_of(label=own, **table)
    return scores


def _is_by_label(regions: object) -> bool:
    return isinstance(regions, dict) and all(region in REGIONS for region in regions.values())


def _in_region(column: list[dict[str, str]], wanted: str) -> list[list[str]]:
    return [[label for label, region in regions.items() if region == wanted] for regions in column]


def _decision_scores(accepted: Comparison, boundary: LabelSets) -> Scores:
    """A record is covered if none of its labels is deferred, so that nobody needs to look at it."""
    is_covered, scores = boundary.by_record() == 0, accepted.overall()
    return {
        "coverage": is_covered.mean(),
        "deferred": 1 - is_covered.mean(),
        "accepted_accuracy": accepted.is_exact[is_covered].mean() if is_covered.any() else None,
        "accepted_precision": scores["micro_precision"],
        "accepted_recall": scores["micro_recall"],
    }


def topic_scores(columns: Columns, tracked: Collection[str], per_topic: bool) -> Scores:
    """A topic with neither a story nor a match has no score, and is left out of the means."""
    names = [name for name in names_in(columns["label"], columns["topics"]) if name in tracked]
    if not names:
        raise DataError("nothing to evaluate: no record is labelled with a tracked topic, or matches one")
    comparison = Comparison(
        LabelSets.of(as_sets(columns["label"]), names), LabelSets.of(as_sets(columns["topics"]), names)
    )
    scores: Scores = {"topics": len(names), "topics_absent": len(tracked) - len(names), **comparison.overall()}
    if per_topic:
        scores["per_topic"] = rows_of(label=names, **comparison.by_label())
    return scores


def list_coverage(columns: Columns) -> list[Scores]:
    return _per_coverage(as_sets(columns["label"]), columns["confidence"], columns["predicted"])


def topic_coverage(columns: Columns, tracked: Collection[str]) -> list[Scores]:
    labels = [[label for label in labels if label in tracked] for labels in as_sets(columns["label"])]
    return _per_coverage(labels, columns["topics"], columns["topics"])


def _per_coverage(labels: Sequence[Collection[str]], confidences: list[Any], given: list[Any]) -> list[Scores]:
    """Each label of each record is accepted on its own. The steps are twentieths of the labels that were `given`."""
    by_label: list[Mapping[str, float]] = [shares if isinstance(shares, dict) else {} for shares in confidences]
    confidence = [share for shares in by_label for share in shares.values()]
    is_right = np.array([name in own for own, shares in zip(labels, by_label) for name in shares], bool)
    total, support = sum(map(len, as_sets(given))), sum(map(len, labels))
    alpha, accepted, right = coverage_cuts(confidence, is_right, total)
    precision, recall, f1 = right / accepted, right / max(support, 1), 2 * right / (accepted + support)
    return rows_of(alpha=alpha, accepted=accepted, precision=precision, recall=recall, f1=f1)
