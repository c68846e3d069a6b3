"""What all classifiers share: labels, input, calibration and the answer's fields."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from rtk.classifiers import calibration, selected
from rtk.core.arrays import DECIMALS, Array, expect, require
from rtk.core.choices import ScaleName
from rtk.core.decision import BOUNDARY, NEGATIVE, REGIONS, Rule
from rtk.core.distance import Scale
from rtk.core.documents import Documents, Label
from rtk.core.sparse import Sparse
from rtk.core.stage import Stage
from rtk.core.terms import Terms, Vocabulary
from rtk.errors import DataError

EXPLAINING_TERMS = 10
CELLS = 1 << 19
_NEVER_CERTAIN = 1 - 1e-12
"""A confidence of 1 is only rounded to that."""


class Judgement(NamedTuple):
    scores: Array
    """Records × classes (× views)."""
    informed: Array
    """For which records they mean anything."""
    remote: Array | bool = False
    """Which records are so far from all training records that the scores give only a guess."""


@dataclass
class Classifier(Stage):
    """A subclass learns from a matrix, scores its rows, and says what each entry did for a class."""

    command = "classify"
    settings: ClassVar[tuple[str, ...]] = ("method", "numeric")
    decisions = ("rule",)

    method: str = "linear"
    numeric: bool = False
    """Whether it reads `values`. Its terms are then the column numbers."""
    rule: Rule | None = None
    classes: list[Label] = field(default_factory=list)
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    gains: Array = field(default_factory=lambda: np.ones(1))
    selected: bool = False
    """Whether the labels of its training records helped to select their terms."""

    def __post_init__(self) -> None:
        self.runners_up = 0
        self.explain = False
        self.columns: list[str] = []  # the names of `values`, for explanations

    @property
    def views(self) -> int:
        """How many kinds of score `judge` gives; calibration finds the gain of each."""
        return 1

    def reads(self) -> set[str]:
        return {"values" if self.numeric else "weights", "label"}

    def validate(self) -> None:
        require(len(set(self.classes)) == len(self.classes) >= (2 if self.unmergeable else 1), "classes")
        require(len(self.vocabulary) or not self.numeric, "columns")
        expect(self.gains, "f", self.views, low=0)

    def fit(self, matrix: Sparse, classes: Array, documents: Documents) -> None:
        raise NotImplementedError

    def judge(self, matrix: Sparse, documents: Documents) -> Judgement:
        raise NotImplementedError

    def credit(self, matrix: Sparse, winners: Array) -> Array:
        """How much each entry did for the class that its row was given."""
        raise NotImplementedError

    def learn(self, documents: Documents) -> None:
        self.classes, classes = documents.classes()
        self.refuse_shortcoming()
        self.selected = any(documents.learnt_from)
        if self.numeric:
            self.vocabulary = Vocabulary([str(column + 1) for column in range(len(documents.values[0]))])
        else:
            self.vocabulary = Vocabulary(sorted(documents.weights.compact().vocabulary))
        if not len(self.vocabulary) and not self.has_other_features(documents) and not self.shard:
            raise DataError("no record has a term, so there is nothing to learn from")
        self.fit(self._matrix(documents), classes, documents)

    def shortcoming(self) -> str | None:
        if len(self.classes) == 1:
            return f"every record has the label {self.classes[0]!r}; a classifier needs two classes"
        return None

    def has_other_features(self, documents: Documents) -> bool:
        return False

    def calibrate(self, scores: list[Array], classes: list[Array]) -> None:
        """`scores` are of held-out records, with or without a last axis of views."""
        gains = calibration.fit_gains(scores, classes)
        self.gains = self.gains if gains is None else gains

    def row_keys(self, matrix: Sparse, by_data: bool) -> Array:
        return Terms.named(matrix, self.vocabulary.terms).row_keys(by_data)

    def folds(self, matrix: Sparse, classes: Array) -> list[Array]:
        enough = calibration.ENOUGH_AFTER_SELECTION if self.selected else calibration.ENOUGH
        return list(calibration.held_out(classes, self.row_keys(matrix, by_data=self.numeric), enough))

    def as_unseen(self, matrix: Sparse, classes: Array, rows: Array) -> Sparse:
        """These training rows, less what their own labels put in them through a selection."""
        held = matrix.take(rows)
        if not self.selected:
            return held
        counts = matrix.binary().by_class(classes, len(self.classes))
        return selected.impartial(held, classes[rows], counts, np.bincount(classes).astype(float))

    def _matrix(self, documents: Documents) -> Sparse:
        if self.numeric:
            return Sparse.from_dense(np.array(documents.values, float))
        return self.vocabulary.known(documents.weights)

    def logits(self, documents: Documents) -> Judgement:
        """With calibrated scores, as records × classes."""
        judged = self.judge(self._matrix(documents), documents)
        return judged._replace(scores=(np.atleast_3d(judged.scores) * self.gains).sum(2))

    def apply(self, documents: Documents) -> None:
        logits, informed, remote = self.logits(documents)
        ranking = np.argsort(-logits, axis=1, kind="stable")[:, : self.runners_up + 1]
        logits[remote] = 0  # A guess is as likely as any other class.
        shares = np.take_along_axis(calibration.softmax(logits), ranking, 1).round(DECIMALS)
        winners, known = ranking[:, 0], informed.tolist()
        answers: dict[str, Sequence[object]] = {
            "predicted": [self.classes[best] if ok else None for best, ok in zip(winners.tolist(), known)],
            "confidence": np.where(informed, shares[:, 0], 0.0).tolist(),
        }
        if self.rule:
            regions = self.rule.regions(np.minimum(shares[:, 0], _NEVER_CERTAIN))
            regions[remote] = np.maximum(regions[remote], BOUNDARY)
            regions[~informed] = NEGATIVE
            answers["region"] = [REGIONS[region] for region in regions.tolist()]
            answers["costs"] = [self.rule.losses] * len(documents)
        if self.runners_up:
            answers["runners_up"] = [
                [{"label": self.classes[other], "confidence": share} for other, share in zip(*row)] if ok else []
                for *row, ok in zip(ranking[:, 1:].tolist(), shares[:, 1:].tolist(), known)
            ]
        if self.explain:
            explanations = self.explanations(documents, winners)
            answers["explanation"] = [terms if ok else {} for terms, ok in zip(explanations, known)]
        documents.answers = answers | documents.answers

    def explanations(self, documents: Documents, winners: Array) -> list[dict[str, float]]:
        matrix = self._matrix(documents)
        names = self.columns or self.vocabulary.terms
        return strongest(Terms.named(matrix.with_data(self.credit(matrix, winners)), names))


@dataclass
class ScaledClassifier(Classifier):
    """One that first brings the columns of `values` to a common range."""

    settings: ClassVar[tuple[str, ...]] = (*Classifier.settings, "scale")

    scale: ScaleName = "minmax"
    scaling: Scale | None = None

    def validate(self) -> None:
        super().validate()
        require(len(self.scaling.low) == len(self.vocabulary) if self.scaling else not self.numeric, "scale")

    def _matrix(self, documents: Documents) -> Sparse:
        """Unknown terms count towards a record's length, as they do for the held-out records of calibration."""
        return super()._matrix(documents) if self.numeric else self.vocabulary.known(documents.weights.unit())

    def table(self, matrix: Sparse) -> Array:
        """The scaled values. The first call, which is in training, fixes the scale."""
        table = matrix.data.reshape(len(matrix), matrix.width)
        self.scaling = self.scaling or Scale.fit(table, self.scale)
        return self.scaling(table)


def strongest(credit: Terms) -> list[dict[str, float]]:
    """The terms of each row that did most, from the strongest down."""
    credit = credit.with_data(credit.data.astype(float).round(DECIMALS))
    best = credit.keep(credit.data > 0).top(EXPLAINING_TERMS)
    return [dict(sorted(terms.items(), key=lambda item: -item[1])) for terms in best.dicts()]


def margins(votes: Array, winners: Array) -> Array:
    """Each row's vote for its winner, above its mean vote."""
    above: Array = votes[np.arange(len(votes)), winners] - votes.mean(1)
    return above
