"""Small decision tables, and the literal definition of their distance."""

import random

FLU = [
    ["no", "yes", "high", "yes"],
    ["yes", "no", "high", "yes"],
    ["yes", "yes", "very high", "yes"],
    ["no", "yes", "normal", "no"],
    ["yes", "no", "high", "no"],
    ["no", "yes", "very high", "yes"],
]
"""The six patients of Pawlak's introductions to rough sets."""


def records_of(rows, columns=None):
    """The last cell of a row is its label."""
    named = {"columns": columns} if columns else {}
    return [{"id": n, "label": row[-1], "values": list(row[:-1])} | named for n, row in enumerate(rows)]


def flu():
    return records_of(FLU, ["headache", "muscle pain", "temperature"])


def squared_distance(one, other, nominal, columns=None):
    def square(column):
        ours, theirs = one[column], other[column]
        if ours == theirs:
            return 0
        if column in nominal:
            return 1
        return 0.25**2 if None in (ours, theirs) else (ours - theirs) ** 2

    return sum(map(square, range(len(one)) if columns is None else columns))


def random_rows(seed, count, nominal, width, gaps=0.1):
    """Numbers are eighths, whose squares are exact."""
    chance = random.Random(seed)

    def cell(column):
        value = chance.choice("abc") if column in nominal else chance.randrange(9) / 8
        return None if chance.random() < gaps else value

    return [[*map(cell, range(width)), chance.choice("xxyz")] for _ in range(count)]
