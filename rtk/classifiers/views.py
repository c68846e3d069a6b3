"""The learners whose views of a record the linear classifier blends."""

from dataclasses import dataclass

import numpy as np

from rtk.classifiers import tables
from rtk.classifiers.regression import Ridge, balanced_targets, complement_bayes, conjugate_gradients, relevance
from rtk.classifiers.tables import Table
from rtk.core.arrays import Array, ratio
from rtk.core.sparse import Matrix, Sparse, columns

PENALTY, TOLERANCE = 0.5, 0.04
LONG_TEXT_PENALTY = 0.2
"""A long text holds enough evidence to be fitted closely, and naive Bayes adds nothing to that."""
VALUES_PENALTY, VALUES_TOLERANCE = 0.05, 4e-5
EMBEDDING_PENALTY, EMBEDDING_TOLERANCE = 1.0, 0.01
BAYES_SMOOTHING = 0.1
SMOOTHING_AFTER_SELECTION = 1.0
"""A rare term is selected for having kept to one class, which it often did by chance."""


@dataclass
class View:
    table: Table
    """Learnt from all the training records."""
    held_scores: Array
    """Held-out records × classes, each by a table that was learnt without the record."""
    usual_gain: float = 0.0
    """For when nothing can be held out."""


def of_text(features: Matrix, members: Sparse, selected: bool, are_long: bool) -> list[Table]:
    """Ridge regression that leans on the telling features; and for a whole table, complement naive Bayes."""
    ridge, membership = Ridge(features), members.csr()
    inside = abs(ridge.features).T @ membership
    sizes = membership.sum(0)
    freedom = relevance(ridge.features, inside, sizes)
    heights = np.sqrt(ratio(sizes.mean(), sizes))  # as in `balanced_targets`, which needs all classes at once
    luck = 1 / members.width  # how easily a rare feature keeps to one class by chance

    def solve(classes: slice) -> Array:
        targets = columns(membership, classes).toarray() * heights[classes]
        if targets.shape[1] == members.width:  # What all classes share changes no answer, and slows the solver.
            targets -= targets.mean(1, keepdims=True)
        return ridge.solve(targets, LONG_TEXT_PENALTY if are_long else PENALTY + luck, TOLERANCE, freedom)

    table = tables.solved(solve, features.shape[1], members.width)
    if are_long or not isinstance(table, np.ndarray):
        return [table]
    smoothing = SMOOTHING_AFTER_SELECTION if selected else max(luck, BAYES_SMOOTHING)
    return [table, complement_bayes(inside.toarray(), smoothing)]


def of_values(features: Matrix, members: Sparse) -> list[Table]:
    targets = balanced_targets(members.csr().toarray().astype(float))
    return [Ridge(features).solve(targets - targets.mean(1, keepdims=True), VALUES_PENALTY, VALUES_TOLERANCE)]


def of_embeddings(embeddings: Array, targets: Array) -> list[Table]:
    """Ridge regression on columns of equal spread, so that their units do not matter.

    The last column of `embeddings` is a constant 1, whose coefficients undo the centring.
    """
    means = embeddings.mean(0, dtype=float).astype(np.float32)
    points = embeddings - means
    spreads = np.sqrt(np.einsum("ij,ij->j", points, points) / len(points))
    scales = ratio(np.ones(1, np.float32), spreads * np.count_nonzero(spreads) ** 0.5)
    points *= scales

    def times(weights: Array) -> Array:
        image: Array = points.T @ (points @ weights) + EMBEDDING_PENALTY * weights
        return image

    table = conjugate_gradients(times, points.T @ targets, EMBEDDING_TOLERANCE) * scales[:, None]
    table[-1] = targets.mean(0) - means @ table
    return [table]
