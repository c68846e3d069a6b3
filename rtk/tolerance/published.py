"""The paper's relation: two terms are tolerant if they share θ documents."""

from dataclasses import dataclass, field
from functools import cached_property

from rtk.core.arrays import Array, require
from rtk.core.documents import Documents
from rtk.core.sparse import Sparse
from rtk.core.terms import Terms
from rtk.tolerance.base import Tolerance


@dataclass
class PublishedTolerance(Tolerance):
    """μ(t, d) = |I(t) ∩ d| / |I(t)|; the upper approximation is μ > 0, and the lower μ = 1."""

    paper: bool = True
    theta: int = 80
    together: Sparse = field(default_factory=Sparse)
    """The documents that each pair of terms shares."""

    def validate(self) -> None:
        require(self.paper and len(self.together) == self.together.width == len(self.vocabulary), "counts")

    def learn(self, documents: Documents) -> None:
        present = self.vocabulary.admit(documents.tokens.distinct()).binary().csr()
        before = self.together.csr(len(self.vocabulary), len(self.vocabulary))
        self.together = Sparse.of(before + present.T.tocsr() @ present)
        vars(self).pop("_relation", None)

    @cached_property
    def _relation(self) -> Sparse:
        frequent = self.together.keep(self.together.data >= self.theta)
        return frequent.keep(frequent.indices != frequent.rows)

    def companions(self, numbers: Array) -> Sparse:
        return self._relation.take(numbers).binary()

    def apply(self, documents: Documents) -> None:
        distinct = documents.tokens.distinct()
        # The relation is symmetric, so the ties from d to t count the members of I(t) that d holds.
        shared = self._reach(self.vocabulary.known(distinct.binary()))
        membership = shared.data / (self._relation.sizes[shared.indices] + 1)
        documents.upper = Terms.named(shared.with_data(membership), self.vocabulary.terms).compact()
        documents.answers["lower"] = self._lower(distinct)
