"""What the linear classifier sees of a record: its words and character n-grams, or its scaled values."""

from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from rtk.classifiers.grams import Grams, is_meaningful
from rtk.classifiers.scaled import ScaledClassifier
from rtk.core.arrays import Array
from rtk.core.documents import Documents
from rtk.core.sparse import Sparse
from rtk.text.clean import clean
from rtk.text.negation import mark_negated
from rtk.text.normalise import normalise

Characters = Literal["text", "terms", "none"]

WORD_SHARE, GRAM_SHARES = 0.5, (0.5, 0.7, 0.5)
"""The length of each part of a row. Saved coefficients rely on these."""
SHORT_TEXT = 200
"""Characters. One negated word, or one phrase, does not sway a longer text."""


@dataclass
class Featured(ScaledClassifier):
    """Its features are the terms, then each kind of n-gram; or the values, then a constant."""

    settings = (*ScaledClassifier.settings, "characters")

    characters: Characters = "none"
    """Where n-grams come from. Text has the punctuation and small words that tokens lack."""
    grams: list[Grams] = field(default_factory=list)
    marks_negation: bool = False
    """Whether negated characters make n-grams of their own. They do if the training texts are short."""

    @property
    def width(self) -> int:
        return len(self.vocabulary) + int(self.numeric) + sum(len(grams.codes) for grams in self.grams)

    def reads(self) -> set[str]:
        return super().reads() | ({"wording"} if self.characters == "text" else set())

    def has_other_features(self, documents: Documents) -> bool:
        return any(map(is_meaningful, self._texts(documents)))

    def learn_features(self, matrix: Sparse, documents: Documents, pool: Executor) -> Sparse:
        texts = self._texts(documents)
        are_short = bool(texts) and sorted(map(len, texts))[len(texts) // 2] <= SHORT_TEXT
        self.marks_negation = are_short
        sizes = (1, 2, 3) if are_short and not self.lists else (1, 2)  # With lists, trigrams only cost time.
        self.grams = list(map(Grams, sizes)) if texts else []
        texts = self._marked(texts)
        return self.assembled(matrix, list(pool.map(lambda grams: grams.learn(texts), self.grams)))

    def features(self, matrix: Sparse, documents: Documents) -> tuple[Sparse, Array]:
        """The rows, and which of them hold anything that means something."""
        texts = self._marked(self._texts(documents))
        blocks = [grams.apply(texts) for grams in self.grams]
        informed = matrix.sizes > 0
        if self.grams:
            wordless = np.flatnonzero(~informed)
            informed[wordless] = self.grams[0].meaningful(blocks[0].take(wordless))
        return self.assembled(matrix, blocks), informed

    def assembled(self, matrix: Sparse, gram_rows: list[Sparse]) -> Sparse:
        """All features side by side, each part at its own length."""
        if self.numeric:
            return Sparse.from_dense(np.column_stack([self.scaled_values(matrix), np.ones(len(matrix))]))
        word_share = WORD_SHARE if gram_rows else 1
        words = matrix.with_data((matrix.data * word_share).astype(np.float32))
        grams = [rows.with_data(rows.data * share) for rows, share in zip(gram_rows, GRAM_SHARES)]
        return Sparse.side_by_side([words, *grams])

    def scaled_values(self, matrix: Sparse) -> Array:
        """The indicators have filled the gaps, so the matrix has an entry for every cell."""
        return self.scaled(matrix.data.reshape(len(matrix), matrix.width))

    @cached_property
    def gram_names(self) -> list[str]:
        """Of the features after the terms, as far as they can be spelt."""
        return [name for grams in self.grams[:2] for name in grams.spelt(np.arange(len(grams.codes)))]

    def _texts(self, documents: Documents) -> list[str]:
        if self.characters == "none":
            return []
        texts = [f"{title}\n\n{text}".strip() for title, text in zip(documents.titles, documents.texts)]
        texts = texts or [""] * len(documents)
        if not all(texts):  # The terms stand in for a text that is missing or was not read.
            texts = [text or "".join(terms) for text, terms in zip(texts, documents.weights.lists())]
        # Emoticons are no words, but like emoji they tell a sentiment.
        return normalise(clean(texts, keep_emoticons=True))

    def _marked(self, texts: list[str]) -> list[str]:
        return [mark_negated(text, self.vocabulary) for text in texts] if self.marks_negation else texts
