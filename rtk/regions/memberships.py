"""What neighbour counts say: of each object, and of each class. `counts` is objects × classes."""

from collections.abc import Iterable, Iterator

import numpy as np

from rtk.core.arrays import DECIMALS, Array, ratio
from rtk.core.decision import NEGATIVE, POSITIVE, REGIONS, Rule
from rtk.core.documents import Label

Fields = dict[str, object]


def shares_of(counts: Array) -> Array:
    """P(X | x)."""
    return ratio(counts, counts.sum(1, keepdims=True))


def describe(
    counts: Array, classes: Array, labels: list[Label], present: Iterable[int], rule: Rule
) -> Iterator[Fields]:
    """The fields of each object. Only the `present` classes have approximations."""
    order = sorted(present, key=labels.__getitem__)
    shares = shares_of(counts)
    regions = rule.regions(shares)
    own = np.arange(len(classes)), classes
    # Few objects differ in their regions for all classes, so each pattern is spelt out once.
    patterns = np.ascontiguousarray(regions[:, order]).view(f"V{len(order)}").ravel().tolist()
    approximations = {
        pattern: {
            "lower_of": [labels[number] for number, region in zip(order, pattern) if region == POSITIVE],
            "upper_of": [labels[number] for number, region in zip(order, pattern) if region != NEGATIVE],
        }
        for pattern in set(patterns)
    }
    columns = counts.sum(1).tolist(), shares[own].round(2 * DECIMALS).tolist(), regions[own].tolist(), patterns
    for total, share, region, pattern in zip(*columns):
        yield {
            "neighbours": total,
            "isolated": total == 1,
            "probability": share,
            "region": REGIONS[region],
            **approximations[pattern],
        }


def summarise(counts: Array, classes: Array, labels: list[Label], rule: Rule, delta: float) -> Iterator[Fields]:
    """A line a class. Its regions divide all objects, members or not.

    An isolated object is no evidence. So it earns its class no `accuracy` or `quality`, and its `cost` is that of
    deciding by the sizes of the classes alone. Only in Pawlak's case, which has no neighbours but equal objects,
    does every object count.
    """
    totals = counts.sum(1)
    isolated = totals == 1
    is_pawlak = (delta, rule.alpha, rule.beta) == (0, 1, 0)
    supported = ~isolated | is_pawlak
    for number in sorted(np.flatnonzero(np.bincount(classes)).tolist(), key=labels.__getitem__):
        member, shares = classes == number, counts[:, number] / totals
        regions = rule.regions(shares)
        lower, upper = (regions == POSITIVE) & supported, regions != NEGATIVE
        chances = np.where(supported, shares, member.mean())
        as_member, as_other = (rule.losses.of(rule.regions(chances), np.array(side)) for side in (True, False))
        yield {
            "label": labels[number],
            "objects": int(member.sum()),
            "isolated": int(isolated[member].sum()),
            **dict(zip(REGIONS, np.bincount(regions, minlength=3).tolist())),
            "accuracy": round(float(lower.sum() / max(upper.sum(), 1)), DECIMALS),
            "quality": round(float(lower[member].mean()), DECIMALS),
            "cost": round(float(chances @ as_member + (1 - chances) @ as_other), DECIMALS),
        }
