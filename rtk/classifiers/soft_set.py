"""Fuzzy soft set classification: reduce the table, take class centroids, and compare them column by column."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from rtk.classifiers import reduction, selected
from rtk.classifiers.answers import Judgement
from rtk.classifiers.base import CELLS, Classifier
from rtk.classifiers.explaining import margins
from rtk.core.arrays import Array, expect, no_floats, no_integers, ratio, require
from rtk.core.documents import Documents
from rtk.core.sparse import Sparse
from rtk.core.tally import Union, added
from rtk.core.terms import Vocabulary
from rtk.errors import DataError

SAMPLE = 1000
PURITY_POWER, PURITY_SMOOTHING, HIGHEST_POWER = 1.5, 0.1, 0.75


def comparison_votes(table: Array) -> Array:
    """For each row of columns × classes: how many classes each beats, less how many beat it.

    Summed over the columns, this is the row sum less the column sum of the comparison table.
    """
    order = np.argsort(table, axis=1)
    ordered, places = np.take_along_axis(table, order, 1), np.arange(table.shape[1])

    def before_its_ties(rows: Array) -> Array:
        return np.maximum.accumulate((np.diff(rows, prepend=rows[:, :1]) != 0) * places, axis=1)

    votes = np.empty(table.shape)
    np.put_along_axis(votes, order, before_its_ties(ordered) - before_its_ties(ordered[:, ::-1])[:, ::-1], 1)
    return votes


def _purity(centroids: Array, mean: float) -> Array:
    """1 − the normalised entropy of each column over the classes, smoothed so that one document is no proof."""
    smoothed = centroids + PURITY_SMOOTHING * mean
    shares = ratio(smoothed, smoothed.sum(1, keepdims=True))
    purity: Array = 1 + (shares * np.log(np.maximum(shares, 1e-300))).sum(1) / np.log(shares.shape[1])
    return np.maximum(purity, 0)


def _by_blocks(work: Callable[[Array], Array], table: Array) -> Array:
    """With many classes, there is no room for what `work` would make of all columns at once."""
    return np.concatenate([work(block) for block in np.array_split(table, table.size // CELLS + 1)])


@dataclass
class Voter:
    """The class centroids V, as columns × classes, and how each column votes."""

    paper: bool
    numeric: bool
    centroids: Array
    say: Array
    """The weight of each column's vote; 0 for one that was dropped."""

    @staticmethod
    def of(model: "SoftSet", dropped: Array, sums: Array, squares: Array, sizes: Array) -> "Voter":
        centroids = ratio(sums, sizes)
        centroids.round(12, out=centroids)
        highest = np.maximum(centroids.max(1), -centroids.min(1))
        if model.paper:
            say = np.where(dropped | (highest == 0), 0.0, 1.0)
        elif model.numeric:
            within = np.maximum(squares - (sums * centroids).sum(1), 0) / sizes.sum()
            say = ratio(np.ones(1), np.sqrt(within + centroids.var(1) / 100))
        else:
            mean = _by_blocks(lambda block: np.abs(block).mean(1), centroids).mean()
            purity = _by_blocks(lambda block: _purity(np.abs(block), mean), centroids)
            say = ratio(purity**PURITY_POWER, highest**HIGHEST_POWER)
        # Columns can be dispensable for ranking rows by their sum, and still tell the classes apart.
        say[dropped & (np.ptp(centroids, axis=1) == 0)] = 0
        if not model.paper and not model.numeric:  # Else the class with the richest vocabulary draws every vote.
            lengths = np.sqrt(np.einsum("ij,ij,i->j", centroids, centroids, say**2))
            centroids *= ratio(lengths[lengths > 0].min(initial=1e300), lengths)
        return Voter(model.paper, model.numeric, centroids, say)

    def votes(self, columns: Array, cells: Array) -> Array:
        """Entries × classes. V′ = 1 − |V − x| / max V, and only its order or its differences matter."""
        closeness = -np.abs(self.centroids[columns] - cells[:, None])
        if self.paper:
            return comparison_votes(closeness.round(12)) * self.say[columns, None]
        weights = self.say[columns] * (1 if self.numeric else cells)
        votes: Array = closeness * weights[:, None]
        return votes

    def _absent(self, columns: Array) -> Array:
        """The votes of these columns for a record that lacks them."""
        return self.votes(columns, np.zeros(len(columns)))

    @cached_property
    def _all_absent(self) -> Array:
        parts = np.array_split(np.arange(len(self.say)), self.centroids.size // CELLS + 1)
        votes: Array = np.sum([self._absent(part).sum(0) for part in parts], axis=0)
        return votes

    def scores(self, matrix: Sparse) -> Array:
        count = self.centroids.shape[1]
        scores = []
        for block in matrix.blocks(CELLS // count):
            votes = self.votes(block.indices, block.data)
            if self.paper:
                scores.append(block.row_sums(votes - self._absent(block.indices)) + self._all_absent)
            elif self.numeric:
                scores.append(block.row_sums(votes))
            else:  # A class's share of the vote, and the size of its vote: they rank alike, and both inform confidence.
                totals = block.row_sums(votes - votes.min(1, keepdims=True))
                shares = ratio(totals, totals.sum(1, keepdims=True))
                scores.append(np.stack([np.log(shares + 0.01 / count), totals], -1))
        return np.concatenate(scores)


@dataclass
class SoftSet(Classifier):
    """Everything that it learns is a sum, or a sample chosen by content, so shards merge exactly."""

    settings = (*Classifier.settings, "paper")
    unmergeable = None

    paper: bool = False
    sums: Array = field(default_factory=no_floats)
    squares: Array = field(default_factory=no_floats)
    sizes: Array = field(default_factory=no_floats)
    moments: Array = field(default_factory=no_integers)
    moments_of_ones: Array = field(default_factory=no_integers)
    sample: Sparse = field(default_factory=Sparse)
    """The training records with the lowest hashes, for calibration."""
    sample_classes: Array = field(default_factory=no_integers)
    holders: Array | None = None
    """The training records by term and class, if their labels helped to select the terms."""

    @property
    def views(self) -> int:
        return 1 if self.paper or self.numeric else 2

    def validate(self) -> None:
        super().validate()
        width, count = len(self.vocabulary), len(self.classes)
        expect(self.sums, "f", width, count, low=-1e150, high=1e150)
        expect(self.squares, "f", width, low=0)
        expect(self.sizes, "f", count, low=1)
        expect(self.moments, "u", width, 2)
        expect(self.moments_of_ones, "u", 2)
        expect(self.sample_classes, "i", len(self.sample), low=0, high=count)
        if self.holders is not None:
            expect(self.holders, "f", width, count, low=0, high=2**53)
        require(self.sample.width == width and len(self.sample), "sample")

    def fit(self, matrix: Sparse, classes: Array, documents: Documents) -> None:
        self.sums, self.squares, self.sizes = self._totals(matrix, classes)
        if self.selected:
            self.holders = matrix.binary().by_class(classes, len(self.classes))
        hashes = self.row_keys(matrix, by_data=True)
        self.moments, self.moments_of_ones = reduction.moments(matrix, hashes)
        self._draw(matrix, classes, hashes)

    def _totals(self, matrix: Sparse, classes: Array) -> tuple[Array, Array, Array]:
        count = len(self.classes)
        squares = np.bincount(matrix.indices, matrix.data**2, matrix.width).astype(float)
        return matrix.by_class(classes, count), squares, np.bincount(classes, minlength=count).astype(float)

    def _draw(self, matrix: Sparse, classes: Array, hashes: Array) -> None:
        drawn = np.lexsort((classes, hashes))[:SAMPLE]
        self.sample, self.sample_classes = matrix.take(drawn), classes[drawn]

    def absorb(self, other: Self) -> None:
        terms, classes = Union(self.vocabulary.terms, other.vocabulary.terms), Union(self.classes, other.classes)
        if self.numeric:
            assert self.indicators and other.indicators
            if self.indicators.marked or other.indicators.marked:
                raise DataError("shards with nominal or missing values do not merge, as each codes them in its own way")
            if len(self.vocabulary) != len(other.vocabulary):
                raise DataError("its `values` have another number of columns than those of the first model")
            terms.names, terms.places = self.vocabulary.terms, [np.arange(len(self.vocabulary))] * 2
        self.vocabulary, self.classes = Vocabulary(terms.names), classes.names
        self.sums = added([self.sums, other.sums], terms, classes)
        self.squares = added([self.squares, other.squares], terms)
        self.sizes = added([self.sizes, other.sizes], classes)
        if self.indicators:
            self.indicators.means = self.sums.sum(1) / self.sizes.sum()
        if self.holders is not None and other.holders is not None:
            self.holders = added([self.holders, other.holders], terms, classes)
        else:
            self.selected, self.holders = False, None
        self.moments = np.column_stack([added(pair, terms) for pair in zip(self.moments.T, other.moments.T)])
        self.moments_of_ones = self.moments_of_ones + other.moments_of_ones
        our_sample = self.sample.renumbered(terms.places[0], len(terms.names))
        their_sample = other.sample.renumbered(terms.places[1], len(terms.names))
        sample = Sparse.stack([our_sample, their_sample])
        sample_classes = np.append(classes.places[0][self.sample_classes], classes.places[1][other.sample_classes])
        self._draw(sample, sample_classes, self.row_keys(sample, by_data=True))

    def settle(self) -> None:
        dropped = reduction.dispensable(self.moments, self.moments_of_ones)
        self.class_sizes = self.sizes.astype(np.int64)
        self.gains, self.knee = np.eye(self.views)[0], 0.0  # Until it is calibrated, only the first view counts.
        if self.shortcoming() or not len(self.vocabulary):  # A shard, which is calibrated once it is merged.
            return
        scores, classes = [], []
        for held in self.folds(self.sample, self.sample_classes):
            part = self.sample.take(np.flatnonzero(held))
            sums, squares, sizes = self._totals(part, self.sample_classes[held])
            sums = np.subtract(self.sums, sums, out=sums)
            rest = Voter.of(self, dropped, sums, self.squares - squares, self.sizes - sizes)
            if self.holders is not None:
                part = selected.impartial(part, self.sample_classes[held], self.holders, self.sizes)
            scores.append(rest.scores(part))
            classes.append(self.sample_classes[held])
            del sums, rest  # Each may be as large as the model.
        self.calibrate(scores, classes)

    @cached_property
    def _voter(self) -> Voter:
        dropped = reduction.dispensable(self.moments, self.moments_of_ones)
        return Voter.of(self, dropped, self.sums, self.squares, self.sizes)

    def judge(self, matrix: Sparse, documents: Documents) -> Judgement:
        return Judgement(self._voter.scores(matrix), matrix.sizes > 0)

    def credit(self, matrix: Sparse, winners: Array) -> Array:
        return margins(self._voter.votes(matrix.indices, matrix.data), matrix.spread(winners))

    def term_leads(self, terms: Array) -> Array:
        centroids = self._voter.centroids[terms]
        leads: Array = (centroids - centroids.mean(1, keepdims=True)) * self._voter.say[terms, None]
        return leads
