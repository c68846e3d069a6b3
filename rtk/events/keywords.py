"""Finding a keyword in stories, however the two were cut into words."""

import re

import numpy as np

from rtk.core.arrays import Array
from rtk.core.sparse import offsets
from rtk.core.terms import Terms

_LATIN_PART = re.compile(r"[a-z0-9.]+")


class Spelt:
    """The terms of each story, run together. So 原油 is in 原油期货, and `ice` is in `ice-9` but not in `police`."""

    def __init__(self, stories: Terms) -> None:
        spaced = Terms.named(stories, list(map(_spaced, stories.vocabulary)))
        texts = ["".join(terms) + "\n" for terms in spaced.lists()]
        self._text, self._starts = "".join(texts), offsets(list(map(len, texts)))

    def holding(self, keyword: str) -> Array:
        places = [found.start() for found in re.finditer(re.escape(_spaced(keyword)), self._text)]
        holds = np.zeros(len(self._starts) - 1, bool)
        holds[np.searchsorted(self._starts, places, side="right") - 1] = True
        return holds


def _spaced(term: str) -> str:
    return _LATIN_PART.sub(r" \g<0> ", term)
