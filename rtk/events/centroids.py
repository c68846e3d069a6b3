"""Event centroids, as sums of story vectors."""

from dataclasses import dataclass, field

import numpy as np

from rtk.core.arrays import Array, require
from rtk.core.sparse import Matrix, Sparse

UNIT = 2.0**20
"""Vectors are whole numbers on this scale, so sums of their products are exact in any order."""


def quantised(vectors: Sparse) -> Sparse:
    return vectors.with_data(np.rint(vectors.unit().data * UNIT))


@dataclass
class Centroids:
    """Features × events. New stories go into a small matrix, so that adding one never copies the large."""

    settled: Sparse = field(default_factory=Sparse)
    recent: Sparse = field(default_factory=Sparse)

    def check(self, features: int, events: int) -> None:
        for part in (self.settled, self.recent):
            require(len(part) <= features and part.width <= events, "centroids")

    def dots(self, stories: Matrix, events: int) -> Array:
        """Stories × events."""
        features = stories.shape[1]
        dots: Array = (stories @ self.settled.csr(events, features)).toarray()
        dots += (stories @ self.recent.csr(events, features)).toarray()
        return dots

    def add(self, by_feature: Matrix, owners: Array, events: int) -> None:
        """Add each story to the event that owns it; -1 is none."""
        members = Sparse(np.arange(len(owners) + 1), owners, np.ones(len(owners)), events).keep(owners >= 0)
        self.recent = Sparse.of(self.recent.csr(events, by_feature.shape[0]) + by_feature @ members.csr())

    def by_event(self, features: int, events: int) -> Sparse:
        """Events × features, with the features in order."""
        return Sparse.of((self.settled.csr(events, features) + self.recent.csr(events, features)).T)

    @staticmethod
    def of(by_event: Sparse) -> "Centroids":
        return Centroids(Sparse.of(by_event.csr().T))
