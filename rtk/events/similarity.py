"""How like an event a story is, on one scale for every kind of stream."""

import math
from collections.abc import Iterable

from rtk.core.extent import DAY

THRESHOLD = 0.2
RIVALS = 15
"""The next-best events, whose mean cosine is what a story scores by mere topic."""
BACKGROUND_MEMORY = 500

MEAN_COSINE_SHARE, SIZE_GAIN = 0.3, 0.035
BAR, BAR_BY_RIVALS, BAR_BY_STREAM = 0.047, 0.555, 0.335
BAR_BY_LENGTH, USUAL_LENGTH = 0.11, 42
HIGHEST_BAR = 0.9

FADE_TIME, FADE_POWER, FADED = 4 * DAY, 0.65, 0.35
UNTIMED = 0.455
IMPLAUSIBLE_GAP = 20 * 365 * DAY
"""A gap this long comes from a wrong date, so it counts as no date."""


def cosine_factor(square: float, size: int) -> float:
    """Turns a dot product with an event's sum into a blend of the centroid cosine and the mean cosine.

    The centroid cosine alone lets a large, loose event attract everything.
    """
    return float(square ** ((MEAN_COSINE_SHARE - 1) / 2) * size ** (SIZE_GAIN - MEAN_COSINE_SHARE))


def timeliness(time: float, event_times: Iterable[float]) -> float:
    """1 for a story at the same moment as one of the event's latest, falling towards FADED."""
    gap = IMPLAUSIBLE_GAP * 1.0
    for other in event_times:
        if abs(time - other) < gap:
            gap = abs(time - other)
    if gap == IMPLAUSIBLE_GAP:
        return UNTIMED
    return float(FADED + (1 - FADED) * (1 + gap / FADE_TIME) ** -FADE_POWER)


def bar(rivals: float, stream: float, terms: float) -> float:
    """The timely cosine that a story needs: more where many events are alike, and for a long story."""
    return float((BAR + BAR_BY_RIVALS * rivals + BAR_BY_STREAM * stream) * (terms / USUAL_LENGTH) ** BAR_BY_LENGTH)


def stretched(cosine: float, needed: float) -> float:
    """The power of the cosine that keeps 0 and 1 where they are, and puts `needed` at THRESHOLD."""
    return float(min(cosine, 1.0) ** (math.log(THRESHOLD) / math.log(min(needed, HIGHEST_BAR))))
