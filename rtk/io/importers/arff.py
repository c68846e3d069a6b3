"""ARFF, the format of Weka and of many UCI tables."""

import re
from collections.abc import Iterator
from itertools import islice
from operator import getitem

from rtk.errors import DataError
from rtk.io.importers.arff_head import (
    QUOTED,
    Attribute,
    declaration,
    read_head,
    split_values,
    unquoted,
    without_comment,
)
from rtk.io.importers.rows import Options, Row

MOST_SPARSE_CELLS = 20_000_000

START = re.compile(r"(?i)(?:\s*+%.*+)*+\s*+@(relation|attribute)\s")
_WEIGHT = re.compile(r",\s*\{[\d.\s]+\}$")
_SPARSE_ENTRY = re.compile(rf"\s*(\d+)\s+({QUOTED}|[^,'\"][^,]*)\s*(?:,|$)")
_TOKEN = re.compile(rf"{QUOTED}|(?![{{'\"])[^\t%]*", re.DOTALL)


class _Cells(dict[str, str | None]):
    """The cell of one attribute for each way in which it is written. Most are written often."""

    def __init__(self, attribute: Attribute) -> None:
        self.attribute, self.levels = attribute, set(attribute.levels)

    def __missing__(self, written: str) -> str | None:
        if not _TOKEN.fullmatch(written.strip()):
            raise KeyError(written)
        self[written] = cell = self.read(written.strip())
        return cell

    def read(self, token: str) -> str | None:
        if token in ("?", ""):
            return None
        cell = unquoted(token)
        if self.attribute.kind == "nominal" and cell not in self.levels:
            raise ValueError(f"column {self.attribute.name}: {cell[:40]!r} is not one of its declared values")
        return self.attribute.date(cell) if self.attribute.kind == "date" else cell


def arff_rows(lines: list[str], options: Options) -> Iterator[Row]:
    attributes, start = read_head(lines)
    if sum(line.lstrip().startswith("{") for line in lines) * len(attributes) > MOST_SPARSE_CELLS:
        raise DataError(f"its sparse rows would fill more than the limit of {MOST_SPARSE_CELLS:,} cells")
    names, declared = [attribute.name for attribute in attributes], declaration(attributes)
    columns = list(map(_Cells, attributes))
    for number, line in enumerate(islice(lines, start, None), start + 1):
        text, place = line.strip(), f"line {number}"
        if text and not text.startswith("%"):
            try:
                cells = _plain_row(text, columns) or _row(without_comment(text), columns, options, place)
            except ValueError as error:
                yield Row(place, {}, line, str(error))
            else:
                yield Row(place, dict(zip(names, cells)), line, declared=declared)


def _plain_row(text: str, columns: list[_Cells]) -> list[str | None] | None:
    """The quick way, for a row in which every comma divides two values."""
    tokens = text.split(",")
    try:
        return list(map(getitem, columns, tokens)) if len(tokens) == len(columns) else None
    except (KeyError, ValueError):
        return None


def _row(text: str, columns: list[_Cells], options: Options, place: str) -> list[str | None]:
    if weight := _WEIGHT.search(text):
        options.notices.add("left out the weight of a row", place)
        text = text[: weight.start()].strip()
    if text.startswith("{") and text.endswith("}"):
        return _sparse_row(text[1:-1].strip(), columns)
    tokens = split_values(text)
    if len(tokens) == 1 and len(columns) > 1:  # They are divided by spaces.
        tokens = re.findall(rf"{QUOTED}|\S+", text)
    has_a_last_comma = tokens[len(columns) :] == [""]
    if len(tokens) != len(columns) and not has_a_last_comma:
        raise ValueError(f"{len(tokens)} values for {len(columns)} attributes")
    return [column.read(token) for column, token in zip(columns, tokens)]


def _sparse_row(text: str, columns: list[_Cells]) -> list[str | None]:
    """What is left out is 0, which for a nominal attribute is its first value."""
    cells = [_zero(column.attribute) for column in columns]
    start = 0
    while start < len(text):
        entry = _SPARSE_ENTRY.match(text, start)
        if not entry or int(entry[1][:10]) >= len(columns):
            raise ValueError(f"{text[start : start + 40]!r} is not the number of an attribute and its value")
        cells[int(entry[1])] = columns[int(entry[1])].read(entry[2].strip())
        start = entry.end()
    return cells


def _zero(attribute: Attribute) -> str | None:
    return "0" if attribute.kind == "number" else next(iter(attribute.levels), None)
