"""The default relation: scale-free, with classes of bounded size."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rtk.core.arrays import DECIMALS, Array, require
from rtk.core.documents import Documents
from rtk.core.sparse import Matrix, Sparse
from rtk.core.terms import Terms
from rtk.tolerance.base import TERMS_AT_ONCE, Tolerance

KEY_TERMS = 32
"""Only the first terms of a document, its title and lead, tie terms together."""
LEAST_JACCARD, JACCARD_SMOOTHING = 0.1, 2
CLASS_SIZE = 10
COMMON_SHARE, COMMON_COUNT = 0.02, 50
"""A term in more documents than both (in a stream, than the count) is too general to have companions."""
MOST_ADDED = 16
LONG_DOCUMENT = 40
"""Expansion fades with the count of distinct terms, and ends here."""
STREAM_LEAST_JACCARD, STREAM_TRUST = 0.3, 0.25
"""What a stream says about its own terms is mostly in the event centroids already, and weak ties do harm."""

REFRESH_EVERY = 1024
REMEMBERED = 8192


@dataclass
class BoundedTolerance(Tolerance):
    """I(t) is t and the CLASS_SIZE terms whose sets of documents are most like its own, by Jaccard."""

    streamed: int = 0
    corpus: Sparse = field(default_factory=Sparse)
    """The key terms of the documents that define the classes."""
    pending: Sparse = field(default_factory=Sparse)
    """Those of the documents since the last refresh."""

    def validate(self) -> None:
        require(not self.paper and self.streamed >= 0, "settings")
        require(max(self.corpus.width, self.pending.width) <= len(self.vocabulary), "vocabulary")

    def terms_looked_at(self) -> int | None:
        return None if self.lower else max(KEY_TERMS, LONG_DOCUMENT)

    def learn(self, documents: Documents) -> None:
        self._set_corpus(Sparse.stack([self.corpus, self._key_terms(documents.tokens.distinct())]))

    def apply(self, documents: Documents) -> None:
        distinct = documents.tokens.distinct()
        documents.upper = self._upper(distinct)
        if self.lower:
            documents.answers["lower"] = self._lower(distinct)

    def stream(self, documents: Documents) -> None:
        distinct = documents.tokens.distinct()
        upper, lower, start = [Terms()], [], 0
        while start < len(distinct):
            due = _next_refresh(self.streamed)
            part = distinct.take(slice(start, start + due - self.streamed))
            upper.append(self._upper(part))
            lower += self._lower(part) if self.lower else []
            self.pending = Sparse.stack([self.pending, self._key_terms(part)])
            start += len(part)
            self.streamed += len(part)
            if self.streamed == due:
                self._refresh()
        documents.upper = Terms.join(upper)
        if self.lower:
            documents.answers["lower"] = lower

    def _key_terms(self, distinct: Terms) -> Sparse:
        return self.vocabulary.admit(distinct.keep(distinct.positions() < KEY_TERMS).binary())

    def _refresh(self) -> None:
        corpus = Sparse.stack([self.corpus, self.pending])
        self.pending = Sparse()
        if self.streamed % REMEMBERED == 0:
            corpus = corpus.take(slice(-REMEMBERED, None))
            used = np.bincount(corpus.indices, minlength=len(self.vocabulary)) > 0
            self.vocabulary, numbers = self.vocabulary.only(used)
            corpus = corpus.renumbered(numbers, len(self.vocabulary))
        self._set_corpus(corpus)

    def _set_corpus(self, corpus: Sparse) -> None:
        self.corpus = corpus
        vars(self).pop("_index", None)

    @cached_property
    def _index(self) -> tuple[Matrix, Matrix, Array]:
        """Terms by document, documents by term, and document frequencies. The last term stands for new ones."""
        by_document = self.corpus.csr(self.corpus.width + 1)
        by_term = by_document.T.tocsr()
        return by_document, by_term, np.diff(by_term.indptr)

    def companions(self, numbers: Array) -> Sparse:
        by_document, by_term, frequencies = self._index
        numbers = np.minimum(numbers, self.corpus.width)
        common = max(COMMON_COUNT, 0 if self.streamed else COMMON_SHARE * len(self.corpus))
        numbers[frequencies[numbers] > common] = self.corpus.width
        least = STREAM_LEAST_JACCARD if self.streamed else LEAST_JACCARD
        parts = [Sparse()]
        for start in range(0, len(numbers), TERMS_AT_ONCE):
            asked = numbers[start : start + TERMS_AT_ONCE]
            shared = Sparse.of(by_term[asked] @ by_document)
            shared = shared.keep(shared.data >= self.theta)
            terms = shared.spread(asked)
            either = frequencies[terms] + frequencies[shared.indices] - shared.data
            jaccard = shared.data / (either + JACCARD_SMOOTHING)
            ties = shared.with_data(jaccard).keep((jaccard >= least) & (terms != shared.indices))
            parts.append(ties.top(CLASS_SIZE))
        return replace(Sparse.stack(parts), width=self.corpus.width)

    def _upper(self, distinct: Terms) -> Terms:
        fading = np.maximum(1 - distinct.sizes / LONG_DOCUMENT, 0) if len(self.corpus) else np.zeros(len(distinct))
        short = distinct.keep(distinct.spread(fading > 0)).binary().compact()
        added = self._reach(self.vocabulary.known(short)).top(MOST_ADDED)
        trust = STREAM_TRUST if self.streamed else 1
        strength = (added.data / (added.data + 1) * added.spread(fading) * trust).round(DECIMALS)
        return Terms.named(added.with_data(strength), self.vocabulary.terms).compact()


def _next_refresh(streamed: int) -> int:
    """After 4, 8, 16, … records, and then at even steps."""
    if streamed < REFRESH_EVERY:
        return max(4, 1 << streamed.bit_length())
    return (streamed // REFRESH_EVERY + 1) * REFRESH_EVERY
