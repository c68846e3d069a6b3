"""From what a classifier makes of each record to the fields that it writes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rtk.classifiers import calibration
from rtk.core.arrays import DECIMALS, Array
from rtk.core.decision import BOUNDARY, NEGATIVE, REGIONS, Rule
from rtk.core.documents import Label

Answers = dict[str, Sequence[object]]
"""By field, a value for each record."""

_LEAST_DOUBT = 1e-12
"""A confidence of 0 or 1 is only rounded to that, and a rule must not take it for certainty."""


class Judgement(NamedTuple):
    scores: Array
    """Records × classes (× views)."""
    informed: Array
    """For which records they mean anything."""
    remote: Array | bool = False
    """Which records are so far from all training records that the scores give only a guess."""
    neighbours: Array | None = None
    """How many each record has, if the method shows that."""


def of_classes(labels: list[Label], judged: Judgement, knee: float, rule: Rule | None, runners_up: int) -> Answers:
    """For one class a record. The scores are calibrated logits."""
    logits, informed, remote = judged.scores.copy(), judged.informed, judged.remote
    ranking = np.argsort(-logits, axis=1, kind="stable")[:, : runners_up + 1]
    logits[remote] = 0  # A guess is as likely as any other class.
    shares = np.take_along_axis(calibration.tempered(logits, knee), ranking, 1).round(DECIMALS)
    winners, are_informed = ranking[:, 0].tolist(), informed.tolist()
    answers: Answers = {
        "predicted": [labels[best] if is_informed else None for best, is_informed in zip(winners, are_informed)],
        "confidence": np.where(informed, shares[:, 0], 0.0).tolist(),
    }
    if rule:
        regions = rule.regions(np.minimum(shares[:, 0], 1 - _LEAST_DOUBT))
        regions[remote] = np.maximum(regions[remote], BOUNDARY)
        regions[~informed] = NEGATIVE
        answers["region"] = [REGIONS[region] for region in regions.tolist()]
        answers["costs"] = [rule.losses] * len(shares)
    if runners_up:
        by_record = zip(ranking[:, 1:].tolist(), shares[:, 1:].tolist(), are_informed)
        answers["runners_up"] = [
            [{"label": labels[other], "confidence": share} for other, share in zip(others, theirs) if is_informed]
            for others, theirs, is_informed in by_record
        ]
    return answers


def of_lists(
    labels: list[Label], shares: Array, predicted: Array, informed: Array, rule: Rule | None, runners_up: int
) -> Answers:
    """With each record's labels from the likeliest down. One that is not `informed` has none."""
    ranking = np.argsort(-shares, axis=1, kind="stable")
    shares = np.take_along_axis(shares, ranking, 1).round(DECIMALS)
    regions = rule.regions(np.clip(shares, _LEAST_DOUBT, 1 - _LEAST_DOUBT)) if rule else np.full(shares.shape, NEGATIVE)
    counts = (predicted.sum(1) * informed).tolist()
    undismissed = ((regions != NEGATIVE).sum(1) * informed).tolist()
    with_runners_up = np.add(counts, min(runners_up, len(labels))) * informed
    shown = np.maximum(undismissed, with_runners_up).tolist()
    names = [[labels[number] for number in row[:size].tolist()] for row, size in zip(ranking, shown)]
    answers: Answers = {
        "predicted": [row[:count] for row, count in zip(names, counts)],
        "confidence": [dict(zip(map(str, row), numbers[: len(row)].tolist())) for row, numbers in zip(names, shares)],
    }
    if rule:
        answers["region"] = [
            {str(name): REGIONS[place] for name, place in zip(row[:size], places)}
            for row, places, size in zip(names, regions, undismissed)
        ]
        answers["costs"] = [rule.losses] * len(shares)
    return answers
