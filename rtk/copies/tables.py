"""Which rows of a table repeat an earlier one."""

from itertools import compress

import numpy as np

from rtk.core.arrays import Array
from rtk.core.distance import row_keys
from rtk.core.terms import Terms

MOST_CODES = 10
"""A column with no more distinct values is a code or a grade, and no measurement."""
CHANCE_TWINS = 0.1
FEWEST_TERMS = 4
"""Weights on fewer terms are often equal by chance."""


def equal_rows_are_repeats(table: Array, nominal: Array) -> bool:
    """In a table of codes, or of few and coarse measurements, distinct objects are often equal."""
    shares = [np.unique(column, return_counts=True)[1] / len(table) for column in table.T]
    twins_by_chance = len(table) * np.prod([column @ column for column in shares])
    is_measured = any(len(column) > MOST_CODES for column in compress(shares, ~nominal))
    return bool(is_measured and twins_by_chance < CHANCE_TWINS)


def repeat_keys(table: Array, ids: list[str | None], nominal: Array | None = None) -> list[object]:
    """A row and its repeats have the same key. Where equal rows prove nothing, the id must be the same too."""
    keys = row_keys(table).tolist()
    if equal_rows_are_repeats(table, np.zeros(table.shape[1], bool) if nominal is None else nominal):
        return list(keys)
    return [(key, row if name is None else name) for row, (key, name) in enumerate(zip(keys, ids))]


def weight_keys(weights: Terms) -> list[object]:
    """The same for a user's own weights, whose terms may be the same in every row and so tell nothing."""
    keys = zip(weights.row_keys(by_data=True).tolist(), weights.sizes.tolist())
    return [(key, None if size >= FEWEST_TERMS else row) for row, (key, size) in enumerate(keys)]
