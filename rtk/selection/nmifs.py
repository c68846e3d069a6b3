"""Normalised mutual information feature selection (Estévez et al. 2009), on term presence."""

import numpy as np

from rtk.selection.scores import x_log_x
from rtk.text.arrays import Array, ratio
from rtk.text.sparse import Sparse

TIE = 1e-11
"""Scores this close are equal but for rounding; the first term wins."""


def nmifs(presence: Sparse, relevance: Array, count: int) -> tuple[list[int], list[float]]:
    """Greedily pick the largest I(f; C) − mean over the chosen s of I(f; s) / min(H(f), H(s)).

    Redundancy is a running sum. For a term that shares no document with s it depends only on the two
    frequencies, so each step works out one value a frequency, and corrects the terms that s does meet.
    """
    total = len(presence)
    by_document = presence.csr()
    by_term = by_document.T.tocsr()
    frequencies = np.diff(by_term.indptr).astype(np.int64)
    levels, level_of = np.unique(frequencies, return_inverse=True)
    bits = x_log_x(np.arange(total + 1)) / total
    entropies = bits[total] - bits[levels] - bits[total - levels]

    def redundancy(level: Array, chosen: int, shared: Array) -> Array:
        one, other = levels[level], frequencies[chosen]
        neither = np.maximum(total - one - other + shared, 0)
        joint = bits[total] - bits[shared] - bits[one - shared] - bits[other - shared] - bits[neither]
        entropy = entropies[level_of[chosen]]
        return ratio(entropies[level] + entropy - joint, np.minimum(entropies[level], entropy))

    every_level = np.arange(len(levels))
    apart, corrections = np.zeros(len(levels)), np.zeros(presence.width)
    relevance = relevance.copy()
    picked: list[int] = []
    scores: list[float] = []
    for step in range(min(count, presence.width)):
        gains = relevance - (apart[level_of] + corrections) / max(step, 1)
        best = int((gains >= gains.max() - TIE).argmax())
        picked.append(best)
        scores.append(float(gains[best]))
        relevance[best] = -np.inf
        holders = by_term.indices[by_term.indptr[best] : by_term.indptr[best + 1]]
        shared = np.bincount(by_document[holders].indices, minlength=presence.width)
        met = np.flatnonzero(shared > 0)
        usual = redundancy(every_level, best, np.zeros(len(levels), np.int64))
        apart += usual
        corrections[met] += redundancy(level_of[met], best, shared[met]) - usual[level_of[met]]
    return picked, scores
