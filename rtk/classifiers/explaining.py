"""Which terms did most for an answer."""

import numpy as np

from rtk.core.arrays import DECIMALS, Array
from rtk.core.terms import Terms

EXPLAINING_TERMS = 10


def strongest(credit: Terms) -> list[dict[str, float]]:
    """The terms of each row that did most, from the strongest down."""
    credit = credit.with_data(credit.data.astype(float).round(DECIMALS))
    best = credit.keep(credit.data > 0).top(EXPLAINING_TERMS)
    return [dict(sorted(terms.items(), key=lambda item: -item[1])) for terms in best.dicts()]


def margins(votes: Array, winners: Array) -> Array:
    """Each row's vote for its winner, above its mean vote."""
    above: Array = votes[np.arange(len(votes)), winners] - votes.mean(1)
    return above
