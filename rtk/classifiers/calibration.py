"""From scores to probabilities, by a softmax fitted on records that the model had not seen."""

from collections.abc import Iterator

import numpy as np

from rtk.text.arrays import Array

NO_SPREAD = 1e-5
"""Scores this close say nothing, as when no held-out record shares a term with the rest."""
FOLDS = 5
ENOUGH = 350
"""Held-out records. More would hardly change a fit of one or two numbers."""


def stratified_folds(classes: Array, count: int, seed: int = 0) -> Array:
    """The fold of each record: each class is shuffled, and dealt round."""
    shuffled = np.random.RandomState(seed).permutation(len(classes))
    folds = np.empty(len(classes), np.int64)
    folds[shuffled[np.argsort(classes[shuffled], kind="stable")]] = np.arange(len(classes)) % count
    return folds


def held_out(classes: Array) -> Iterator[Array]:
    """Marks one fold after another, until enough records were held out. A class's only record never is."""
    folds = np.where(np.bincount(classes)[classes] > 1, stratified_folds(classes, FOLDS), FOLDS)
    for fold in range(FOLDS):
        if np.count_nonzero(folds < fold) < ENOUGH and (folds == fold).any():
            yield folds == fold


def softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    shares: Array = odds / odds.sum(-1, keepdims=True)
    return shares


def fit_gains(scores: Array, classes: Array) -> Array:
    """The gains g ≥ 0 under which softmax(scores · g) is likeliest. `scores` is records × classes × views.

    Targets are smoothed by one imagined error, so that a few flawless records do not claim certainty.
    """
    records, count, views = scores.shape
    targets = (np.eye(count)[classes] * records + 1 / count * 2) / (records + 2)
    scores = scores - scores.mean(1, keepdims=True)
    spread = np.maximum(scores.std((0, 1), dtype=float), NO_SPREAD)
    scores = scores / spread
    # The first view always counts, or a useless fit would erase the ranking of the classes.
    least = np.eye(views)[0] * 0.01

    def loss(gains: Array) -> float:
        return float(-(targets * np.log(softmax(scores @ gains) + 1e-300)).sum() + gains[1:] @ gains[1:])

    gains, prior = least, 2.0 * (least == 0)
    for _ in range(30):
        shares = softmax(scores @ gains)
        centred = scores - (shares[..., None] * scores).sum(1, keepdims=True)
        slope = np.tensordot(shares - targets, scores) + prior * gains
        curve = np.tensordot(centred * shares[..., None], centred, ([0, 1], [0, 1])) + np.diag(prior + 1e-9)
        free = (gains > least) | (slope < 0)
        step = np.zeros(views)
        step[free] = np.linalg.solve(curve[np.ix_(free, free)], slope[free])
        current = loss(gains)
        while np.abs(step).max() > 1e-4 and loss(np.maximum(gains - step, least)) > current:
            step /= 2
        if np.abs(step).max() <= 1e-4:
            break
        gains = np.maximum(gains - step, least)
    fitted: Array = gains / spread
    return fitted
