"""The objects of a universe by id."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from rtk.core import distance
from rtk.core.arrays import Array, expect, require
from rtk.core.attributes import Attributes, Tabular
from rtk.core.choices import Measure, ScaleName
from rtk.core.decision import Rule
from rtk.core.distance import Scale
from rtk.core.documents import Documents, EmbeddingKind, Label
from rtk.core.euclidean import Table
from rtk.core.sparse import Sparse
from rtk.core.stage import Stage, spans
from rtk.core.terms import Vocabulary
from rtk.regions.memberships import Fields, describe, shares_of, summarise
from rtk.regions.universe import Universe

_CELLS = 1 << 20
_EMBEDDING_SLACK = 3e-7
"""Embeddings have seven digits, so a distance this near to δ is δ."""
_MEMBERSHIPS = ("region", "lower_of", "upper_of")

Move = tuple[Label, int | None, int | None]
"""An id, the slot that it leaves, and the slot that it takes."""
Change = tuple[int, Fields | None, Fields | None]
"""A slot, and the memberships of its object before and after."""


@dataclass
class Registry(Stage, Tabular):
    """In its batches a record with no label removes its id; any other adds or replaces it."""

    command = "regions"
    settings = ("by", "delta", "scale", "bounds")
    unmergeable = "neighbourhoods reach across shards"
    decisions = ("rule",)

    by: Measure = "values"
    delta: float | None = None
    scale: ScaleName = "minmax"
    bounds: str = ""
    rule: Rule = field(default_factory=Rule.from_thresholds)
    scaling: Scale | None = None
    attributes: Attributes = field(default_factory=Attributes)
    embedding: EmbeddingKind = field(default_factory=EmbeddingKind)
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    classes: list[Label] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    payloads: list[bytes] = field(default_factory=list)
    """The record of each object, which is only kept and handed back."""
    universe: Universe | None = None

    def __post_init__(self) -> None:
        self.slots = {name: slot for slot, name in enumerate(self.names)}
        self.replaced = 0

    def reads(self) -> set[str]:
        return {self.by}

    def validate(self) -> None:
        universe = self._universe
        require(len(self.slots) == len(self.names) == len(self.payloads) == len(universe), "objects")
        require(universe.counts.shape[1] == len(set(self.classes)) == len(self.classes), "classes")
        if self.by == "weights":
            require(universe.table is None and (universe.vectors or Sparse()).width <= len(self.vocabulary), "terms")
        elif universe.table is None:
            raise ValueError("no table")
        elif self.by == "embedding":
            expect(universe.table, "f", len(universe), self.embedding.length, low=-2, high=2)
        else:
            require(self.scaling and len(self.scaling.low) == len(self.attributes), "scale")
            self.attributes.check(universe.table)

    @property
    def _universe(self) -> Universe:
        if self.universe is None:
            raise ValueError("no universe")
        return self.universe

    @property
    def geometry_needs_data(self) -> bool:
        """Whether the settings leave the scale or the radius open."""
        return self.delta is None or (self.by == "values" and self.scale == "minmax" and not self.bounds)

    def fix_geometry(self, documents: Documents) -> None:
        """Fix the scale and the radius for good, from the objects of this batch."""
        if self.by == "values":
            table = self.attributes.admit(documents)
            width = table.shape[1]
            self.scaling = Scale.from_bounds(self.bounds, width) if self.bounds else Scale.fit(table, self.scale)
        if self.delta is None:
            self.delta = self._automatic_radius(self._points(documents))
        # Between unit vectors, the squared Euclidean distance is twice 1 − cosine.
        self.universe = Universe((2 * (self.delta + _EMBEDDING_SLACK)) ** 0.5 if self.by == "embedding" else self.delta)

    def _automatic_radius(self, points: Array | Sparse) -> float:
        if isinstance(points, Sparse):
            return distance.automatic_radius(points)
        radius = distance.automatic_radius(Table.of(points, self.attributes.nominal))
        return float(f"{radius**2 / 2:.3g}") if self.by == "embedding" else radius

    def _points(self, documents: Documents) -> Array | Sparse:
        """Of the records that are no removals."""
        if self.by == "embedding":
            vectors = np.array(list(filter(None, documents.embeddings)), float).reshape(-1, self.embedding.length)
            unit: Array = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
            return unit
        if self.scaling:
            table = self.attributes.admit(documents)
            return self.scaling(table, self.attributes.nominal)
        rows = np.flatnonzero([label is not None for label in documents.labels])
        return self.vocabulary.admit(documents.weights.take(rows)).unit()

    def _plan(self, documents: Documents) -> list[Move]:
        """Give every arriving object a slot, and point the ids at where they will end up."""
        labels = [label for label in documents.labels if label is not None]
        self.classes = list(dict.fromkeys(self.classes + labels))
        numbers = {label: number for number, label in enumerate(self.classes)}
        self._universe.reserve(self._points(documents), np.array([numbers[label] for label in labels], np.int64))
        self._universe.nominal = self.attributes.nominal
        moves: list[Move] = []
        for name, label, payload in zip(documents.answers["name"], documents.labels, documents.records):
            if label is None:
                moves.append((name, self.slots.pop(name), None))
            else:
                moves.append((name, self.slots.get(name), len(self.payloads)))
                self.replaced += name in self.slots
                self.slots[str(name)] = len(self.payloads)
                self.payloads.append(payload)
        return moves

    def _free_slots(self) -> None:
        """Of the objects that have gone. A replacement keeps its place in the order."""
        self.names = list(self.slots)
        if len(self.slots) < len(self.payloads):
            kept = list(self.slots.values())
            self._universe.keep(np.array(kept, np.int64))
            self.payloads = [self.payloads[slot] for slot in kept]
            self.slots = {name: slot for slot, name in enumerate(self.names)}

    def learn(self, documents: Documents) -> None:
        old_slots = len(self.payloads)
        self._plan(documents)
        live = np.zeros(len(self.payloads), bool)
        live[list(self.slots.values())] = True
        old = np.arange(len(live)) < old_slots
        staying, leaving, arriving = live & old, ~live & old, live & ~old
        self._universe.update(np.flatnonzero(staying), np.flatnonzero(leaving), np.flatnonzero(arriving))
        self._free_slots()

    def changes(self, documents: Documents) -> Iterator[tuple[bytes, Fields]]:
        """Make the changes one by one, giving each object whose memberships one of them alters."""
        old_slots = len(self.payloads)
        moves = self._plan(documents)
        live = np.arange(len(self.payloads)) < old_slots
        steps = self._universe.steps(live, [slot for _, *slots in moves for slot in slots if slot is not None])
        for name, old, new in moves:
            touched, before = next(steps)
            if old is not None and new is not None:
                more, earlier = next(steps)
                touched, first = np.unique(np.concatenate([touched, more]), return_index=True)
                before = np.concatenate([before, earlier])[first]
            for slot, was, now in self._altered(touched, before, old, new):
                yield self.payloads[slot], {"cause": name, "before": was, "after": now}
        self._free_slots()

    def _altered(self, touched: Array, before: Array, old: int | None, new: int | None) -> list[Change]:
        """The object that moved comes first, and then those near it."""
        universe = self._universe
        regions = self.rule.regions(shares_of(np.concatenate([before, universe.counts[touched]])))
        differs = (regions[: len(touched)] != regions[len(touched) :]).any(1) | (touched == old) | (touched == new)
        slots = touched[differs]
        counts = np.concatenate([before[differs], universe.counts[slots]])
        classes = np.tile(universe.classes[slots], 2)
        views = list(describe(counts, classes, self.classes, range(len(self.classes)), self.rule))
        was: dict[int | None, Fields] = dict(zip(slots.tolist(), views))
        now: dict[int | None, Fields] = dict(zip(slots.tolist(), views[len(slots) :]))
        others: list[Change] = [(slot, was[slot], now[slot]) for slot in slots.tolist() if slot not in (old, new)]
        if old in was and new in now and all(was[old][name] == now[new][name] for name in _MEMBERSHIPS):
            return others
        mover = old if new is None else new
        assert mover is not None
        return [(mover, was.get(old), now.get(new)), *others]

    def objects(self) -> Iterator[tuple[bytes, Fields]]:
        if self.universe:
            counts, classes = self.universe.counts, self.universe.classes
            present = np.flatnonzero(np.bincount(classes)).tolist()
            for span in spans(0, len(classes), _CELLS // len(self.classes) + 1):
                memberships = describe(counts[span], classes[span], self.classes, present, self.rule)
                yield from zip(self.payloads[span], memberships)

    def learnt_counts(self) -> Fields:
        return {"objects": len(self.names)}

    def listing(self) -> Iterator[Fields]:
        """A line a class."""
        if universe := self.universe:
            settings = {"delta": self.delta, "alpha": self.rule.alpha, "beta": self.rule.beta}
            for line in summarise(universe.counts, universe.classes, self.classes, self.rule, self.delta or 0):
                yield line | settings
