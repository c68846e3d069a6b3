"""Selection learnt from a corpus."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from rtk.core import term_scores
from rtk.core.arrays import DECIMALS, Array, expect, no_floats, no_integers, require
from rtk.core.choices import Combine, Ranking
from rtk.core.documents import Documents, Label
from rtk.core.sparse import Sparse
from rtk.core.tally import Union, added
from rtk.core.terms import Terms, Vocabulary
from rtk.errors import DataError
from rtk.selection.base import Selection
from rtk.selection.nmifs import nmifs


@dataclass
class Selector(Selection):
    settings = ("method", "top", "combine", "synonyms")
    unmergeable = None

    method: Ranking = "chi2-star"
    top: int = 2800
    combine: Combine = "max"
    synonyms: dict[str, str] = field(default_factory=dict)
    """Each word to the first of its group."""
    terms: list[str] = field(default_factory=list)
    classes: list[Label] = field(default_factory=list)
    counts: Array = field(default_factory=lambda: np.zeros((0, 0)))
    """Documents, by term and class."""
    sizes: Array = field(default_factory=no_floats)
    best: Array = field(default_factory=no_integers)
    best_scores: Array = field(default_factory=no_floats)
    sources: Array = field(default_factory=no_integers)
    """Digests of the records whose labels were used, so that a score on them can be refused."""

    @property
    def supervised(self) -> bool:
        return self.method != "df"

    def reads(self) -> set[str]:
        return {"tokens", "label", "id"} if self.supervised else {"tokens"}

    def validate(self) -> None:
        require(self.top > 0 and len(set(self.terms)) == len(self.terms), "terms")
        require(len(set(self.classes)) == len(self.classes) and (self.classes or not self.terms), "classes")
        expect(self.counts, "f", len(self.terms), len(self.classes), low=0, high=2**53)
        expect(self.sizes, "f", len(self.classes), low=1, high=2**53)
        expect(self.best, "i", self.best.size, low=0, high=len(self.terms))
        expect(self.best_scores, "f", self.best.size)
        expect(self.sources, "i", self.sources.size)

    def learn(self, documents: Documents) -> None:
        if self.supervised:
            self.classes, classes = documents.classes()
            self.sources = np.unique(_digests(documents))
            self.refuse_shortcoming()
        else:
            self.classes, classes = [Label.of("", b"null")], np.zeros(len(documents), np.int64)
        present = self._merged(documents.tokens).distinct().binary().compact()
        vocabulary, order = Vocabulary(list(present.vocabulary)).in_order()
        presence = present.renumbered(np.argsort(order), present.width)
        self.terms = vocabulary.terms
        self.counts = presence.by_class(classes, len(self.classes))
        self.sizes = np.bincount(classes).astype(float)
        if self.method == "nmifs" and self.terms:
            picked, gains = nmifs(presence, term_scores.information_gain(self.counts, self.sizes), self.top)
            self.best, self.best_scores = np.array(picked, np.int64), np.array(gains)

    def has_learnt(self) -> bool:
        return bool(self.classes)

    def shortcoming(self) -> str | None:
        if self.supervised and len(self.classes) == 1:
            return f"every record has the label {self.classes[0]!r}; {self.method} needs two classes"
        return None

    def absorb(self, other: Self) -> None:
        if self.method == "nmifs":
            raise DataError("cannot merge this model: each NMIFS pick depends on how terms occur together")
        terms, classes = Union(self.terms, other.terms), Union(self.classes, other.classes)
        self.terms, self.classes = terms.names, classes.names
        self.counts = added([self.counts, other.counts], terms, classes)
        self.sizes = added([self.sizes, other.sizes], classes)
        self.sources = np.union1d(self.sources, other.sources)

    def settle(self) -> None:
        if self.method == "nmifs" or not self.terms:
            return
        if self.method == "df":
            overall = self.counts.sum(1)
        elif self.method == "ig":
            overall = term_scores.information_gain(self.counts, self.sizes)
        else:
            score = term_scores.chi2 if self.method == "chi2" else term_scores.chi2_star
            table = score(self.counts, self.sizes)
            overall = table.mean(1) if self.combine == "mean" else table.max(1)
        ranked = _ranking(overall)
        if self.combine == "quota" and self.method.startswith("chi2"):
            in_turn = _in_turn(table * term_scores.sides(self.counts, self.sizes))
            ranked = ranked[np.isin(ranked, in_turn[: self.top])]
        self.best = ranked[: self.top]
        self.best_scores = overall[self.best]

    def listing(self) -> list[dict[str, object]]:
        """Best first, each with the class that it speaks for most."""
        if not self.terms:
            return []
        counts = self.counts[self.best]
        owners = (term_scores.chi2(counts, self.sizes) * term_scores.sides(counts, self.sizes)).argmax(1)
        return [
            {"term": self.terms[term], "score": round(score, 2 * DECIMALS), "class": self.classes[owner]}
            for term, score, owner in zip(self.best.tolist(), self.best_scores.tolist(), owners.tolist())
        ]

    def apply(self, documents: Documents) -> None:
        if self.supervised:
            own = np.isin(_digests(documents), self.sources)
            if documents.learnt_from:
                own |= documents.learnt_from
            documents.learnt_from = own.tolist()
        documents.tokens = Terms.named(self._kept.known(self._merged(documents.tokens)), self._kept.terms)

    @cached_property
    def _kept(self) -> Vocabulary:
        return Vocabulary([self.terms[term] for term in self.best.tolist()])

    def _merged(self, tokens: Terms) -> Terms:
        if not self.synonyms:
            return tokens
        heads = Terms.from_rows([[self.synonyms.get(term, term) for term in tokens.vocabulary]])
        return Terms.named(Sparse.renumbered(tokens, heads.indices, heads.width), heads.vocabulary)


def _ranking(by_term: Array) -> Array:
    """Highest first. Terms are stored in order, so ties fall in code point order."""
    return np.argsort(-by_term.round(10), kind="stable")


def _in_turn(table: Array) -> Array:
    """Every class's best term, then every class's second best, and so on, each term once."""
    turns = np.column_stack([_ranking(column) for column in table.T]).ravel()
    first = np.unique(turns, return_index=True)[1]
    ordered: Array = turns[np.sort(first)]
    return ordered


def _digests(documents: Documents) -> Array:
    contents = ("\n".join([name or "", *terms]) for name, terms in zip(documents.ids, documents.tokens.lists()))
    return np.frombuffer(b"".join(hashlib.sha1(text.encode()).digest()[:8] for text in contents), np.int64)
