"""Learning a classifier together with the stages before it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from typing import Any

import numpy as np

from rtk.classifiers import calibration
from rtk.core.documents import Documents
from rtk.core.stage import spans
from rtk.errors import DataError
from rtk.runtime.steps import Step

_PREDICTED_AT_ONCE = 2048


def unlearnt(step: Step) -> Step:
    """A step with the same settings, which knows nothing yet."""
    stage: Any = step.stage
    if not stage.learns:
        return step
    kept = {*stage.settings, "numeric", "characters", "rule"}
    fresh = type(stage)(**{part.name: getattr(stage, part.name) for part in fields(stage) if part.name in kept})
    if stage.command == "classify":
        fresh.runners_up, fresh.explain = stage.runners_up, stage.explain
    return Step(fresh, "fit")


def fit(steps: list[Step], documents: Documents) -> None:
    """The documents are already segmented."""
    if not len(documents):
        raise DataError("nothing to learn from: the input has no records")
    selects = any(getattr(step.stage, "supervised", False) for step in steps)
    sharpness = _sharpness(steps, documents) if selects else 1.0
    _learn(steps, documents)
    classifier: Any = steps[-1].stage
    classifier.gains = classifier.gains * sharpness


def _learn(steps: list[Step], documents: Documents) -> None:
    for step in steps:
        if step.mode == "fit":
            step.learn(documents)
            if step is not steps[-1]:
                step.stage.apply(documents)


def _sharpness(steps: list[Step], documents: Documents) -> float:
    """A classifier calibrates on records that helped to select its terms, and so is too sure. This is the factor
    that puts it right on records which the whole chain has not seen."""
    classes, logits, truth = documents.classes()[1], [], []
    for held in calibration.held_out(classes, documents.tokens.row_keys()):
        *earlier, last = fresh = [unlearnt(step) for step in steps if step.mode == "fit"]
        _learn(fresh, documents.take(np.flatnonzero(~held)))
        unseen = documents.take(np.flatnonzero(held))
        for step in earlier:
            step.stage.apply(unseen)
        classifier: Any = last.stage
        scores, informed = classifier.logits(unseen)
        logits.append(scores[informed])
        truth.append(classes[held][informed])
    gains = calibration.fit_gains(logits, truth)
    return 1.0 if gains is None else float(gains[0])


def out_of_fold(
    steps: list[Step], documents: Documents, count: int, track: Callable[[range], Iterable[int]]
) -> Iterator[Documents]:
    """Every record, with the answers of a chain that learnt from the other folds."""
    if len(documents) < count:
        raise DataError(f"nothing to cross-validate: {len(documents)} records cannot fill {count} folds")
    classes = documents.classes()[1]
    folds = calibration.stratified_folds(classes, count, seed=1)
    for fold in track(range(count)):
        if classes.any() and not np.ptp(classes[folds != fold]):
            raise DataError(f"without fold {fold + 1} only one class is left: give two classes two records each")
        fresh = [unlearnt(step) for step in steps if step.mode == "fit"]
        fit(fresh, documents.take(np.flatnonzero(folds != fold)))
        rows = np.flatnonzero(folds == fold)
        for span in spans(0, len(rows), _PREDICTED_AT_ONCE):
            held = documents.take(rows[span])
            for step in fresh:
                step.stage.apply(held)
            held.answers["fold"] = [fold + 1] * len(held)
            yield held
