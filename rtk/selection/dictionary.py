"""The event paper's selection: keep the terms that a word-frequency dictionary lists."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rtk.core.documents import Documents
from rtk.selection.base import Selection
from rtk.text.lexicon import dictionary_frequencies


@dataclass
class DictionarySelector(Selection):
    settings = ("method", "top", "dictionary")
    learns = False

    method: str = "dictionary"
    top: int | None = None
    dictionary: dict[str, int] | None = None
    """Word to frequency; jieba's if none is given."""

    def reads(self) -> set[str]:
        return {"tokens"}

    def _frequencies(self) -> dict[str, int]:
        return dictionary_frequencies() if self.dictionary is None else self.dictionary

    def listing(self) -> list[dict[str, object]]:
        frequencies = self._frequencies()
        best = sorted(frequencies, key=lambda word: (-frequencies[word], word))[: self.top]
        return [{"term": word, "score": frequencies[word], "class": None} for word in best]

    @cached_property
    def _words(self) -> set[object]:
        if self.top:
            return {entry["term"] for entry in self.listing()}
        return set(self._frequencies())

    def apply(self, documents: Documents) -> None:
        tokens = documents.tokens
        listed = np.fromiter(map(self._words.__contains__, tokens.vocabulary), bool)
        documents.tokens = tokens.keep(listed[tokens.indices])
