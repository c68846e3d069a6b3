"""Ridge regression on words and character n-grams, blended with complement naive Bayes."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from rtk.classifiers.base import CELLS, Judgement, ScaledClassifier, margins, strongest
from rtk.classifiers.grams import Grams, is_meaningful
from rtk.core.arrays import Array, expect, ratio
from rtk.core.documents import Documents
from rtk.core.sparse import Matrix, Sparse
from rtk.core.terms import Terms
from rtk.text.clean import clean
from rtk.text.negation import mark_negated
from rtk.text.normalise import normalise

Characters = Literal["text", "terms", "none"]

PENALTY = 0.5
WORD_SHARE, GRAM_SHARES = 0.5, (0.5, 0.7)
TOLERANCE, MOST_ITERATIONS = 0.04, 200
SHORT_TEXT = 200
"""Characters. One negated word does not sway a longer text."""
BAYES_SMOOTHING = 0.1
SMOOTHING_AFTER_SELECTION = 1.0
"""A rare term is selected for having kept to one class, which it often did by chance."""


def ridge(matrix: Matrix, targets: Array, penalty: float, tolerance: float) -> Array:
    """W = Xᵀ(XXᵀ + λI)⁻¹Y, by conjugate gradients on all columns of Y at once."""
    transposed = matrix.T
    dual, residual, direction = np.zeros_like(targets), targets.copy(), targets.copy()
    left = start = np.einsum("ij,ij->j", residual, residual)
    for _ in range(MOST_ITERATIONS):
        if left.sum() <= start.sum() * tolerance**2:
            break
        image = matrix @ (transposed @ direction) + penalty * direction
        step = ratio(left, np.einsum("ij,ij->j", direction, image))
        dual += step * direction
        residual -= step * image
        before, left = left, np.einsum("ij,ij->j", residual, residual)
        direction = residual + ratio(left, before) * direction
    weights: Array = transposed @ dual
    return weights


def complement_bayes(matrix: Matrix, members: Array, smoothing: float) -> Array:
    """−ln P(feature | any other class), centred."""
    inside = np.asarray(abs(matrix).T @ members)
    ones = np.ones(inside.shape[1], inside.dtype)  # Products are far faster than sums along a short axis.
    totals = (inside @ ones)[:, None]
    outside = np.maximum(totals - inside, 0) + smoothing
    weights: Array = np.log(np.ones(len(inside), inside.dtype) @ outside / outside)
    weights -= (weights @ ones / len(ones))[:, None]
    weights *= totals > 0
    return weights


@dataclass
class Linear(ScaledClassifier):
    settings = (*ScaledClassifier.settings, "characters")
    unmergeable = "linear coefficients solve one problem on all records, and do not add up"
    needs_scipy = True

    characters: Characters = "none"
    """Where n-grams come from. Text has the punctuation and small words that tokens lack."""
    grams: list[Grams] = field(default_factory=list)
    marks_negation: bool = False
    """Whether negated characters make n-grams of their own. They do if the training texts are short."""
    coefficients: Array = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    """Features × classes: the terms, then each kind of n-gram; or the values, then a constant."""

    def reads(self) -> set[str]:
        return super().reads() | ({"wording"} if self.characters == "text" else set())

    def validate(self) -> None:
        super().validate()
        features = len(self.vocabulary) + int(self.numeric) + sum(len(grams.codes) for grams in self.grams)
        expect(self.coefficients, "f", features, len(self.classes))

    def has_other_features(self, documents: Documents) -> bool:
        return any(map(is_meaningful, self._texts(documents)))

    def fit(self, matrix: Sparse, classes: Array, documents: Documents) -> None:
        self.grams = [] if self.characters == "none" else [Grams(1), Grams(2)]
        folds = self.folds(matrix, classes)
        # numpy and scipy release the interpreter's lock, so the fits run side by side.
        with ThreadPoolExecutor(2) as pool:
            texts = self._texts(documents)
            self.marks_negation = bool(texts) and sorted(map(len, texts))[len(texts) // 2] <= SHORT_TEXT
            texts = self._marked(texts)
            features = self._features(matrix, list(pool.map(lambda grams: grams.learn(texts), self.grams))).csr()

            def scores(held: Array) -> Array:
                unseen = features[held]
                if self.selected and not self.grams:
                    unseen = self._features(self.as_unseen(matrix, classes, np.flatnonzero(held)), []).csr()
                return np.stack([unseen @ view for view in self._views(features[~held], classes[~held])], -1)

            whole = pool.submit(self._views, features, classes)
            self.gains = np.array([5.0, 0.0])
            self.calibrate(list(pool.map(scores, folds)), [classes[held] for held in folds])
        self.coefficients = np.sum([view * float(gain) for view, gain in zip(whole.result(), self.gains)], axis=0)
        self.gains = np.ones(1)

    def _views(self, features: Matrix, classes: Array) -> list[Array]:
        features = features.tocsc()  # Both products then walk the large matrix of coefficients in order.
        members = np.eye(len(self.classes), dtype=features.dtype)[classes]
        # Halfway to balanced classes: small ones are heard without being guessed at.
        targets = members * np.sqrt(ratio(members.mean(), members.mean(0)))
        targets -= targets.mean(1, keepdims=True)
        if self.numeric:
            return [ridge(features, targets, PENALTY / 10, TOLERANCE / 1000)]
        smoothing = SMOOTHING_AFTER_SELECTION if self.selected else BAYES_SMOOTHING
        return [ridge(features, targets, PENALTY, TOLERANCE), complement_bayes(features, members, smoothing)]

    def _texts(self, documents: Documents) -> list[str]:
        if self.characters == "none":
            return []
        texts = [f"{title}\n\n{text}".strip() for title, text in zip(documents.titles, documents.texts)]
        if not texts or not all(texts):
            spelt = map("".join, documents.weights.lists())
            texts = [text or terms for text, terms in zip(texts or [""] * len(documents), spelt)]
        # Emoticons are no words, but like emoji they tell a sentiment.
        return normalise(clean(texts, keep_emoticons=True))

    def _marked(self, texts: list[str]) -> list[str]:
        return [mark_negated(text, self.vocabulary) for text in texts] if self.marks_negation else texts

    def _gram_rows(self, documents: Documents) -> list[Sparse]:
        texts = self._marked(self._texts(documents))
        return [grams.apply(texts) for grams in self.grams]

    def _features(self, matrix: Sparse, grams: list[Sparse]) -> Sparse:
        if self.numeric:
            return Sparse.from_dense(np.column_stack([self.table(matrix), np.ones(len(matrix))]))
        features = matrix.with_data((matrix.data * (WORD_SHARE if grams else 1)).astype(np.float32))
        for block, share in zip(grams, GRAM_SHARES):
            width = features.width + block.width
            shifted = Sparse(block.indptr, block.indices + features.width, block.data * share, width)
            features = features.followed_by(shifted)
        return features

    def judge(self, matrix: Sparse, documents: Documents) -> Judgement:
        blocks = self._gram_rows(documents)
        features = self._features(matrix, blocks)
        scores = [
            block.row_sums(self.coefficients.take(block.indices, axis=0) * block.data[:, None])
            for block in features.blocks(CELLS // len(self.classes))
        ]
        informed = matrix.sizes > 0
        if self.grams:
            wordless = np.flatnonzero(~informed)
            informed[wordless] = self.grams[0].meaningful(blocks[0].take(wordless))
        return Judgement(np.concatenate(scores).astype(float), informed)

    def explanations(self, documents: Documents, winners: Array) -> list[dict[str, float]]:
        """Words; or n-grams, where no word spoke for the prediction."""
        explanations = super().explanations(documents, winners)
        wordless = np.flatnonzero([not terms for terms in explanations])
        if self.grams and len(wordless):
            for row, grams in zip(wordless.tolist(), self._by_grams(documents.take(wordless), winners[wordless])):
                explanations[row] = grams
        return explanations

    def _by_grams(self, documents: Documents, winners: Array) -> list[dict[str, float]]:
        matrix = self._matrix(documents)
        features = self._features(matrix.keep(np.zeros(len(matrix.data), bool)), self._gram_rows(documents))
        credit = Sparse(features.indptr, features.indices - matrix.width, self.credit(features, winners))
        return strongest(Terms.named(credit, self._gram_names))

    @cached_property
    def _gram_names(self) -> list[str]:
        return [name for grams in self.grams for name in grams.spelt(np.arange(len(grams.codes)))]

    def credit(self, matrix: Sparse, winners: Array) -> Array:
        sizes = (self.table(matrix) - 0.5).ravel() if self.numeric else matrix.data
        return margins(self.coefficients[matrix.indices] * sizes[:, None], matrix.spread(winners))
