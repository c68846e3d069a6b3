"""Lists of labels: a yes or no for each label, learnt and calibrated on its own."""

import math

import numpy as np

from rtk.classifiers import calibration, tables
from rtk.classifiers.regression import Ridge
from rtk.classifiers.tables import Table
from rtk.core.arrays import Array, ratio
from rtk.core.sparse import Matrix, Sparse, columns

FIRST_PENALTY, FIRST_TOLERANCE = 0.3, 0.12
PENALTY, TOLERANCE, ROUNDS = 0.2, 0.1, 3
DOUBTFUL = 0.02
"""The SVM starts from the members of a label, and the other records that ridge regression scores above this."""
LABELS_AT_ONCE, STRONGEST = 24, 10_000
"""The SVM learns so many labels together, from so many features."""
LENGTH_POWER = 0.3
LIKELY = 0.45
"""F1 is highest when the threshold is half of F1 itself, so a little below one half."""
USUAL_ODDS = np.array([7.0, -5.0, -1.0, 13.0, -3.0, -5.0])
"""The weight of each piece of `evidence`, until held-out records say otherwise."""
DOUBT = np.array([5.0, 4.0, 2.0, 5.0, 3.0, 2.0])
"""How far each is expected to differ from that."""


def lengthened(features: Sparse, words: Array) -> Sparse:
    """A long text has more labels, so the words that tell of one should fade less than unit length makes them."""
    return features.with_data(features.data * features.spread(((words + 1) ** LENGTH_POWER).astype(np.float32)))


def learn(features: Matrix, members: Sparse) -> list[Table]:
    """A label often hangs on a few words. Ridge regression finds them, and an SVM then leans on them."""
    ridge, membership = Ridge(features), members.csr()
    mean_square = float(features.data @ features.data) / len(members)

    def solve(targets: Array) -> Array:
        table = ridge.solve(targets, FIRST_PENALTY * mean_square, FIRST_TOLERANCE)
        strongest = tables.places_of_largest(np.einsum("ij,ij->i", table, table), STRONGEST)
        narrow, freedom = columns(ridge.features, strongest), np.abs(table[strongest])
        lengths = np.einsum("ij,ij->j", narrow.power(2).T @ targets, freedom)
        freedom *= ratio(targets.sum(0), lengths)  # A mean member of each label then has length 1.
        doubtful = (targets > 0) | (narrow @ table[strongest] > DOUBTFUL)
        table[strongest] += Ridge(narrow).solve_hinged(targets, PENALTY, TOLERANCE, freedom, doubtful, ROUNDS)
        return table / 2

    def solve_labels(labels: slice) -> Array:
        targets = columns(membership, labels).toarray().astype(features.dtype)
        groups = np.array_split(targets, math.ceil(targets.shape[1] / LABELS_AT_ONCE), axis=1)
        return np.hstack([solve(np.ascontiguousarray(group)) for group in groups])

    return [tables.solved(solve_labels, features.shape[1], members.width)]


def evidence(scores: Array) -> Array:
    """Records × labels × 6: the score, the best other score and 1; first for a record's best label, then for others.

    A low score means more in the best label, since most records have some label.
    """
    ordered = np.sort(np.column_stack([scores, np.zeros(len(scores))]), axis=1)
    is_best = scores >= ordered[:, -1:]
    rivals = np.where(is_best, ordered[:, -2:-1], ordered[:, -1:])
    pieces = np.stack([scores, rivals, np.ones_like(rivals)], -1)
    return np.concatenate([pieces * is_best[..., None], pieces * ~is_best[..., None]], -1)


def log_losses(logits: Array, members: Array) -> Array:
    losses: Array = np.logaddexp(0, logits) - members * logits
    return losses


def fit_odds(scores: Array, members: Array) -> Array:
    """The weights of a logistic regression on the evidence of held-out records, which all labels share."""
    rows, truth = evidence(scores).reshape(-1, len(USUAL_ODDS)), members.ravel()

    def loss(weights: Array) -> float:
        prior = np.square((weights - USUAL_ODDS) / DOUBT).sum() / 2
        return float(log_losses(rows @ weights, truth).sum() + prior)

    weights, least = USUAL_ODDS, loss(USUAL_ODDS)
    for _ in range(30):
        shares = calibration.sigmoid(rows @ weights)
        slope = (shares - truth) @ rows + (weights - USUAL_ODDS) / DOUBT**2
        step = np.linalg.solve((rows.T * (shares * (1 - shares))) @ rows + np.diag(DOUBT**-2), slope)
        while np.abs(step).max() > 0.01 and (tried := loss(weights - step)) > least:
            step /= 2
        if np.abs(step).max() <= 0.01:
            break
        weights, least = weights - step, tried
    return weights


def knee_for(held_out: int) -> float:
    """The fewer the records behind the odds, the sooner high ones are `bent`."""
    return float(np.clip(held_out**0.5 / 8, calibration.KNEES[0], calibration.KNEES[-1]))


def probabilities(scores: Array, odds: Array, knee: float) -> Array:
    return calibration.sigmoid(calibration.bent((evidence(scores) * odds).sum(2), knee))


def chosen(shares: Array, at_least_one: bool) -> Array:
    """Marks the labels to predict."""
    marks: Array = shares > LIKELY
    if at_least_one:
        marks[np.arange(len(shares)), shares.argmax(1)] = True
    return marks
