"""What all classifiers share: labels, input, calibration and the answer's fields."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from rtk.classifiers import calibration, selected
from rtk.classifiers.indicators import Indicators
from rtk.core.arrays import DECIMALS, Array, expect, no_integers, require
from rtk.core.attributes import Attributes, Tabular
from rtk.core.choices import ScaleName
from rtk.core.decision import BOUNDARY, NEGATIVE, REGIONS, Rule
from rtk.core.distance import Scale
from rtk.core.documents import Documents, EmbeddingKind, Label, LabelSet, members_of
from rtk.core.sparse import Sparse
from rtk.core.stage import Stage, spans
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
class Classifier(Stage, Tabular):
    """A subclass learns from a matrix, scores its rows, and says what each entry did for a class."""

    command = "classify"
    settings: ClassVar[tuple[str, ...]] = ("method", "numeric")
    decisions = ("rule",)
    compares_values: ClassVar[bool] = False
    """Whether it takes a coded table, gaps and all. Any other gets numbers and `indicators`."""
    takes_lists: ClassVar[bool] = False
    takes_unlabelled: ClassVar[bool] = False

    method: str = "linear"
    numeric: bool = False
    """Whether it reads `values`. Its terms are then the column numbers."""
    rule: Rule | None = None
    classes: list[Label] = field(default_factory=list)
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    attributes: Attributes = field(default_factory=Attributes)
    indicators: Indicators | None = None
    gains: Array = field(default_factory=lambda: np.ones(1))
    selected: bool = False
    """Whether the labels of its training records helped to select their terms."""
    knee: float = 0.0
    """Where high confidence starts to be bent down; see `calibration.bent`."""
    class_sizes: Array = field(default_factory=no_integers)
    """The training records of each class. A model of format 1 did not count them."""
    lists: bool = False
    """Whether a record has a list of labels, and not one class."""
    embedding: EmbeddingKind | None = None
    """What its training records had, for a method that names this among its settings."""
    uses_unlabelled: bool = False

    def __post_init__(self) -> None:
        self.runners_up = 0
        self.explain = False
        self.unlabelled = Documents()  # to learn from as well, if it `takes_unlabelled`

    @property
    def uses_embeddings(self) -> bool:
        return False

    @property
    def views(self) -> int:
        """How many kinds of score `judge` gives; calibration finds the gain of each."""
        return 1

    def reads(self) -> set[str]:
        return {"values" if self.numeric else "weights", "label"}

    def validate(self) -> None:
        require(
            len(set(self.classes)) == len(self.classes) >= (2 if self.unmergeable and not self.lists else 1), "classes"
        )
        require(self.takes_lists or not self.lists, "settings")
        require(self.knee == 0 or 1 <= self.knee < 100, "calibration")
        expect(self.class_sizes, "i", len(self.classes) if self.class_sizes.size else 0, low=0)
        if self.numeric:
            require(len(self.vocabulary) == len(self.indicators or self.attributes) > 0, "columns")
        if self.indicators:
            self.indicators.check(self.attributes)
        expect(self.gains, "f", self.views, low=0)

    def fit(self, matrix: Sparse, classes: Array, documents: Documents) -> None:
        raise NotImplementedError

    def judge(self, matrix: Sparse, documents: Documents) -> Judgement:
        raise NotImplementedError

    def credit(self, matrix: Sparse, winners: Array) -> Array:
        """How much each entry did for the class that its row was given."""
        raise NotImplementedError

    def term_leads(self, terms: Array) -> Array | None:
        """How much each of these terms speaks for each class, if the method can say."""
        return None

    def learn(self, documents: Documents) -> None:
        """With lists of labels, the `classes` that `fit` gets number the distinct lists."""
        self.classes, classes = documents.classes()
        self.refuse_shortcoming()
        self.lists = any(isinstance(label, LabelSet) for label in documents.labels)
        if self.lists:
            self.classes = sorted(dict.fromkeys(one for label in documents.labels for one in members_of(label)))
        self.class_sizes = np.bincount(documents.members(self.classes).indices)
        self.selected = any(documents.learnt_from) and not self.numeric
        if self.numeric:
            self.attributes, table = Attributes.of(documents)
            self.indicators = None if self.compares_values else Indicators.of(self.attributes, table)
            self.vocabulary = Vocabulary([str(column + 1) for column in range(len(self.indicators or self.attributes))])
        else:
            self.vocabulary = Vocabulary(sorted(documents.weights.compact().vocabulary))
        if not len(self.vocabulary) and not self.has_other_features(documents) and not self.shard:
            raise DataError("no record has a term, so there is nothing to learn from")
        self.fit(self._value_matrix(table) if self.numeric else self._matrix(documents), classes, documents)

    def shortcoming(self) -> str | None:
        if len(self.classes) == 1 and not self.lists:
            (label,) = self.classes
            shown = list(map(str, label.members)) if isinstance(label, LabelSet) else label
            return f"every record has the label {shown!r}; a classifier needs two classes"
        return None

    def has_other_features(self, documents: Documents) -> bool:
        return False

    def calibrate(self, scores: list[Array], classes: list[Array]) -> None:
        """`scores` are of held-out records, with or without a last axis of views."""
        gains = calibration.fit_gains(scores, classes)
        self.gains = self.gains if gains is None else gains
        self.temper([np.atleast_3d(part) @ self.gains for part in scores], classes)

    def temper(self, logits: list[Array], classes: list[Array], caution: float = calibration.CAUTION) -> None:
        """Allow for what held-out texts cannot show. The `logits` are theirs, with the gains applied."""
        if not self.numeric and logits:
            factor, self.knee = calibration.fit_tempering(np.concatenate(logits), np.concatenate(classes), caution)
            if self.class_sizes.max() > 1:
                # So many new records will be of classes that training lacks (Good and Turing). No held-out one is.
                factor *= 1 - np.count_nonzero(self.class_sizes == 1) / self.class_sizes.sum()
            self.gains = self.gains * factor

    def row_keys(self, matrix: Sparse, by_data: bool) -> Array:
        return Terms.named(matrix, self.vocabulary.terms).row_keys(by_data)

    def folds(self, matrix: Sparse, classes: Array, wanted: int = 0) -> list[Array]:
        """They hold out the `wanted` count of records, or as many as calibration needs."""
        enough = max(wanted, calibration.ENOUGH_AFTER_SELECTION if self.selected else calibration.ENOUGH)
        enough = min(enough, calibration.MOST_CELLS // len(self.classes) // 2 + 1)
        return list(calibration.held_out(classes, self.row_keys(matrix, by_data=self.numeric), enough))

    def as_unseen(self, matrix: Sparse, classes: Array, rows: Array) -> Sparse:
        """These training rows, less what their own labels put in them through a selection."""
        held = matrix.take(rows)
        if not self.selected:
            return held
        counts = matrix.binary().by_class(classes, classes.max() + 1)
        return selected.impartial(held, classes[rows], counts, np.bincount(classes).astype(float))

    def _matrix(self, documents: Documents) -> Sparse:
        if self.numeric:
            return self._value_matrix(self.attributes.coded(documents))
        return self.vocabulary.known(documents.weights)

    def _value_matrix(self, table: Array) -> Sparse:
        return Sparse.from_dense(self.indicators.spread(self.attributes, table) if self.indicators else table)

    def logits(self, documents: Documents) -> Judgement:
        """With calibrated scores, as records × classes."""
        judged = self.judge(self._matrix(documents), documents)
        return judged._replace(scores=(np.atleast_3d(judged.scores) * self.gains).sum(2))

    def apply(self, documents: Documents) -> None:
        """In parts, since many records times many classes would fill the memory."""
        step = 2 * CELLS // len(self.classes) + 1
        parts = (
            [documents.take(span) for span in spans(0, len(documents), step)] if len(documents) > step else [documents]
        )
        for part in parts:
            part.answers = self.answers(part) | part.answers
        documents.answers = Documents.join([Documents(part.records, answers=part.answers) for part in parts]).answers

    def answers(self, documents: Documents) -> dict[str, Sequence[object]]:
        logits, informed, remote = self.logits(documents)
        ranking = np.argsort(-logits, axis=1, kind="stable")[:, : self.runners_up + 1]
        logits[remote] = 0  # A guess is as likely as any other class.
        shares = np.take_along_axis(calibration.tempered(logits, self.knee), ranking, 1).round(DECIMALS)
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
        return answers

    def explanations(self, documents: Documents, winners: Array) -> list[dict[str, float]]:
        matrix = self._matrix(documents)
        credit = matrix.with_data(self.credit(matrix, winners))
        if self.indicators:  # A value that the record does not have explains nothing.
            credit = credit.keep(self.indicators.held(matrix))
        return strongest(Terms.named(credit, self._term_names()))

    def learnt_counts(self) -> dict[str, object]:
        counts = {"classes": len(self.classes), "terms": 0 if self.numeric else len(self.vocabulary)}
        flags = {"lists": self.lists, "uses_embeddings": self.uses_embeddings, "uses_unlabelled": self.uses_unlabelled}
        return {name: value for name, value in (counts | flags).items() if value}

    def listing(self) -> Iterator[dict[str, object]]:
        """Each class, with its count of training records and its most telling terms, as far as those are known."""
        terms = self._telling_terms()
        for number, label in enumerate(self.classes):
            count = {"records": int(self.class_sizes[number])} if self.class_sizes.size else {}
            yield {"label": label, **count} | ({"terms": list(terms[number])} if terms else {})

    def _telling_terms(self) -> list[dict[str, float]]:
        count, width = len(self.classes), len(self.vocabulary)
        best = Sparse(np.zeros(count + 1, np.int64))
        for span in spans(0, width, CELLS // count + 1):
            if (leads := self.term_leads(np.arange(span.start, span.stop))) is None:
                return []
            best = Sparse.side_by_side([best, Sparse.from_dense(np.maximum(leads.T, 0))]).top(EXPLAINING_TERMS)
        return strongest(Terms.named(best, self._term_names()))

    def _term_names(self) -> list[str]:
        if self.indicators:
            return self.indicators.names(self.attributes)
        return self.attributes.titles or self.vocabulary.terms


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
