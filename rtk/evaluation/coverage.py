"""What is left, and how good it is, when only the answers above some confidence are accepted."""

from typing import NamedTuple

import numpy as np

from rtk.core.arrays import Array

STEPS = 20
_THRESHOLDS = np.arange(10_000) / 10_000
"""Four decimals, so that a threshold as a table shows it accepts exactly what the table says."""


class Cuts(NamedTuple):
    alpha: Array
    accepted: Array
    right: Array


def cuts(confidence: Array, is_right: Array, total: int) -> Cuts:
    """For each twentieth of `total`, the highest threshold that so many answers exceed, or as many as can.

    No threshold parts answers of equal confidence, so they are accepted together, and some steps may fall together.
    """
    accepted, right = _count_above(confidence), _count_above(confidence[is_right])
    wanted = np.minimum(np.ceil(total * np.arange(1, STEPS + 1) / STEPS), accepted[0])
    places = [np.flatnonzero(accepted >= count)[-1] for count in wanted if count]
    chosen = np.array(list(dict.fromkeys(places)), np.int64)
    return Cuts(_THRESHOLDS[chosen], accepted[chosen], right[chosen])


def _count_above(confidence: Array) -> Array:
    return len(confidence) - np.searchsorted(np.sort(confidence), _THRESHOLDS, side="right")
