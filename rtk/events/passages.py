"""Text that a source repeats on unrelated stories: sign-offs, notices, datelines, templates.

A passage is three terms in a row. It says little once it has turned up in several different events.
"""

import math

import numpy as np

from rtk.core.arrays import Array
from rtk.core.hashing import mixed
from rtk.events.compiled import inner
from rtk.events.memory import PASSAGE_SLOTS

LENGTH = 3


def passage_keys(term_keys: Array) -> Array:
    """For each entry, a hash of the passage that begins there. The last two of a row mean nothing."""
    keys = np.append(term_keys, np.zeros(LENGTH - 1, np.uint64))
    return mixed(mixed(mixed(keys[:-2]) + keys[1:-1]) + keys[2:]).view(np.int64)


@inner
def discount(passages: Array, keys: Array, weights: Array) -> None:
    """Divide each weight by the root of the most events that any passage around its term was seen in."""
    before = two_before = 1
    for place in range(len(weights)):
        here = 1
        if place < len(keys):
            passage = passages[keys[place] % PASSAGE_SLOTS]
            if passage.key == keys[place] >> 32:
                here = passage.events
        weights[place] /= math.sqrt(max(here, before, two_before, 1))
        before, two_before = here, before


@inner
def last_event(passages: Array, key: int) -> int:
    """The number of the event that the passage was last seen in, or 0."""
    passage = passages[key % PASSAGE_SLOTS]
    return int(passage.last_event) if passage.key == key >> 32 else 0


@inner
def remember(passages: Array, key: int, event: int) -> None:
    """Passages compete for a fixed number of slots, which one that keeps coming back holds on to."""
    passage = passages[key % PASSAGE_SLOTS]
    if passage.key == key >> 32:
        if passage.last_event != event:
            passage.events += 1
            passage.last_event = event
    elif passage.events > 1:
        passage.events -= 1
    else:
        passage.key, passage.events, passage.last_event = key >> 32, 1, event
