"""Keeping only those columns of a table that are needed to tell its classes apart."""

from collections.abc import Container
from dataclasses import dataclass, field

import numpy as np

from rtk.core.arrays import DECIMALS, Array, expect, no_integers, require
from rtk.core.attributes import Attributes, Tabular
from rtk.core.choices import ScaleName
from rtk.core.distance import Scale, row_keys
from rtk.core.documents import Documents
from rtk.core.euclidean import Table
from rtk.core.hashing import mixed, string_keys
from rtk.errors import DataError
from rtk.selection.base import Selection
from rtk.selection.dependency import DecisionTable, automatic_radius
from rtk.selection.reduct_search import ReductSearch


@dataclass
class Reduct(Selection, Tabular):
    settings = ("method", "delta", "scale")
    makes = "values"
    invalidates = ()
    unmergeable = "columns that suffice within each shard need not tell apart the objects of different shards"

    method: str = "reduct"
    delta: float | None = None
    scale: ScaleName = "minmax"
    radius: float = 0.0
    """δ as given, or else as chosen from the records."""
    attributes: Attributes = field(default_factory=Attributes)
    chosen: list[int] = field(default_factory=list)
    """The most telling first."""
    core: list[int] = field(default_factory=list)
    dependencies: list[float] = field(default_factory=list)
    """Of the first chosen column, of the first two, and so on."""
    sources: Array = field(default_factory=no_integers)
    """Digests of the records whose labels were used, so that a score on them can be refused."""

    def reads(self) -> set[str]:
        return {"values", "label", "id"}

    def needed_columns(self) -> Container[int]:
        return self.chosen or super().needed_columns()

    def validate(self) -> None:
        require(len(set(self.chosen)) == len(self.chosen) == len(self.dependencies), "reduct")
        require(all(0 <= column < len(self.attributes) for column in self.chosen), "reduct")
        require(all(0 <= dependency <= 1 for dependency in self.dependencies), "dependencies")
        expect(self.sources, "i", self.sources.size)

    def has_learnt(self) -> bool:
        return bool(self.chosen)

    def learn(self, documents: Documents) -> None:
        labels, classes = documents.classes()
        if len(labels) == 1:
            raise DataError(f"every record has the label {labels[0]!r}; a reduct needs two classes")
        self.attributes, coded = Attributes.of(documents)
        nominal = self.attributes.nominal
        has_numbers = None in self.attributes.levels
        scaled = Scale.fit(coded, self.scale)(coded, nominal) if has_numbers else coded
        self.radius = self.delta or 0.0
        if has_numbers and self.delta is None:
            self.radius = automatic_radius(Table.of(scaled, nominal), classes)
        search = ReductSearch(DecisionTable(scaled, nominal, classes, self.radius))
        if search.fewest == len(classes):
            advice = ": give a smaller --delta" if self.radius else ""
            raise DataError(
                f"every record has one of another class within {self.radius:g}, so there is no reduct{advice}"
            )
        self.chosen, self.core = search.reduct()
        doubtful = (search.doubtful_count(self.chosen[: size + 1]) for size in range(len(self.chosen)))
        self.dependencies = [1 - count / len(classes) for count in doubtful]
        if documents.ids:
            self.sources = np.sort(self._digests(documents, coded))

    def listing(self) -> list[dict[str, object]]:
        """The most telling first, each with what it adds to those before it."""
        titles = self.attributes.titles
        return [
            {
                "attribute": titles[column],
                "gain": round(after - before, DECIMALS),
                "dependency": round(after, DECIMALS),
                "core": column in self.core,
            }
            for column, before, after in zip(self.chosen, [0.0, *self.dependencies], self.dependencies)
        ]

    def learnt_counts(self) -> dict[str, object]:
        dependency = round(self.dependencies[-1], DECIMALS) if self.chosen else None
        return {"delta": self.radius, "attributes": len(self.chosen), "core": len(self.core), "dependency": dependency}

    def apply(self, documents: Documents) -> None:
        if not self.chosen:
            raise DataError("the reduct was learnt from no records")
        own = np.isin(self._digests(documents, self.attributes.coded(documents)), self.sources)
        documents.learnt_from = own.tolist()
        kept, titles = sorted(self.chosen), self.attributes.titles
        documents.values = [[row[column] for column in kept] for row in documents.values]
        documents.columns = [[titles[column] for column in kept]] * len(documents)

    def _digests(self, documents: Documents, coded: Array) -> Array:
        ids = string_keys([name or "" for name in documents.ids])
        return mixed(ids + row_keys(coded[:, self.chosen])).view(np.int64)
