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
    precision, recall = ratio(right, called), ratio(right, support)
    counts = {"support": support, "predicted": called, "right": right}
    return counts | {"precision": precision, "recall": recall, "f1": _f1(precision, recall)}


def _occurring(table: dict[str, Array]) -> Array:
    return table["support"] + table["predicted"] > 0


def overall(gold: Array, predicted: Array, count: int) -> dict[str, float]:
    """Macro scores are means over the classes that occur as a label or as a prediction."""
    table = by_class(gold, predicted, count)
    occurring = _occurring(table)
    precision, recall = (ratio(table["right"].sum(), table[total].sum()) for total in ("predicted", "support"))
    scores = {"accuracy": recall}
    scores |= {f"macro_{name}": table[name][occurring].mean() for name in ("precision", "recall", "f1")}
    scores |= {"micro_precision": precision, "micro_recall": recall, "micro_f1": _f1(precision, recall)}
    return {name: float(score) for name, score in scores.items()}


def confusion(gold: Array, predicted: Array, count: int) -> Array:
    """Rows are labels and columns predictions; the last column is no prediction."""
    return np.bincount(gold * (count + 1) + predicted, minlength=count * (count + 1)).reshape(count, count + 1)


def bootstrap(gold: Array, runs: list[Array], count: int, samples: int, seed: int) -> Array:
    """Samples × runs × RESAMPLED. Every run is scored on the same resampled records.

    A class that a resample happens to lack keeps its observed F1, so that macro-F1 is always over the same classes.
    """
    kinds, sizes = np.unique(np.stack([gold, *runs]), axis=1, return_counts=True)
    observed = [by_class(gold, predicted, count) for predicted in runs]
    random = np.random.RandomState(seed)
    results = np.zeros((samples, len(runs), len(RESAMPLED)))
    for sample in results:
        drawn = random.multinomial(len(gold), sizes / len(gold))
        for row, predicted, whole in zip(sample, kinds[1:], observed):
            table = by_class(kinds[0], predicted, count, drawn)
            f1, right = np.where(_occurring(table), table["f1"], whole["f1"]), table["right"].sum()
            row[:] = right / len(gold), f1[_occurring(whole)].mean(), 2 * right / (len(gold) + table["predicted"].sum())
    return results


def interval(samples: Array) -> list[float]:
    return [float(end) for end in np.percentile(samples, [2.5, 97.5])]


def p_value(differences: Array) -> float:
    """Two-sided: how often a resampled difference falls on the other side of zero."""
    rarer = min(np.count_nonzero(differences <= 0), np.count_nonzero(differences >= 0))
    return float(min(2 * (rarer + 1) / (len(differences) + 1), 1.0))
