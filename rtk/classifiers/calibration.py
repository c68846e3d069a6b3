"""From scores to probabilities, by a softmax fitted on records that the model had not seen."""

from collections.abc import Iterator

import numpy as np

from rtk.core.arrays import Array

NO_SPREAD = 1e-5
"""Scores this close say nothing, as when no held-out record shares a term with the rest."""
FOLDS = 5
ENOUGH = 350
"""Held-out records. More would hardly change a fit of one or two numbers."""
ENOUGH_AFTER_SELECTION = 2000
"""Many of these are left with no term that can be trusted."""
ENOUGH_TO_COMPARE = 4000
"""For telling whether an embedding or unlabelled text helps."""
MOST_CELLS = 1 << 21
"""Of held-out records × classes."""
CAUTION, CAUTION_WITH_UNLABELLED = 1.75, 0.6
"""Scores are divided by 1 + this / √(held-out records). Beside an archive, they hardly sway the IDF."""
KNEES = (1.0, 1.5, 2.0, 3.0, 4.0, 6.0)


def stratified_folds(classes: Array, count: int, seed: int = 0) -> Array:
    """The fold of each record: each class is shuffled, and dealt round."""
    shuffled = np.random.RandomState(seed).permutation(len(classes))
    folds = np.empty(len(classes), np.int64)
    folds[shuffled[np.argsort(classes[shuffled], kind="stable")]] = np.arange(len(classes)) % count
    return folds


def held_out(classes: Array, contents: Array, enough: int) -> Iterator[Array]:
    """Marks one fold after another, until enough records were held out.

    Records of equal content stay together, and every class keeps a record to learn from.
    """
    _, firsts, kinds = np.unique(contents, return_index=True, return_inverse=True)
    folds = stratified_folds(classes[firsts], FOLDS)[kinds]
    spread = np.zeros((classes.max() + 1, FOLDS), bool)
    spread[classes, folds] = True
    folds[spread.sum(1)[classes] < 2] = FOLDS  # A class that lies in a single fold is never held out.
    for fold in range(FOLDS):
        if np.count_nonzero(folds < fold) < enough and (folds == fold).any():
            yield folds == fold


def softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    shares: Array = odds / odds.sum(-1, keepdims=True)
    return shares


def sigmoid(logits: Array) -> Array:
    shares: Array = (1 + np.tanh(logits / 2)) / 2
    return shares


def bent(odds: Array, knee: float) -> Array:
    """Log-odds x > 0 become knee · asinh(x / knee).

    A linear score takes twice the evidence for twice the proof. But some records mislead, however strongly they speak.
    """
    lowered: Array = np.minimum(odds, knee * np.arcsinh(np.maximum(odds, 0) / knee))
    return lowered


def tempered(logits: Array, knee: float) -> Array:
    """The softmax, with the odds of the best class `bent`. A knee of 0 bends nothing."""
    shares = softmax(logits)
    if not knee:
        return shares
    rows, best = np.arange(len(shares)), shares.argmax(1)
    others = logits.astype(float)
    others[rows, best] = -np.inf
    runner_up = others.max(1)
    odds = logits[rows, best] - runner_up - np.log(np.exp(others - runner_up[:, None]).sum(1))
    confidence = sigmoid(bent(odds, knee))
    shares = softmax(others)
    shares *= 1 - confidence[:, None]
    shares[rows, best] = confidence
    return shares


def fit_tempering(logits: Array, classes: Array, caution: float) -> tuple[float, float]:
    """A factor for the logits of new records, and the knee that suits held-out ones.

    A few held-out records flatter a model: its gains were fitted to them, and their terms are in its IDF.
    """
    if not len(classes):
        return 1.0, KNEES[0]
    factor = 1 / (1 + caution / len(classes) ** 0.5)
    right = logits.argmax(1) == classes

    def loss(knee: float) -> float:
        confidence = tempered(logits, knee).max(1)
        return float(-np.log(np.where(right, confidence, 1 - confidence) + 1e-12).sum())

    return factor, min(KNEES, key=loss)


def fit_gains(parts: list[Array], truths: list[Array]) -> Array | None:
    """The gains g ≥ 0 under which softmax(scores · g) is likeliest, if the scores say anything.

    A part is records × classes, or × views as well. Targets are smoothed by two imagined guesses, so that a few
    flawless records do not claim certainty.
    """
    if not any(np.ptp(part, axis=1).max(initial=0) > NO_SPREAD for part in parts):
        return None
    scores, classes = np.atleast_3d(np.concatenate(parts)), np.concatenate(truths)
    records, count, views = scores.shape
    targets = ((classes[:, None] == np.arange(count)) * records + 1 / count * 2) / (records + 2)
    scores = scores - scores.mean(1, keepdims=True)
    spread = np.maximum(scores.std((0, 1), dtype=float), NO_SPREAD)
    scores = scores / spread
    # The first view always counts, or a useless fit would erase the ranking of the classes.
    least = np.eye(views)[0] * 0.01

    def loss(gains: Array) -> float:
        return float(-(targets * np.log(softmax(scores @ gains) + 1e-300)).sum() + gains[1:] @ gains[1:])

    # Newton's method. A gain that is at its least, and would go lower, sits out the step.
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
