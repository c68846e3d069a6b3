"""What jieba's dictionary knows of a word: what kind it is, and how rare in Chinese at large."""

from itertools import compress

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
    is_ascii = np.fromiter(map(str.isascii, words), bool, len(words))
    kinds, frequencies = np.full(len(words), NAME, np.int32), np.full(len(words), _UNLISTED)
    kinds[is_ascii] = [NUMBER if word[:1].isdigit() else LATIN for word in compress(words, is_ascii.tolist())]
    frequencies[~is_ascii] = list(map(engine.suggest_frequency, compress(words, (~is_ascii).tolist())))
    is_listed = ~is_ascii & (frequencies > _RAREST)
    tagged = map(engine.tag, compress(words, is_listed.tolist()))
    kinds[is_listed] = [_KINDS.get(parts[0][1], OTHER) if len(parts) == 1 else NAME for parts in tagged]
    rarity = 1 - np.log(np.maximum(frequencies, _RAREST) / _RAREST) / _SPAN
    return kinds, np.maximum(rarity, 0)
