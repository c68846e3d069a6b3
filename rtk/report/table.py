"""Scores and events as aligned text."""

from collections.abc import Mapping, Sequence
from typing import Any

from rtk.core.display import display_width
from rtk.errors import printable

_HEADLINE_WIDTH = 64


def _cell(value: object) -> str:
    if isinstance(value, list):
        return " to ".join(map(_cell, value))
    if value is None:
        return "-"
    text = f"{value:.4f}" if isinstance(value, float) else str(value)
    return printable(text)


def _aligned(rows: Sequence[Sequence[object]]) -> str:
    cells = [list(map(_cell, row)) for row in rows]
    widths = [max(map(display_width, column)) for column in zip(*cells)]
    lines = ("  ".join(cell + " " * (width - display_width(cell)) for cell, width in zip(row, widths)) for row in cells)
    return "".join(line.rstrip() + "\n" for line in lines)


def as_table(scores: Mapping[str, Any]) -> str:
    """The single scores, and then a block for each part that has rows."""
    singles, blocks = [], []
    for name, value in scores.items():
        if name == "confusion":
            labels, counts, unanswered = value.values()
            rows = [[label, *row, none] for label, row, none in zip(labels, counts, unanswered)]
            blocks.append(_aligned([["label \\ predicted", *labels, "(none)"], *rows]))
        elif name.startswith("per_"):
            blocks.append(_aligned([list(value[0]), *(list(row.values()) for row in value)]))
        else:
            singles.append([name, value])
    return "\n".join([_aligned(singles), *blocks])


def as_listing(summary: Mapping[str, Any], lines: Sequence[Mapping[str, Any]], names: Sequence[str] | None) -> str:
    """A value a line, and then a table."""
    blocks = [_aligned([[name, _spaced(value)] for name, value in summary.items()])]
    if lines:
        names = names or list(dict.fromkeys(name for line in lines for name in line))
        blocks.append(_aligned([names, *([_spaced(line.get(name)) for name in names] for line in lines)]))
    return "\n".join(blocks)


def _spaced(value: object) -> object:
    if isinstance(value, Mapping):
        return " ".join(f"{name}:{_spaced(part)}" for name, part in value.items())
    return " ".join(_cell(_spaced(part)) for part in value) if isinstance(value, list | tuple) else value


def as_event_table(events: Sequence[Mapping[str, Any]], names: Sequence[str]) -> str:
    """A line for each event, under a line of the names."""
    return _aligned([names, *([_event_cell(name, event.get(name)) for name in names] for event in events)])


def _event_cell(name: str, value: Any) -> object:
    if value is None:
        return None
    if name == "terms":
        return " ".join(value)
    if name == "headline":
        return _shortened(value)
    if name == "new":
        return "new" if value else ""
    return f"{value:+}" if name == "growth" and value else value


def _shortened(headline: str) -> str:
    """One long headline must not push every line's terms off the screen."""
    if display_width(headline) <= _HEADLINE_WIDTH:
        return headline
    kept = headline[:_HEADLINE_WIDTH]
    while display_width(kept) >= _HEADLINE_WIDTH:
        kept = kept[:-1]
    return kept + "…"
