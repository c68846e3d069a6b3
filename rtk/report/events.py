"""What each event is about."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from rtk.core.sparse import Sparse, offsets
from rtk.core.terms import Terms


def heaviest_terms(weights: Terms, events: Sequence[Sequence[int]], count: int) -> list[list[str]]:
    """For each event, which is given as the rows of its stories."""
    centroids = _pooled(weights, events)[1].summed()
    telling = np.array([len(term) > 1 and not term.isdigit() for term in weights.vocabulary], bool)
    heaviest = Terms.named(centroids.keep(telling[centroids.indices]).top(count), weights.vocabulary)
    return [sorted(row, key=row.__getitem__, reverse=True) for row in heaviest.dicts()]


def most_central_first(weights: Terms, events: Sequence[Sequence[int]]) -> list[list[int]]:
    """The rows of each event, by how like its centroid they are."""
    stories, pooled = _pooled(weights, events)
    centroids = pooled.summed()
    # Each entry of a story is found in its event's centroid by one number for the pair of event and term.
    cells = centroids.rows.astype(np.int64) * stories.width + centroids.indices
    by_cell = np.argsort(cells)
    asked = pooled.rows.astype(np.int64) * stories.width + stories.indices
    in_centroid = centroids.data[by_cell[np.searchsorted(cells[by_cell], asked)]]
    likeness = stories.row_sums(stories.data * in_centroid)
    unlikeness = dict(zip(chain.from_iterable(events), (-likeness).tolist()))
    return [sorted(rows, key=unlikeness.__getitem__) for rows in events]


def _pooled(weights: Terms, events: Sequence[Sequence[int]]) -> tuple[Terms, Sparse]:
    """The stories, event by event; and the same entries with a row for each event."""
    stories = weights.take(np.fromiter(chain.from_iterable(events), np.int64))
    starts = stories.indptr[offsets([len(rows) for rows in events])]
    return stories, Sparse(starts, stories.indices, stories.data, stories.width)
