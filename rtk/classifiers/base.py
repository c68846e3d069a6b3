"""What all classifiers share: labels, input, and the steps of learning and answering."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import ClassVar

import numpy as np

from rtk.classifiers import answers, calibration, selected
from rtk.classifiers.answers import Answers, Judgement
from rtk.classifiers.explaining import EXPLAINING_TERMS, strongest
from rtk.classifiers.indicators import Indicators
from rtk.core.arrays import Array, expect, no_integers, require
from rtk.core.attributes import Attributes, Tabular
from rtk.core.decision import Rule
from rtk.core.documents import Documents, EmbeddingKind, Label, LabelSet, members_of
from rtk.core.sparse import Sparse
from rtk.core.stage import Stage, spans
from rtk.core.terms import Terms, Vocabulary
from rtk.errors import DataError

CELLS = 1 << 19
"""Of an array that is made along the way. Larger work is done in parts."""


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
    """The factor of each view, which turns its scores into logits."""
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
        may_have_one_class = self.lists or not self.unmergeable  # The model of a shard may.
        require(len(set(self.classes)) == len(self.classes) >= (1 if may_have_one_class else 2), "classes")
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
        matrix = self._learn_columns(documents) if self.numeric else self._learn_terms(documents)
        if not len(self.vocabulary) and not self.has_other_features(documents) and not self.shard:
            raise DataError("no record has a term, so there is nothing to learn from")
        self.fit(matrix, classes, documents)

    def _learn_columns(self, documents: Documents) -> Sparse:
        self.attributes, table = Attributes.of(documents)
        self.indicators = None if self.compares_values else Indicators.of(self.attributes, table)
        self.vocabulary = Vocabulary([str(column + 1) for column in range(len(self.indicators or self.attributes))])
        return self._value_matrix(table)

    def _learn_terms(self, documents: Documents) -> Sparse:
        self.vocabulary = Vocabulary(sorted(documents.weights.compact().vocabulary))
        return self._matrix(documents)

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
        if len(documents) <= step:
            found = self.answers(documents)
        else:
            parts = [self.answers(documents.take(span)) for span in spans(0, len(documents), step)]
            found = {name: list(chain.from_iterable(part[name] for part in parts)) for name in parts[0]}
        documents.answers = found | documents.answers

    def answers(self, documents: Documents) -> Answers:
        judged = self.logits(documents)
        found = answers.of_classes(self.classes, judged, self.knee, self.rule, self.runners_up)
        if self.explain:
            explanations = zip(self.explanations(documents, judged.scores.argmax(1)), judged.informed.tolist())
            found["explanation"] = [terms if is_informed else {} for terms, is_informed in explanations]
        if judged.neighbours is not None:
            found["neighbours"] = judged.neighbours.tolist()
        return found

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
            line: dict[str, object] = {"label": label}
            if self.class_sizes.size:
                line["records"] = int(self.class_sizes[number])
            if terms:
                line["terms"] = list(terms[number])
            yield line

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
