"""The linear learners. Each takes records × features and records × classes, and gives features × classes."""

from collections.abc import Callable

import numpy as np

from rtk.core.arrays import Array, ratio
from rtk.core.sparse import Matrix, Sparse

MOST_ITERATIONS = 200
MANY_RECORDS = 5000
LEAST_RELEVANCE = 0.01


def conjugate_gradients(
    times: Callable[[Array], Array], targets: Array, tolerance: float, start: Array | None = None
) -> Array:
    """The x with times(x) = targets, for all columns at once. `times` is symmetric and positive definite."""
    solution = np.zeros_like(targets) if start is None else start.copy()
    residual = targets.copy() if start is None else targets - times(start)
    direction, left = residual.copy(), _dots(residual, residual)
    enough = _dots(targets, targets).sum() * tolerance**2
    for _ in range(MOST_ITERATIONS):
        if left.sum() <= enough:
            break
        image = times(direction)
        step = ratio(left, _dots(direction, image))
        solution += step * direction
        image *= step
        residual -= image
        before, left = left, _dots(residual, residual)
        direction *= ratio(left, before)
        direction += residual
    return solution


def _dots(left: Array, right: Array) -> Array:
    dots: Array = np.einsum("ij,ij->j", left, right)
    return dots


def balanced_targets(members: Array) -> Array:
    """Halfway to balanced classes: small ones are heard without being guessed at."""
    targets: Array = members * np.sqrt(ratio(members.mean(), members.mean(0)))
    return targets


class Ridge:
    """W = SXᵀ(XSXᵀ + λI)⁻¹Y, where the diagonal S says how freely each feature may be used.

    Most features of a text occur in no other. They add only to the diagonal of XSXᵀ, so the iterations skip them.
    """

    def __init__(self, features: Matrix) -> None:
        self.features = features.tocsc()  # Both products then walk the large table of coefficients in order.
        holders = np.diff(self.features.indptr)
        self._shared_columns, self._lone_columns = np.flatnonzero(holders > 1), np.flatnonzero(holders == 1)
        self._shared = self.features[:, self._shared_columns]
        self._lone_squares = self.features[:, self._lone_columns].power(2)

    def solve(self, targets: Array, penalty: float, tolerance: float, freedom: Array | None = None) -> Array:
        """`freedom` is S, as one column or as one for each class."""
        if freedom is None:
            freedom = np.ones((self.features.shape[1], 1), targets.dtype)
        if len(targets) > MANY_RECORDS:
            return self._solve_by_features(targets, penalty, tolerance / 5, freedom)
        return self._weights(conjugate_gradients(self._kernel(penalty, freedom), targets, tolerance), freedom)

    def solve_hinged(
        self, targets: Array, penalty: float, tolerance: float, freedom: Array, counted: Array, rounds: int
    ) -> Array:
        """With the squared hinge loss of an SVM: a score above a target of 1, or below one of 0, is no error.

        Each round is least squares on the cells that the round before left short. `counted` marks those of the first.
        """
        kernel, dual = self._kernel(penalty, freedom), np.zeros_like(targets)

        def times(table: Array) -> Array:
            image: Array = kernel(table) * counted
            return image

        for number in range(rounds):
            if number:
                scores = kernel(dual) - penalty * dual
                counted = np.where(targets > 0, scores < 1, scores > 0)
            dual = conjugate_gradients(times, targets * counted, tolerance, dual * counted)
        return self._weights(dual, freedom)

    def _diagonal(self, penalty: float, freedom: Array) -> Array:
        diagonal: Array = self._lone_squares @ freedom[self._lone_columns] + penalty
        return diagonal

    def _kernel(self, penalty: float, freedom: Array) -> Callable[[Array], Array]:
        """Multiplies by XSXᵀ + λI."""
        shared, transposed, shared_freedom = self._shared, self._shared.T, freedom[self._shared_columns]
        diagonal = self._diagonal(penalty, freedom)

        def times(dual: Array) -> Array:
            weights = transposed @ dual
            weights *= shared_freedom
            image: Array = shared @ weights
            image += diagonal * dual
            return image

        return times

    def _weights(self, dual: Array, freedom: Array) -> Array:
        weights: Array = self.features.T @ dual
        weights *= freedom
        return weights

    def _solve_by_features(self, targets: Array, penalty: float, tolerance: float, freedom: Array) -> Array:
        """The same W from (XᵀD⁻¹X + S⁻¹)W = XᵀD⁻¹Y. With its columns scaled, this needs no more steps as X grows."""
        shared, transposed, penalties = self._shared, self._shared.T, 1 / freedom[self._shared_columns]
        diagonal = self._diagonal(penalty, freedom)
        scales = (penalties * (transposed.power(2) @ (1 / diagonal) + penalties)) ** -0.25

        def times(scaled: Array) -> Array:
            weights = scales * scaled
            image: Array = transposed @ (shared @ weights / diagonal) + penalties * weights
            image *= scales
            return image

        found = scales * conjugate_gradients(times, scales * (transposed @ (targets / diagonal)), tolerance)
        weights = self._weights((targets - shared @ found) / diagonal, freedom)
        weights[self._shared_columns] = found
        return weights


def relevance(features: Matrix, inside: Matrix, sizes: Array) -> Array:
    """How much each feature tells of the class: √KL(P(class | feature) ‖ P(class)), as a column.

    `features` is by column, and `inside` is its sum by feature and class. A feature starts with a few imagined
    records of all classes, so that a rare one proves little. The result leaves a mean record of length 1.
    """
    cells = Sparse.of(inside)
    shares = (sizes / sizes.sum()).astype(np.float32)[cells.indices]
    imagined = np.float32(min(len(sizes), 20) / 2 + 1)
    holders = np.diff(features.indptr).astype(np.float32)
    absent = imagined / (holders + imagined)  # P(class | feature) / P(class), for a class that lacks the feature
    lift = cells.data * cells.spread(ratio(1 - absent, cells.row_sums(cells.data))) / shares + cells.spread(absent)
    divergence = cells.row_sums(shares * lift * np.log(lift)) + (1 - cells.row_sums(shares)) * absent * np.log(absent)
    freedom = np.sqrt(np.maximum(divergence, 0)) + np.float32(LEAST_RELEVANCE)
    mean_square = np.square(features.data) @ np.repeat(freedom, np.diff(features.indptr)) / features.shape[0]
    return ratio(freedom, mean_square)[:, None]


def complement_bayes(inside: Array, smoothing: float) -> Array:
    """−ln P(feature | any other class), but for a constant of each feature. `inside` is features × classes."""
    totals = (inside @ np.ones(inside.shape[1], inside.dtype))[:, None]  # far faster than a sum along a short axis
    outside = totals - inside
    np.maximum(outside, 0, out=outside)
    outside += smoothing
    sums = np.ones(len(inside), inside.dtype) @ outside
    outside *= sums.mean() / sums
    weights: Array = np.log(np.divide(totals + smoothing, outside, out=outside), out=outside)
    weights *= totals > 0
    return weights
