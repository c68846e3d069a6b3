"""Scores for classification. Classes are numbered from 0, and `count` stands for no prediction."""

import numpy as np

from rtk.core.arrays import Array, ratio

RESAMPLED = ("accuracy", "macro_f1", "micro_f1")


def _f1(precision: Array, recall: Array) -> Array:
    return ratio(2 * precision * recall, precision + recall)


def by_class(gold: Array, predicted: Array, count: int, weights: Array | None = None) -> dict[str, Array]:
    support = np.bincount(gold, weights, count)
    called = np.bincount(predicted, weights, count + 1)[:count]
    right = np.bincount(np.where(gold == predicted, gold, count), weights, count + 1)[:count]
    return from_counts(support, called, right)


def from_counts(support: Array, called: Array, right: Array) -> dict[str, Array]:
    precision, recall = ratio(right, called), ratio(right, support)
    counts = {"support": support, "predicted": called, "right": right}
    return counts | {"precision": precision, "recall": recall, "f1": _f1(precision, recall)}


def _occurring(table: dict[str, Array]) -> Array:
    return table["support"] + table["predicted"] > 0


def _macro(values: Array, table: dict[str, Array]) -> float:
    """The mean over the classes that occur as a label or as a prediction."""
    occurring = _occurring(table)
    return float(values[occurring].mean()) if occurring.any() else 0.0


def _pooled(table: dict[str, Array]) -> dict[str, Array]:
    return from_counts(table["support"].sum(), table["predicted"].sum(), table["right"].sum())


def averages(table: dict[str, Array]) -> dict[str, float]:
    names, pooled = ("precision", "recall", "f1"), _pooled(table)
    macro = {f"macro_{name}": _macro(table[name], table) for name in names}
    return macro | {f"micro_{name}": float(pooled[name]) for name in names}


def overall(gold: Array, predicted: Array, count: int) -> dict[str, float]:
    scores = averages(by_class(gold, predicted, count))
    return {"accuracy": scores["micro_recall"], **scores}


def resampled_f1(table: dict[str, Array], whole: dict[str, Array]) -> tuple[float, float]:
    """Macro and micro. A class that a resample lacks keeps its observed F1, so the mean is over the same classes."""
    return _macro(np.where(_occurring(table), table["f1"], whole["f1"]), whole), float(_pooled(table)["f1"])


def confusion(gold: Array, predicted: Array, count: int) -> Array:
    """Rows are labels and columns predictions; the last column is no prediction."""
    return np.bincount(gold * (count + 1) + predicted, minlength=count * (count + 1)).reshape(count, count + 1)


def bootstrap(gold: Array, runs: list[Array], count: int, samples: int, seed: int) -> Array:
    """Samples × runs × RESAMPLED. Every run is scored on the same resampled records."""
    kinds, sizes = np.unique(np.stack([gold, *runs]), axis=1, return_counts=True)
    observed = [by_class(gold, predicted, count) for predicted in runs]
    random = np.random.RandomState(seed)
    results = np.zeros((samples, len(runs), len(RESAMPLED)))
    for sample in results:
        drawn = random.multinomial(len(gold), sizes / len(gold))
        for row, predicted, whole in zip(sample, kinds[1:], observed):
            table = by_class(kinds[0], predicted, count, drawn)
            row[:] = table["right"].sum() / len(gold), *resampled_f1(table, whole)
    return results


def interval(samples: Array) -> list[float]:
    return [float(end) for end in np.percentile(samples, [2.5, 97.5])]


def p_value(differences: Array) -> float:
    """Two-sided: how often a resampled difference falls on the other side of zero."""
    rarer = min(np.count_nonzero(differences <= 0), np.count_nonzero(differences >= 0))
    return float(min(2 * (rarer + 1) / (len(differences) + 1), 1.0))
