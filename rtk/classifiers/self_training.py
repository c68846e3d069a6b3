"""Guessing the classes of unlabelled records, to learn from them too.

Complement naive Bayes labels them softly, learns from its own labels, and labels them again. Left alone, that lets
one class swallow the others, so every round deals the records out to the classes in given shares. Those start as
the shares among the labelled records, which may be far from the truth. If a class then draws too many held-out
records of other classes, it was dealt too much, and its share is cut. With too few records to hold any out, the
shares are equal.
"""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from rtk.classifiers import tables
from rtk.classifiers.blending import TrainingSet
from rtk.classifiers.calibration import softmax
from rtk.classifiers.regression import Ridge, balanced_targets, complement_bayes
from rtk.classifiers.views import BAYES_SMOOTHING, TOLERANCE, View
from rtk.core.arrays import Array, ratio
from rtk.core.sparse import Matrix, Sparse, columns

ROUNDS = 9
SHARPNESS = 4.0
"""The standard deviation of the logits from which soft labels are made."""
LABELLED_WEIGHT = 3
IMAGINED_RIGHT = 2
"""Held-out records of each class, so that a few wrong ones do not move its share far."""
PENALTY = 0.6
USUAL_GAIN, LEAST_AGREEMENT = 2.5, 0.85
"""Where nothing can be held out: the gain over ln(classes), and how many labels the guesses must bear out."""
FEW_HELD_OUT, FEW_A_CLASS, FEW_TERMS = 40, 3, 50
MOST_CELLS = 1 << 22
"""Of unlabelled records × classes, and of features × classes. Beyond that, the commonest features are used."""


class _Guesser:
    """One that is taught by all labelled records but a fold, which may be empty."""

    def __init__(self, labelled: Matrix, members: Array, held: Array, unlabelled: Matrix) -> None:
        self.taught, self.members, self.held_out = labelled[~held], members[~held], labelled[held]
        self.unlabelled = unlabelled
        self.guesses = np.zeros((unlabelled.shape[0], members.shape[1]), np.float32)

    def guess(self, shares: Array, own_weight: Array) -> Array:
        """One round. It gives the soft labels that the held-out records would have had."""
        inside = self.taught.T @ self.members
        if self.guesses.any():
            inside = LABELLED_WEIGHT * inside + self.unlabelled.T @ self.guesses
        table = complement_bayes(inside, BAYES_SMOOTHING)
        # Without taking back its own vote, a record would only ever confirm its first label.
        scores = self.unlabelled @ table - own_weight * self.guesses
        scores -= scores.mean(1, keepdims=True)
        gain = ratio(np.array(SHARPNESS, np.float32), scores.std())
        self.guesses, factors = _dealt(softmax(gain * scores), shares)
        return softmax(gain * (self.held_out @ table) + np.log(factors))

    def agreement(self) -> float:
        """The share of labelled records that the guesses alone would classify rightly. It falls if they drift."""
        scores = self.taught @ complement_bayes(self.unlabelled.T @ self.guesses, BAYES_SMOOTHING)
        return float(np.mean(scores.argmax(1) == self.members.argmax(1)))

    def table(self) -> Array:
        from scipy.sparse import vstack

        targets = balanced_targets(np.concatenate([self.members, self.guesses]))
        ridge = Ridge(vstack([self.taught, self.unlabelled], format="csr"))
        return ridge.solve(targets - targets.mean(1, keepdims=True), PENALTY, TOLERANCE)


def _dealt(labels: Array, shares: Array) -> tuple[Array, Array]:
    """The soft labels, with a factor for each class that brings its mean near its share (Sinkhorn); and the factors."""
    labels = labels + np.float32(1e-9)
    factors = np.ones(len(shares), np.float32)
    for _ in range(8):
        factors = (shares * len(labels) / ((1 / (labels @ factors)) @ labels)).astype(np.float32)
    return labels * factors / (labels @ factors)[:, None], factors


def _corrected(shares: Array, held_members: Array, held_labels: Array) -> Array:
    confusion = held_members.T @ held_labels + IMAGINED_RIGHT * np.eye(len(shares))
    drawn = shares @ (confusion / confusion.sum(1, keepdims=True))
    corrected: Array = np.maximum(shares * shares / drawn, 1e-4)
    corrected /= corrected.sum()
    return corrected


def are_like_keywords(terms: Sparse, classes: int, folds: list[Array]) -> bool:
    """Whether the labelled records are so few and brief that `agreement` is a better test than holding some out."""
    are_few = sum(map(np.count_nonzero, folds)) <= FEW_HELD_OUT and len(terms) <= FEW_A_CLASS * classes
    return are_few and bool(terms.sizes.mean() <= FEW_TERMS)


def view(features: Sparse, training: TrainingSet, unseen: Sequence[Matrix]) -> View:
    """The rows of `features` are those of the training set, and then the unlabelled. `unseen` has each fold's."""
    members, pool = training.members.csr().toarray(), training.pool
    count, classes = members.shape
    features = features.take(slice(0, count + MOST_CELLS // classes))
    holders = np.bincount(features.indices, minlength=features.width)
    used = tables.places_of_largest(holders, MOST_CELLS // classes)
    places = np.full(features.width, -1, np.int32)
    places[used] = np.arange(len(used))
    rows = features.with_data(np.abs(features.data)).renumbered(places, len(used))
    labelled, unlabelled = rows.take(slice(0, count)).csr(), rows.take(slice(count, None)).csr().tocsc()
    totals = LABELLED_WEIGHT * labelled.sum(0) + unlabelled.sum(0)
    own_weight = (unlabelled.power(2) @ (1 / (totals * (1 - 1 / classes) + BAYES_SMOOTHING)))[:, None]

    by_fold = [_Guesser(labelled, members, held, unlabelled) for held in training.folds]
    taught_by_all = _Guesser(labelled, members, np.zeros(count, bool), unlabelled)
    shares = members.mean(0, dtype=float) if training.folds else np.full(classes, 1 / classes)
    for _ in range(ROUNDS):
        held_labels = pool.map(_Guesser.guess, [*by_fold, taught_by_all], repeat(shares), repeat(own_weight))
        shares = _corrected(shares, training.held_members, np.concatenate(list(held_labels)))

    whole = pool.submit(taught_by_all.table)
    held_scores = list(pool.map(lambda guesser, held: columns(held, used) @ guesser.table(), by_fold, unseen))

    def spread_out(some: slice) -> Array:
        narrow = whole.result()[:, some]
        table = np.zeros((features.width, narrow.shape[1]), np.float32)
        table[used] = narrow
        return table

    table = tables.solved(spread_out, features.width, classes)
    usual_gain = USUAL_GAIN * np.log(classes) if taught_by_all.agreement() >= LEAST_AGREEMENT else 0.0
    return View(table, np.concatenate([members[:0], *held_scores]), usual_gain)
