"""Scores where a record may have any number of labels: each label is a decision of its own."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from rtk.core.arrays import Array, ratio
from rtk.core.decision import Losses
from rtk.evaluation import classes

RESAMPLED = ("exact_match", "macro_f1", "micro_f1")


@dataclass
class LabelSets:
    """A set of labels for each record, as the cells of a table of records × labels that are marked."""

    cells: Array
    records: int
    labels: int

    def __post_init__(self) -> None:
        self._rows, self._columns = np.divmod(self.cells, max(self.labels, 1))

    @staticmethod
    def of(sets: Sequence[Collection[str]], names: Sequence[str]) -> "LabelSets":
        """Labels that are not among the names are left out."""
        columns = {name: column for column, name in enumerate(names)}
        cells = (
            [row * len(names) + columns[label] for label in labels if label in columns]
            for row, labels in enumerate(sets)
        )
        return LabelSets(np.unique(np.fromiter(chain.from_iterable(cells), np.int64)), len(sets), len(names))

    def __and__(self, other: "LabelSets") -> "LabelSets":
        return LabelSets(np.intersect1d(self.cells, other.cells, assume_unique=True), self.records, self.labels)

    def by_label(self, weights: Array | None = None) -> Array:
        """How many records have each label. `weights` say how often each record counts."""
        return np.bincount(self._columns, None if weights is None else weights[self._rows], self.labels)

    def by_record(self) -> Array:
        return np.bincount(self._rows, minlength=self.records)


class Comparison:
    def __init__(self, gold: LabelSets, called: LabelSets, answered: Array | bool = True) -> None:
        """A record that was not `answered` is no exact match, even if it has no labels."""
        self._gold, self._called, self._right = gold, called, gold & called
        self.is_exact: Array = (gold.by_record() + called.by_record() == 2 * self._right.by_record()) & answered

    def by_label(self, weights: Array | None = None) -> dict[str, Array]:
        return classes.from_counts(*(sets.by_label(weights) for sets in (self._gold, self._called, self._right)))

    def overall(self) -> dict[str, float]:
        return {"exact_match": float(self.is_exact.mean()), **classes.averages(self.by_label())}


def bootstrap(runs: list[Comparison], samples: int, seed: int) -> Array:
    """Samples × runs × RESAMPLED. Whole records are resampled, and the same ones for every run."""
    records = len(runs[0].is_exact)
    observed = [run.by_label() for run in runs]
    random = np.random.RandomState(seed)
    results = np.zeros((samples, len(runs), len(RESAMPLED)))
    for sample in results:
        drawn = np.bincount(random.randint(records, size=records), minlength=records)
        for row, run, whole in zip(sample, runs, observed):
            row[:] = drawn[run.is_exact].sum() / records, *classes.resampled_f1(run.by_label(drawn), whole)
    return results


def by_region(gold: LabelSets, positive: LabelSets, boundary: LabelSets, losses: Losses) -> dict[str, Array]:
    """For each label, the sizes of its three regions, what they hold of its records, and the mean loss of a record."""
    support = gold.by_label()
    sizes = [positive.by_label(), boundary.by_label()]
    sizes.append(gold.records - sizes[0] - sizes[1])
    members = [(gold & positive).by_label(), (gold & boundary).by_label()]
    members.append(support - members[0] - members[1])
    loss = np.dot(losses[:3], members) + np.dot(losses[3:], np.subtract(sizes, members))
    return {
        "positive": sizes[0],
        "boundary": sizes[1],
        "negative": sizes[2],
        "accepted_precision": ratio(members[0], sizes[0]),
        "accepted_recall": ratio(members[0], support),
        "wrongly_rejected": members[2],
        "decision_cost": loss / gold.records,
    }
