"""Classifiers that keep their training records and ask the nearby ones."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from rtk.classifiers import calibration
from rtk.classifiers.answers import Judgement
from rtk.classifiers.explaining import margins
from rtk.classifiers.scaled import ScaledClassifier
from rtk.core import distance
from rtk.core.arrays import Array, expect, no_integers, ratio, require
from rtk.core.distance import Points
from rtk.core.documents import Documents
from rtk.core.euclidean import Table
from rtk.core.sparse import Sparse

TEXT_NEIGHBOURS, NUMERIC_NEIGHBOURS = 35, 5
ABSTAINING = 8.0


@dataclass
class _Memory(ScaledClassifier):
    needs_scipy = True
    compares_values = True
    unmergeable = "the model holds records, not counts"
    shows_neighbours: ClassVar[bool] = False

    examples: Sparse = field(default_factory=Sparse)
    example_classes: Array = field(default_factory=no_integers)

    def validate(self) -> None:
        super().validate()
        expect(self.example_classes, "i", len(self.examples), low=0, high=len(self.classes))
        require(len(self.examples) and self.examples.width == len(self.vocabulary), "examples")
        if self.numeric:
            self.attributes.check(self.examples.with_gaps())

    def _points(self, matrix: Sparse) -> Points:
        if not self.numeric:
            return matrix
        nominal = self.attributes.nominal
        return Table.of(self.scaled(matrix.with_gaps(), nominal), nominal)

    def _scores(self, asked: Points, known: Points, classes: Array) -> tuple[Array, Array]:
        """Records × classes, and how many known records are near enough to speak for each record."""
        raise NotImplementedError

    def _votes(self, near: Sparse, classes: Array) -> Array:
        """Records × classes, from a row of weighted neighbours for each record."""
        return Sparse(near.indptr, classes[near.indices], near.data, len(self.classes)).dense()

    def _asked(self, asked: Points, known: Points, classes: Array) -> tuple[Array, Array]:
        """Equal rows are asked about once: where there are many, each also has many tied neighbours."""
        distinct, places = distance.distinct(asked)
        scores, found = self._scores(distinct, known, classes)
        return scores[places], found[places]

    def fit(self, matrix: Sparse, classes: Array, documents: Documents) -> None:
        self.examples, self.example_classes = matrix, classes
        points = self._points(matrix)
        parts, truth = [], []
        for held in self.folds(matrix, classes):
            asked, known = np.flatnonzero(held), np.flatnonzero(~held)
            asked = asked[:: len(asked) // (4 * calibration.ENOUGH) + 1]
            unseen = self._points(self.as_unseen(matrix, classes, asked))
            scores, found = self._asked(unseen, points.take(known), classes[known])
            parts.append(scores[found > 0])
            truth.append(classes[asked][found > 0])
        self.calibrate(parts, truth)

    def judge(self, matrix: Sparse, documents: Documents) -> Judgement:
        scores, found = self._asked(self._points(matrix), self._points(self.examples), self.example_classes)
        is_blank = matrix.sizes == 0
        neighbours = found if self.shows_neighbours else None
        return Judgement(scores, ~is_blank | self.numeric, remote=(found == 0) | is_blank, neighbours=neighbours)

    def credit(self, matrix: Sparse, winners: Array) -> Array:
        """By how much more each entry resembles the mean of the winning class than that of all classes."""
        count = len(self.classes)
        sizes = np.bincount(self.example_classes, minlength=count)
        sums = self.examples.by_class(self.example_classes, count)
        if not self.scaling:
            return margins(ratio(sums, sizes)[matrix.indices] * matrix.data[:, None], matrix.spread(winners))
        means = ratio(sums, self.examples.binary().by_class(self.example_classes, count))[matrix.indices]
        likeness = -np.abs(means - matrix.data[:, None]) / self.scaling.span[matrix.indices, None]
        for column in np.flatnonzero(self.attributes.nominal).tolist():
            entries = matrix.indices == column
            likeness[entries] = ratio(self._holders(column), sizes)[matrix.data[entries].astype(np.int64)]
        return margins(likeness, matrix.spread(winners))

    def _holders(self, column: int) -> Array:
        """The training records by nominal value and class. A last row, of zeros, answers for an unseen value."""
        entries = self.examples.indices == column
        holders = np.zeros((len(self.attributes.levels[column] or []) + 1, len(self.classes)))
        codes = self.examples.data[entries].astype(np.int64)
        np.add.at(holders, (codes, self.example_classes[self.examples.rows[entries]]), 1)
        return holders


@dataclass
class Knn(_Memory):
    """Text neighbours vote by their cosine, and numeric ones by the inverse of their distance."""

    settings = (*ScaledClassifier.settings, "neighbours")

    neighbours: int = 0
    abstaining: float = 0.0
    """A vote for no class, so that a text with few and faint neighbours is not sure of them."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.neighbours = self.neighbours or (NUMERIC_NEIGHBOURS if self.numeric else TEXT_NEIGHBOURS)
        require(self.neighbours > 0 and self.abstaining >= 0, "settings")

    def fit(self, matrix: Sparse, classes: Array, documents: Documents) -> None:
        self.abstaining = 0.0 if self.numeric else ABSTAINING
        super().fit(matrix, classes, documents)

    def _scores(self, asked: Points, known: Points, classes: Array) -> tuple[Array, Array]:
        reach = self._reach(known)
        parts, found = [], []
        for near in distance.nearest(asked, known, self.neighbours):
            weights = 1 / (near.data + 1e-12) if self.numeric else 1 - near.data
            parts.append(self._votes(near.with_data(weights), classes))
            found.append(near.row_sums(near.data <= reach))
        votes = np.concatenate(parts)
        shares = ratio(votes, votes.sum(1, keepdims=True) + self.abstaining)
        return np.log(np.maximum(shares, 0) + 0.02), np.concatenate(found)

    @staticmethod
    def _reach(known: Points) -> float:
        """The diagonal of the known rows' box. Text needs no limit, as its votes fade with the cosine."""
        return np.inf if isinstance(known, Sparse) else known.diagonal() * (1 + distance.SLACK)


@dataclass
class Neighborhood(_Memory):
    """The class with the largest P(X | x) wins. The nearest record breaks ties, and gives a guess if δ(x) is empty."""

    settings = (*ScaledClassifier.settings, "delta")
    shows_neighbours = True

    delta: float | None = None
    radius: float = 0.0
    """δ as given, or else as chosen from the training records."""

    def validate(self) -> None:
        super().validate()
        require(self.radius >= 0, "radius")

    def fit(self, matrix: Sparse, classes: Array, documents: Documents) -> None:
        self.radius = distance.automatic_radius(self._points(matrix)) if self.delta is None else self.delta
        super().fit(matrix, classes, documents)

    def _scores(self, asked: Points, known: Points, classes: Array) -> tuple[Array, Array]:
        counts = np.zeros((len(asked), len(self.classes)), np.int32)
        for row, column, near in distance.within(asked, known, self.radius):
            distance.count_near(near, (counts[row : row + len(near)], classes[column : column + near.shape[1]]))
        closest = np.concatenate([self._votes(near.binary(), classes) for near in distance.nearest(asked, known, 1)])
        return np.log(counts + 0.9 * closest / closest.sum(1, keepdims=True) + 0.1), counts.sum(1)
