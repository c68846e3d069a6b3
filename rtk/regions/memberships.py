"""What neighbour counts say: of each object, and of each class. `counts` is objects × classes."""

from collections.abc import Iterable, Iterator

import numpy as np

from rtk.core.arrays import DECIMALS, Array, ratio
from rtk.core.decision import REGIONS, Rule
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
            "lower_of": [labels[number] for number, region in zip(order, pattern) if region == 0],
            "upper_of": [labels[number] for number, region in zip(order, pattern) if region <= 1],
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


def summarise(counts: Array, classes: Array, labels: list[Label], rule: Rule) -> Iterator[Fields]:
    """A line a class. Its regions divide all objects, members or not."""
    totals = counts.sum(1)
    for number in sorted(np.unique(classes).tolist(), key=labels.__getitem__):
        member, shares = classes == number, counts[:, number] / totals
        regions = rule.regions(shares)
        sizes = dict(zip(REGIONS, np.bincount(regions, minlength=3).tolist()))
        as_member, as_other = (rule.losses.of(regions, np.array(side)) for side in (True, False))
        yield {
            "label": labels[number],
            "objects": int(member.sum()),
            "isolated": int((totals[member] == 1).sum()),
            **sizes,
            "accuracy": round(sizes["positive"] / max(sizes["positive"] + sizes["boundary"], 1), DECIMALS),
            "quality": round(float((regions[member] == 0).mean()), DECIMALS),
            "cost": round(float(shares @ as_member + (1 - shares) @ as_other), DECIMALS),
        }
