"""What jieba's dictionary knows of a word: what kind it is, and how rare in Chinese at large."""

import numpy as np

from rtk.core.arrays import Array
from rtk.text.engines import load_engine

NOUN, NAME, PLACE, NUMBER, LATIN, OTHER = range(6)

_KINDS = {"n": NOUN, "j": NOUN, "ns": PLACE, "nr": NAME, "nrt": NAME, "nrfg": NAME, "nt": NAME, "nz": NAME}
_RAREST, _SPAN = 2, 12.0
"""The least frequency in the dictionary, and about the logarithm of the greatest over it."""
_UNLISTED = 20
"""The frequency that numbers and Latin words are taken to have."""


def look_up(words: list[str]) -> tuple[Array, Array]:
    """The kind of each word, and its rarity from 0 to 1. A word that the dictionary lacks counts as a name."""
    engine = load_engine("rjieba", private=False)
    kinds, frequencies = [], []
    for word in words:
        if word.isascii():
            kinds.append(NUMBER if word[:1].isdigit() else LATIN)
            frequencies.append(_UNLISTED)
        else:
            frequency = engine.suggest_frequency(word)
            parts = engine.tag(word) if frequency > _RAREST else []
            kinds.append(_KINDS.get(parts[0][1], OTHER) if len(parts) == 1 else NAME)
            frequencies.append(frequency)
    rarity = 1 - np.log(np.maximum(frequencies, _RAREST) / _RAREST) / _SPAN
    return np.array(kinds, np.int32), np.maximum(rarity, 0)
