"""The linear classifier: ridge regression and naive Bayes on words and n-grams, with whatever else proves to help."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from rtk.classifiers import answers, calibration, label_sets, self_training, tables, views
from rtk.classifiers.answers import Answers, Judgement
from rtk.classifiers.base import CELLS
from rtk.classifiers.blending import Blend, TrainingSet
from rtk.classifiers.explaining import strongest
from rtk.classifiers.features import Featured
from rtk.core.arrays import Array, expect, no_floats, require
from rtk.core.documents import Documents
from rtk.core.sparse import Matrix, Sparse
from rtk.core.terms import Terms

USUAL_GAIN = 5.0


def _no_table() -> Array:
    return np.zeros((0, 0), np.float32)


@dataclass
class Linear(Featured):
    settings = (*Featured.settings, "embedding")
    unmergeable = "linear coefficients solve one problem on all records, and do not add up"
    needs_scipy = True
    takes_lists = takes_unlabelled = True

    coefficients: Array = field(default_factory=_no_table)
    """Features × classes."""
    largest: Sparse | None = None
    """The largest coefficients, in place of a table that would be too large."""
    embedding_coefficients: Array = field(default_factory=_no_table)
    """For each number of an embedding, and a constant. There are none unless held-out records favoured them."""
    odds: Array = field(default_factory=no_floats)
    """For lists of labels, the weights of `label_sets.evidence`."""
    at_least_one: bool = False
    """Whether every training record had a label in its list."""

    @property
    def uses_embeddings(self) -> bool:
        return self.embedding_coefficients.size > 0

    def validate(self) -> None:
        super().validate()
        if self.largest is None:
            expect(self.coefficients, "f", self.width, len(self.classes))
        else:
            require((len(self.largest), self.largest.width) == (self.width, len(self.classes)), "coefficients")
        if self.uses_embeddings:
            length = self.embedding.length if self.embedding else -1
            expect(self.embedding_coefficients, "f", length + 1, len(self.classes))
        expect(self.odds, "f", len(label_sets.USUAL_ODDS) if self.lists else 0, low=-1e6, high=1e6)
        require(self.knee or not self.lists, "calibration")

    def fit(self, matrix: Sparse, classes: Array, documents: Documents) -> None:
        members = documents.members(self.classes)
        self.at_least_one = self.lists and bool(members.sizes.all())
        strata = np.zeros_like(classes) if self.lists else classes
        usual_folds = self.folds(matrix, strata)
        # numpy and scipy release the interpreter's lock, so the fits run side by side.
        with ThreadPoolExecutor(2) as pool:
            if documents.embeddings or len(self.unlabelled):
                folds = self.folds(matrix, strata, calibration.ENOUGH_TO_COMPARE)
                if not documents.embeddings and self_training.are_like_keywords(matrix, members.width, folds):
                    folds = []
                self._try_additions(TrainingSet(members, self.lists, folds, pool), matrix, classes, documents)
                if self.uses_embeddings or self.uses_unlabelled or len(folds) == len(usual_folds):
                    return
            # So an addition that was not taken up leaves exactly the model that there would be without it.
            self._fit_views(TrainingSet(members, self.lists, usual_folds, pool), matrix, classes, documents, [])

    def _try_additions(self, training: TrainingSet, matrix: Sparse, classes: Array, documents: Documents) -> None:
        embedded = [training.embedding_view(_with_constant(documents))] if documents.embeddings else []
        alone = self._fit_views(training, matrix, classes, documents, embedded)
        can_be_tested = training.folds or self_training.are_like_keywords(matrix, len(self.classes), [])
        if len(self.unlabelled) and can_be_tested:
            wider, everything = copy(self), Documents.join([_wording(documents), _wording(self.unlabelled)])
            helped = wider._fit_views(training, wider._learn_terms(everything), classes, everything, embedded)
            if training.favours_guessing(helped, alone):
                vars(self).update(vars(wider), uses_unlabelled=True)

    def _fit_views(
        self, training: TrainingSet, matrix: Sparse, classes: Array, documents: Documents, embedded: list[views.View]
    ) -> Blend:
        """Learn features and coefficients. Any `documents` after those of the training set are unlabelled."""
        count = len(training.members)
        has_unlabelled = len(documents) > count
        rows = self._lengthened(self.learn_features(matrix, documents, training.pool), documents.weights)
        features = rows.take(slice(0, count)).csr()
        if self.selected and not self.grams:
            unseen = [self._impartial(matrix.take(slice(0, count)), classes, held) for held in training.folds]
        else:
            unseen = [features[held] for held in training.folds]
        own = training.views(self._learner(), features, unseen)
        own[0].usual_gain = USUAL_GAIN
        if has_unlabelled:
            own.append(self_training.view(rows, training, unseen))

        blend, self.embedding_coefficients = training.blend(own), _no_table()
        if embedded and (richer := training.blend(own + embedded)).is_surely_better(blend):
            blend, self.embedding_coefficients = richer, np.asarray(embedded[0].table * float(richer.gains[-1]))
        self._adopt(tables.blended([view.table for view in own], blend.gains))
        if self.lists:
            self.odds, self.knee = blend.odds, label_sets.knee_for(len(blend.logits))
        else:
            caution = calibration.CAUTION_WITH_UNLABELLED if has_unlabelled else calibration.CAUTION
            self.temper([blend.logits], [training.held_members.argmax(1)], caution)
        return blend

    def _learner(self) -> Callable[[Matrix, Sparse], list[tables.Table]]:
        if self.lists:
            return label_sets.learn
        if self.numeric:
            return views.of_values
        are_long = bool(self.grams) and not self.marks_negation
        return partial(views.of_text, selected=self.selected, are_long=are_long)

    def _adopt(self, table: tables.Table) -> None:
        if isinstance(table, np.ndarray):
            self.coefficients, self.largest = table, None
        else:
            self.coefficients, self.largest = _no_table(), Sparse.of(table)
        self.gains = np.ones(1)

    def _impartial(self, matrix: Sparse, classes: Array, held: Array) -> Matrix:
        """The features of a fold, less the terms that were selected for its own labels."""
        rows = np.flatnonzero(held)
        return self._lengthened(self.assembled(self.as_unseen(matrix, classes, rows), []), matrix.take(rows)).csr()

    def _lengthened(self, features: Sparse, words: Sparse) -> Sparse:
        return label_sets.lengthened(features, words.sizes) if self.lists and not self.numeric else features

    def _coefficients(self, features: Array) -> Array:
        """The row of each of these features."""
        return self.coefficients.take(features, axis=0) if self.largest is None else self.largest.take(features).dense()

    def _scores(self, block: Sparse) -> Array:
        if self.largest is None:
            return block.row_sums(self._coefficients(block.indices) * block.data[:, None])
        # Each entry of the block brings the coefficients of its feature, which then add up by record.
        found = self.largest.take(block.indices)
        products = found.data * found.spread(block.data)
        return Sparse(found.indptr[block.indptr], found.indices, products, found.width).dense()

    def judge(self, matrix: Sparse, documents: Documents) -> Judgement:
        features, informed = self.features(matrix, documents)
        blocks = self._lengthened(features, documents.weights).blocks(CELLS // len(self.classes))
        scores = np.concatenate(list(map(self._scores, blocks))).astype(float)
        if self.uses_embeddings:
            # Unlike a matrix product, this gives a row the same digits in any company.
            scores += np.einsum("ij,jk->ik", _with_constant(documents), self.embedding_coefficients, dtype=float)
            informed = np.ones_like(informed)
        return Judgement(scores, informed)

    def answers(self, documents: Documents) -> Answers:
        if not self.lists:
            return super().answers(documents)
        judged = self.logits(documents)
        shares = label_sets.probabilities(judged.scores, self.odds, self.knee)
        predicted = label_sets.chosen(shares, self.at_least_one) & judged.informed[:, None]
        found = answers.of_lists(self.classes, shares, predicted, judged.informed, self.rule, self.runners_up)
        if self.explain:
            found["explanation"] = self._explanations_by_label(documents, predicted)
        return found

    def _explanations_by_label(self, documents: Documents, predicted: Array) -> list[dict[str, object]]:
        explanations: list[dict[str, object]] = [{} for _ in range(len(documents))]
        rows, labels = np.nonzero(predicted)
        if len(rows):
            for row, label, terms in zip(rows, labels, self.explanations(documents.take(rows), labels)):
                explanations[row][str(self.classes[label])] = terms
        return explanations

    def explanations(self, documents: Documents, winners: Array) -> list[dict[str, float]]:
        """Words; or n-grams, where no word spoke for the prediction."""
        explanations = super().explanations(documents, winners)
        wordless = np.flatnonzero([not terms for terms in explanations])
        if self.grams and len(wordless):
            for row, grams in zip(wordless.tolist(), self._by_grams(documents.take(wordless), winners[wordless])):
                explanations[row] = grams
        return explanations

    def _by_grams(self, documents: Documents, winners: Array) -> list[dict[str, float]]:
        features, _ = self.features(self._matrix(documents), documents)
        first = len(self.vocabulary)
        grams = features.keep((first <= features.indices) & (features.indices < first + len(self.gram_names)))
        credit = Sparse(grams.indptr, grams.indices - first, self.credit(grams, winners))
        return strongest(Terms.named(credit, self.gram_names))

    def term_leads(self, terms: Array) -> Array:
        """Of any features. Single classes compete, and labels in lists do not."""
        rows = self._coefficients(terms)
        return rows if self.lists else rows - rows.mean(1, keepdims=True)

    def credit(self, matrix: Sparse, winners: Array) -> Array:
        sizes = (self.scaled_values(matrix) - 0.5).ravel() if self.numeric else matrix.data
        pieces = len(sizes) * len(self.classes) // CELLS + 1
        parts = zip(np.array_split(matrix.indices, pieces), np.array_split(matrix.spread(winners), pieces))
        leads = [self.term_leads(features)[np.arange(len(features)), won] for features, won in parts]
        credit: Array = sizes * np.concatenate(leads)
        return credit


def _with_constant(documents: Documents) -> Array:
    embeddings = np.array(documents.embeddings, np.float32)
    return np.column_stack([embeddings, np.ones(len(embeddings), np.float32)])


def _wording(documents: Documents) -> Documents:
    """Only the columns that labelled and unlabelled records both have."""
    return Documents(documents.records, titles=documents.titles, texts=documents.texts, weights=documents.weights)
