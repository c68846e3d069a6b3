"""What each event is about."""

import numpy as np

from rtk.core.arrays import Array, run_starts
from rtk.core.sparse import Sparse, offsets
from rtk.core.terms import Terms


def describe(weights: Terms, events: Array, count: int) -> tuple[list[list[str]], Array]:
    """Each event's heaviest terms, and its story that is most like its centroid. Events are numbered from 0."""
    order = np.argsort(events, kind="stable")
    stories = weights.take(order)
    pooled = Sparse(stories.indptr[offsets(np.bincount(events))], stories.indices, stories.data, stories.width)
    centroids = pooled.summed()
    cells = centroids.rows.astype(np.int64) * stories.width + centroids.indices
    by_cell = np.argsort(cells)
    asked = pooled.rows.astype(np.int64) * stories.width + stories.indices
    likeness = stories.row_sums(stories.data * centroids.data[by_cell[np.searchsorted(cells[by_cell], asked)]])
    ranked = np.lexsort((-likeness, events[order]))
    telling = np.array([len(term) > 1 and not term.isdigit() for term in weights.vocabulary], bool)
    heaviest = Terms.named(centroids.keep(telling[centroids.indices]).top(count), weights.vocabulary)
    terms = [sorted(row, key=row.__getitem__, reverse=True) for row in heaviest.dicts()]
    return terms, order[ranked[run_starts(events[order])]]
