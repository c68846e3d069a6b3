"""What every tolerance relation shares."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from rtk.core.arrays import DECIMALS, Array
from rtk.core.sparse import Sparse
from rtk.core.stage import Windowed
from rtk.core.terms import Terms, Vocabulary

TERMS_AT_ONCE = 2048


@dataclass
class Tolerance(Windowed):
    command = "tolerance"
    settings = ("paper", "theta", "window")
    unmergeable = "tolerance classes are not merged; learn them in one run, on the segmented shards"
    makes = "upper"
    invalidates = ("lower", "weights")
    needs_scipy = True

    paper: bool = False
    theta: int = 2
    """The documents that two terms must share."""
    window: str = ""
    vocabulary: Vocabulary = field(default_factory=Vocabulary)

    def __post_init__(self) -> None:
        self.lower = self.paper

    def reads(self) -> set[str]:
        return {"tokens"}

    def has_learnt(self) -> bool:
        return len(self.vocabulary) > 0

    def learnt_counts(self) -> dict[str, object]:
        return {"terms": len(self.vocabulary)}

    def companions(self, numbers: Array) -> Sparse:
        """A row for each of these terms: the rest of its class, with the strength of each tie."""
        raise NotImplementedError

    def listing(self) -> Iterator[dict[str, object]]:
        """Every term in order, with its companions from the strongest down."""
        vocabulary, order = self.vocabulary.in_order()
        for start in range(0, len(order), TERMS_AT_ONCE):
            span = slice(start, start + TERMS_AT_ONCE)
            rows = Terms.named(self.companions(order[span]), self.vocabulary.terms).dicts()
            for term, ties in zip(vocabulary.terms[span], rows):
                strongest = sorted(ties, key=lambda other: (-ties[other], other))
                line: dict[str, object] = {"term": term, "class": [term, *strongest]}
                if not self.paper:
                    line["strengths"] = [1.0, *(round(ties[other], DECIMALS) for other in strongest)]
                yield line

    def _reach(self, present: Sparse) -> Sparse:
        """For each document, the terms outside it that are tied to it, with the sum of those ties."""
        if not len(present.indices):
            return present
        numbers, columns = np.unique(present.indices, return_inverse=True)
        holders = Sparse(present.indptr, columns, present.data, len(numbers))
        reached = holders.csr() @ self.companions(numbers).csr(present.width)
        reached.sort_indices()
        return Sparse.of(reached).without(present)

    def _lower(self, distinct: Terms) -> list[list[str]]:
        """The terms of each document whose whole class it holds."""
        distinct = distinct.compact()
        numbers = self.vocabulary.find(distinct.vocabulary)
        known = np.flatnonzero(numbers >= 0)
        ties = self.companions(numbers[known]).binary()
        held = self.vocabulary.known(distinct.binary()).csr() @ ties.csr(len(self.vocabulary)).T
        place = np.cumsum(numbers >= 0) - 1
        asked = np.flatnonzero(numbers[distinct.indices] >= 0)
        whole = np.ones(len(distinct.indices), bool)
        if len(asked):
            held.sort_indices()
            columns = place[distinct.indices[asked]]
            whole[asked] = held[distinct.rows[asked], columns] == ties.sizes[columns]
        return distinct.keep(whole).lists()
