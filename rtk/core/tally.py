"""Adding up tables that shards numbered differently."""

from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from rtk.core.arrays import Array
from rtk.core.documents import Label

Name = TypeVar("Name", bound=str)


class Union(Generic[Name]):
    """Two lists of names as one sorted list, and the place in it of each name of either."""

    def __init__(self, ours: list[Name], theirs: list[Name]) -> None:
        self.names = sorted(dict.fromkeys(ours + theirs))
        place = {name: number for number, name in enumerate(self.names)}
        self.places = [np.array([place[name] for name in names], np.int64) for names in (ours, theirs)]


def added(tables: Sequence[Array], *axes: Union[str] | Union[Label]) -> Array:
    """The sum of our table and theirs, whose axes are numbered as the unions say."""
    total = np.zeros([len(axis.names) for axis in axes], tables[0].dtype)
    for side, table in enumerate(tables):
        total[np.ix_(*(axis.places[side] for axis in axes))] += table
    return total
