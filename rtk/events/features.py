"""The vector by which a story is compared: its heaviest terms, and their Chinese characters."""

import numpy as np

from rtk.core.arrays import Array, count_along
from rtk.core.numbering import code_points
from rtk.core.sparse import Sparse, offsets
from rtk.core.terms import Terms
from rtk.text.normalise import HAN_COUNT, HAN_FIRST

MOST_TERMS = 100
SPELT_TERMS = 30
CHARACTER_GAIN, CHARACTER_IDF_POWER = 1.7, 3
SMOOTHING = 8


def characters(terms: Terms) -> Sparse:
    """The characters of each story's heaviest terms. They match 南昌县 with 南昌, and 俄军 with 俄罗斯."""
    codes = code_points("".join(terms.vocabulary)).astype(np.int32) - HAN_FIRST
    lengths = np.fromiter(map(len, terms.vocabulary), np.int64)
    spellings = Sparse(offsets(lengths), codes, np.repeat(lengths, lengths) ** -0.5, HAN_COUNT)
    heaviest = terms.top(SPELT_TERMS)
    spelt = spellings.keep((codes >= 0) & (codes < HAN_COUNT)).take(heaviest.indices)
    weights = spelt.data * spelt.spread(heaviest.data)
    return Sparse(spelt.indptr[heaviest.indptr], spelt.indices, weights, HAN_COUNT).summed()


def by_rarity(spelt: Sparse, frequencies: Array, seen: int, learn: bool) -> Sparse:
    """Weigh characters by how rare they were in the stream up to each story."""
    counts = count_along(frequencies, spelt.indices) if learn else frequencies[spelt.indices] + 1
    stories = seen + 1 + np.arange(len(spelt)) if learn else np.full(len(spelt), seen + 1)
    rarity = 1 - np.log(counts) / spelt.spread(np.log(stories + SMOOTHING))
    return spelt.with_data(spelt.data * rarity**CHARACTER_IDF_POWER * CHARACTER_GAIN)


def effective_lengths(terms: Terms) -> Array:
    """How many terms of equal weight would be as concentrated. Faint ones, such as added terms, hardly count."""
    return np.square(terms.row_sums(np.abs(terms.unit().data)))
