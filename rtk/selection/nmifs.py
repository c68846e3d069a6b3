"""Normalised mutual information feature selection (Estévez et al. 2009), on term presence."""

import numpy as np

from rtk.core.arrays import Array, grouped, ratio, run_starts
from rtk.core.hashing import mixed
from rtk.core.sparse import Sparse
from rtk.core.term_scores import x_log_x

TIE = 1e-11
"""Scores this close are equal but for rounding; the first term wins."""


def nmifs(presence: Sparse, relevance: Array, count: int) -> tuple[list[int], list[float]]:
    """Greedily pick the largest I(f; C) − mean over the chosen s of I(f; s) / min(H(f), H(s)).

    Redundancy is a running sum. For a term that shares no document with s it depends only on the two
    frequencies, so each step works out one value a frequency, and corrects the terms that s does meet.
    """
    total = len(presence)
    queues = _alike(presence)
    heads = np.array([queue[-1] for queue in queues])
    columns = np.full(presence.width, -1)
    columns[heads] = np.arange(len(heads))
    kinds = presence.renumbered(columns, len(heads))
    by_document = np.split(kinds.indices, kinds.indptr[1:-1])
    frequencies = np.bincount(kinds.indices)
    holders = np.split(kinds.rows[grouped(kinds.indices)[1]], np.cumsum(frequencies)[:-1])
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
    apart, corrections, relevance = np.zeros(len(levels)), np.zeros(len(heads)), relevance[heads]
    picked: list[int] = []
    scores: list[float] = []
    for step in range(min(count, presence.width)):
        gains = apart.take(level_of)
        gains += corrections
        gains *= -1 / max(step, 1)
        gains += relevance
        best = min(np.flatnonzero(gains >= gains.max() - TIE).tolist(), key=lambda kind: queues[kind][-1])
        picked.append(queues[best].pop())
        scores.append(float(gains[best]))
        if not queues[best]:
            relevance[best] = -np.inf
        together = np.sort(np.concatenate([by_document[holder] for holder in holders[best].tolist()]))
        starts = run_starts(together)
        met, shared = together[starts].astype(np.int64), np.diff(starts, append=len(together))
        usual, met_levels = redundancy(every_level, best, np.zeros(len(levels), np.int64)), level_of[met]
        apart += usual
        corrections[met] += redundancy(met_levels, best, shared) - usual[met_levels]
    return picked, scores


def _alike(presence: Sparse) -> list[list[int]]:
    """Terms with the same documents, which always score alike; each group from its last term to its first."""
    keys = np.zeros(presence.width, np.uint64)
    np.add.at(keys, presence.indices, presence.spread(mixed(np.arange(1, len(presence) + 1, dtype=np.uint64))))
    groups: dict[int, list[int]] = {}
    for term, key in reversed(list(enumerate(keys.tolist()))):
        groups.setdefault(key, []).append(term)
    return list(groups.values())
