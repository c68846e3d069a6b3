"""Scores as aligned text."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return " to ".join(map(_cell, value))
    text = f"{value:.4f}" if isinstance(value, float) else "-" if value is None else str(value)
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def _aligned(rows: Sequence[Sequence[Any]]) -> str:
    cells = [list(map(_cell, row)) for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells)]
    lines = ("  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths)) for row in cells)
    return "".join(line.rstrip() + "\n" for line in lines)


def as_table(scores: Mapping[str, Any]) -> str:
    """The single scores, and then a block for each part that has rows."""
    singles, blocks = [], []
    for name, value in scores.items():
        if name == "confusion":
            rows = [[label, *row, none] for label, row, none in zip(*value.values())]
            blocks.append(_aligned([["label \\ predicted", *value["labels"], "(none)"], *rows]))
        elif name.startswith("per_"):
            blocks.append(_aligned([list(value[0]), *(list(row.values()) for row in value)]))
        else:
            singles.append([name, value])
    return "\n".join([_aligned(singles), *blocks])
