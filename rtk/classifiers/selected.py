"""Calibrating on records whose labels helped to select the terms.

A term near the selection's cutoff is there because the records that hold it agree with it, so it makes them look
easier than new ones. A held-out record is therefore judged only by the terms that would have been selected whatever
its label. The selection's method is not known here, so a term must pass by every score.
"""

import numpy as np

from rtk.core import term_scores
from rtk.core.arrays import Array, ratio
from rtk.core.sparse import Sparse

_CELLS = 1 << 19
CUTOFF_QUANTILE = 0.15
"""Not the lowest score, since a quota or NMIFS lets in some terms that score badly."""


def impartial(held: Sparse, classes: Array, counts: Array, sizes: Array) -> Sparse:
    """The held-out rows with only those terms, each at its former length.

    `counts` is the training records by term and class, these included, and `sizes` is by class.
    """
    cutoffs = np.quantile(_scores(counts, sizes), CUTOFF_QUANTILE, axis=0)
    pairs, places = np.unique(held.indices.astype(np.int64) * len(sizes) + held.spread(classes), return_inverse=True)
    passed = []
    for part in np.array_split(pairs, len(pairs) * len(sizes) // _CELLS + 1):
        terms, owners = np.divmod(part, len(sizes))
        relabelled, rows = counts[terms], np.arange(len(part))
        relabelled[rows, owners] -= 1
        # The label that would have done the term most harm is that of the class where it is rarest.
        relabelled[rows, ratio(relabelled, sizes).argmin(1)] += 1
        passed.append((_scores(relabelled, sizes) >= cutoffs).all(1))
    kept = held.keep(np.concatenate(passed)[places])
    return kept.with_data(kept.data * kept.spread(ratio(held.lengths(), kept.lengths())))


def _scores(counts: Array, sizes: Array) -> Array:
    """Terms × the scores by which a selection may have ranked them."""
    tables = term_scores.chi2(counts, sizes), term_scores.chi2_star(counts, sizes)
    combined = [combine(table, axis=1) for table in tables for combine in (np.max, np.mean)]
    return np.column_stack([*combined, term_scores.information_gain(counts, sizes)]).round(10)
