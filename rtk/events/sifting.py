"""What a model of very few events cannot know: which words are in every story.

A detector learns that from its feed. One that was saved after a few stories, and may learn no more, would match
stories by their datelines. So the words that seldom tell events apart are taken out of the stories that it judges.
"""

import numpy as np

from rtk.core.terms import Terms
from rtk.text import lexicon

FEW_STORIES = 50
CAUTION = 1.0
"""Log-odds: most of a feed is about something else than such a model's events."""
LEAST_WEIGHT = 0.2
"""Of the commonest words."""
DATELINE_ENDS, DATELINE_TERMS = ("日电", "日讯"), 6


def by_dictionary(weights: Terms) -> Terms:
    """Rarity in Chinese at large stands in for the IDF."""
    _, rarity = lexicon.look_up(list(weights.vocabulary))
    return weights.with_data(weights.data * (LEAST_WEIGHT + rarity[weights.indices]))


def sifted(weights: Terms) -> Terms:
    """Without small numbers, lone characters and datelines. A story with no other words stays whole."""
    is_slight = [len(term) == 1 or (len(term) == 2 and term.isdigit()) for term in weights.vocabulary]
    dropped = np.array(is_slight, bool)[weights.indices]
    ends_dateline = np.array([term in DATELINE_ENDS for term in weights.vocabulary], bool)
    for end in np.flatnonzero(ends_dateline[weights.indices]).tolist():
        dropped[max(end + 1 - DATELINE_TERMS, weights.indptr[weights.rows[end]]) : end + 1] = True
    nothing_left = weights.row_sums(~dropped) == 0
    return weights.keep(~dropped | weights.spread(nothing_left))
