"""Incremental TF-IDF, extended to the terms of the upper approximation."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from rtk.core.arrays import DECIMALS, Array, count_along, expect, no_integers, padded, ratio, require
from rtk.core.documents import Documents
from rtk.core.sparse import Sparse
from rtk.core.stage import Windowed, spans
from rtk.core.terms import Terms, Vocabulary
from rtk.core.words import as_words

PRUNE_EVERY = 16_384
MOST_TERMS = 300_000

SMOOTHING = 8
"""Imagined documents that hold no term, so that the first records have an IDF at all."""
REPEAT_GAIN = 0.65
TITLE_BOOST = 0.45
LEAD_BOOST, LEAD_LENGTH = 1.6, 20
BY_LENGTH = np.array([1.0, 0.8, 1.0, 1.25])
"""A lone character says little; a Chinese word of three or more is usually a name or a term of art."""
UPPER_GAIN, UPPER_LENGTH = 0.9, 0.75


@dataclass
class Weighter(Windowed):
    command = "weight"
    settings = ("paper", "window")
    unmergeable = None
    makes = "weights"

    paper: bool = False
    window: str = ""
    seen: int = 0
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    frequencies: Array = field(default_factory=no_integers)
    last_seen: Array = field(default_factory=no_integers)
    """The record count at each term's latest use in a stream, which decides what is forgotten."""

    def reads(self) -> set[str]:
        return {"tokens", "upper"}

    def rounds_weights(self) -> bool:
        return not self.paper

    def validate(self) -> None:
        require(0 <= self.seen < 2**53, "count")
        expect(self.frequencies, "i", len(self.vocabulary), low=0, high=self.seen + 1)
        expect(self.last_seen, "i", len(self.vocabulary))

    def learn(self, documents: Documents) -> None:
        present = self.vocabulary.admit(documents.tokens.distinct())
        self._add(np.bincount(present.indices, minlength=present.width), len(documents))

    def has_learnt(self) -> bool:
        return self.seen > 0

    def learnt_counts(self) -> dict[str, object]:
        return {"records": self.seen, "terms": len(self.vocabulary)}

    def absorb(self, other: Self) -> None:
        numbers = self.vocabulary.add(other.vocabulary.terms)
        counts = np.zeros(len(self.vocabulary), np.int64)
        counts[numbers] = other.frequencies
        self._add(counts, other.seen)

    def _add(self, counts: Array, documents: int) -> None:
        self.frequencies = padded(self.frequencies, len(counts)) + counts
        self.last_seen = padded(self.last_seen, len(counts))
        self.seen += documents

    def settle(self) -> None:
        self.vocabulary, order = self.vocabulary.in_order()
        self.frequencies, self.last_seen = self.frequencies[order], self.last_seen[order]

    def apply(self, documents: Documents) -> None:
        terms, own = self._term_factors(documents)
        numbers = self.vocabulary.find(terms.vocabulary)
        frequencies = np.zeros(len(numbers), np.int64)
        frequencies[numbers >= 0] = self.frequencies[numbers[numbers >= 0]]
        seen = np.full(len(terms), max(self.seen, 1))
        documents.weights = self._weigh(terms, own, frequencies[terms.indices], seen)

    def stream(self, documents: Documents) -> None:
        terms, own = self._term_factors(documents)
        frequencies = np.zeros(len(own), np.int64)
        seen = self.seen + 1 + np.arange(len(terms))
        for span in spans(self.seen, len(terms), PRUNE_EVERY):
            entries = slice(terms.indptr[span.start], terms.indptr[span.stop])
            part = self.vocabulary.admit(terms.take(span))
            if part.width > len(self.frequencies):
                self._add(np.zeros(part.width, np.int64), 0)
            frequencies[entries] = count_along(self.frequencies, part.indices, own[entries])
            np.maximum.at(self.last_seen, part.indices, part.spread(seen[span]))
            self.seen += len(part)
            if self.seen % PRUNE_EVERY == 0 and len(self.vocabulary) > MOST_TERMS:
                self._forget()
        documents.weights = self._weigh(terms, own, frequencies, seen)

    def _forget(self) -> None:
        kept = self.last_seen > np.sort(self.last_seen)[-MOST_TERMS - 1]
        self.vocabulary, _ = self.vocabulary.only(kept)
        self.frequencies, self.last_seen = self.frequencies[kept], self.last_seen[kept]

    def _term_factors(self, documents: Documents) -> tuple[Terms, Array]:
        """Each document's terms with the part of their weight that needs no IDF, and which are its own."""
        tokens = documents.tokens
        first, terms = tokens.counted
        entries = np.flatnonzero(first)
        if self.paper:
            factors = 1 + np.log(terms.data)
        else:
            positions = entries - terms.spread(tokens.indptr[:-1])
            boost = 1 + TITLE_BOOST * tokens.data[entries] + LEAD_BOOST / (1 + positions / LEAD_LENGTH)
            factors = (1 + REPEAT_GAIN * np.log(terms.data)) * boost * _shapes(terms)[terms.indices]
        terms = terms.with_data(factors)
        if not len(documents.upper.indices):
            return terms, np.ones(len(factors), bool)
        terms, added = terms.widened(documents.upper)
        both = terms.followed_by(added.without(terms))
        return both, both.positions() < both.spread(terms.sizes)

    def _weigh(self, terms: Terms, own: Array, frequencies: Array, seen: Array) -> Terms:
        if self.paper:
            weights = terms.with_data(_published(terms, own, frequencies, seen)).unit()
        else:
            weights = terms.with_data(_smoothed(terms, own, frequencies, seen)).unit()
            weights = weights.with_data(weights.data.round(DECIMALS))
        return weights.keep(weights.data > 0)


def _shapes(terms: Terms) -> Array:
    letters = as_words(terms.vocabulary).letters()
    is_ascii = letters.keep(letters.indices > 127).sizes == 0
    lengths = np.minimum(letters.sizes, np.where(is_ascii, 2, 3))
    factors: Array = BY_LENGTH[lengths]
    return factors


def _published(terms: Sparse, own: Array, frequencies: Array, seen: Array) -> Array:
    """(1 + ln tf) · idf for own terms, and m · idf / (1 + idf) for added ones, m the least positive own."""
    idf = np.log(np.maximum(ratio(terms.spread(seen), frequencies), 1))
    weights = terms.data * idf * own
    least = np.full(len(terms), np.inf)
    np.minimum.at(least, terms.rows[weights > 0], weights[weights > 0])
    least[np.isinf(least)] = 0
    extended: Array = np.where(own, weights, terms.spread(least) * idf / (1 + idf))
    return extended


def _smoothed(terms: Sparse, own: Array, frequencies: Array, seen: Array) -> Array:
    """An added term weighs its strength times an average own term; together they never outweigh those."""
    ceiling = terms.spread(np.log(seen + SMOOTHING))
    rarity = 1 - np.log(np.where(own, np.maximum(frequencies, 1), frequencies + 1)) / ceiling
    weights: Array = terms.with_data(terms.data * rarity * own).unit().data
    if own.all():
        return weights
    typical = ratio(np.array(UPPER_GAIN), np.sqrt(terms.row_sums(own * 1.0)))
    added = terms.with_data(terms.data * rarity * terms.spread(typical) * ~own)
    shrink = UPPER_LENGTH / np.maximum(added.lengths(), UPPER_LENGTH)
    total: Array = weights + added.data * terms.spread(shrink)
    return total
