"""From a grid of cells to rows with named cells: finding the header, and leaving out what is not data."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise, repeat
from typing import Any

import msgspec

from rtk.errors import DataError
from rtk.io.exporters.restoring import has_own_fields, restored
from rtk.io.importers.cells import as_text
from rtk.io.importers.rows import Options, Row
from rtk.io.names import column_named

HEADER_WITHIN = 30
NO_HEADER = "name the columns by number, as in --no-header --text 1 --label 2"

_TOTAL = re.compile(r"((grand |sub)?total|[合总小]\s*计)[:：]?", re.IGNORECASE)
_REMARK = re.compile(r"(制表人?|填表人|审核人?|数据来源|备?注|说明)[:：].*", re.DOTALL)
_ASIDE = re.compile(f"(?i:{_TOTAL.pattern})|{_REMARK.pattern}", re.DOTALL)
_FIGURE = re.compile(r"[-\d.,]+")


class Line(msgspec.Struct):
    place: str
    cells: list[Any]
    text: str
    fault: str = ""

    @property
    def filled(self) -> list[str]:
        return [text for cell in self.cells if (text := str(cell).strip())]

    @property
    def first(self) -> str:
        """The first filled cell, if there is one."""
        for cell in self.cells:
            if text := str(cell).strip():
                return text
        return ""


def top_of(lines: Iterable[Line]) -> list[Line]:
    """Where the header may be."""
    return list(islice((line for line in lines if line.filled), HEADER_WITHIN))


def find_header(top: list[Line], options: Options) -> tuple[int, int]:
    """The line with the most known column names, and how many. Titles and notes may stand above it."""

    def rank(place: int) -> tuple[int, int]:
        line = top[place]
        names = [name for name in line.filled if len(name) < 40]
        words = set(options.match(names).values())
        count = len(words) + sum(bool(column_named(name, names)) for name in (*options.values, *options.nominal))
        # One known word is data if it stands under rows as wide as its own, or comes again as a label would.
        buried = any(len(other.filled) >= max(len(line.filled), 2) for other in top[:place])
        again = any(words & set(other.filled) and other.cells != line.cells for other in top[place:])
        width = len(line.filled) + (line.cells[0] == "")  # A column of row numbers often has no name.
        return (0 if count == 1 and (buried or again) else count), width

    best = max(range(len(top)), key=rank, default=0)
    return best, rank(best)[0] if top else 0


def table_rows(lines: Iterable[Line], options: Options) -> Iterator[Row]:
    filled = (line for line in lines if line.first)
    top = top_of(filled)
    if not top:
        return
    header, body = [""] * len(top[0].cells), top
    if options.header:
        place, known = find_header(top, options)
        header, body = [as_text(cell).strip() for cell in top[place].cells], top[place + 1 :]
        if not known and _is_numbers(top[place].filled):
            raise DataError(f"{top[place].place}: numbers stand where the header should: if there is none, {NO_HEADER}")
        if not known and _is_like_its_columns(header, body):
            raise DataError(f"{top[place].place}: values stand where the header should: if there is none, {NO_HEADER}")
        for line in top[:place]:
            if not line.text.startswith("sep="):
                options.notices.add("skipped a row above the header", line.place, " ".join(line.filled))
    names: dict[str, None] = {}
    for number, name in enumerate(header, 1):
        names[f"{name}_{number}" if name in names else name or str(number)] = None
    columns = options.match(list(names))
    worded = [place for place, name in enumerate(names) if name in (columns.get("title"), columns.get("text"))]
    width = max((number for number, name in enumerate(header, 1) if name or not options.header), default=0)
    is_plain = all(header) and not has_own_fields(names.keys())  # Most rows then need no closer look.
    for line in _data_lines(chain(body, filled), header, worded, options):
        cells = line.cells
        if is_plain and len(cells) == len(names) and not line.fault and "[" not in line.text:
            yield Row(line.place, dict(zip(names, cells)), line.text)
            continue
        if line.fault or any(str(cell).strip() for cell in cells[len(names) :]):
            cause = f"{len(cells)} cells under a header of {len(names)}: a cell that holds the separator needs quotes"
            yield Row(line.place, {}, line.text, line.fault or cause)
            continue
        if len(cells) < width:
            options.notices.add("a row is shorter than the header, so its last cells are empty", line.place)
        padded = zip(names, header, chain(cells, repeat("")))
        kept = {name: cell for name, headed, cell in padded if headed or cell != "" or not options.header}
        yield Row(line.place, restored(kept), line.text)


def _is_numbers(names: list[str]) -> bool:
    """Columns may well be called 0, 1, 2 or 2021, 2022, 2023."""
    figures = [name.removesuffix(".0") for name in names if _FIGURE.fullmatch(name)]
    whole = [int(name) for name in figures if name.isdecimal() and len(name) < 5]
    counting = len(whole) == len(figures) and all(after == before + 1 for before, after in pairwise(whole))
    return len(figures) * 2 >= len(names) and not counting


def _is_like_its_columns(header: list[str], body: list[Line]) -> bool:
    """Most of its cells come again below, and not because the header itself does."""
    columns = zip(*(line.cells for line in body if len(line.cells) >= len(header) and not _repeats(header, line)))
    return sum(name in cells for name, cells in zip(header, columns) if name) * 2 > max(len(header), 2)


def _data_lines(lines: Iterable[Line], header: list[str], worded: list[int], options: Options) -> Iterator[Line]:
    """Without repeated headers, totals, and the remarks that end a table. `worded` are the places of title and text."""
    remarks: list[Line] = []
    heads = set(header)

    def skip(what: str, skipped: list[Line]) -> None:
        for line in skipped:
            options.notices.add(f"skipped {what}", line.place, " ".join(line.filled))

    def has_words(line: Line) -> bool:
        return any(str(cell).strip() for place, cell in enumerate(line.cells) if place in worded)

    for line in lines:
        if not remarks and (first := line.first).lstrip("\ufeff") not in heads and not _ASIDE.fullmatch(first):
            yield line
            continue
        first, *others = line.filled
        only_figures = not line.fault and all(map(_FIGURE.fullmatch, others))
        if first.lstrip("\ufeff") in header and _repeats(header, line):
            if not any(map(has_words, remarks)):
                skip("a remark under the table", remarks)
                remarks = []
            skip("a repeated header", [line])
        elif only_figures and others and _TOTAL.fullmatch(first) and not has_words(line):
            skip("a row of totals", [line])
        elif only_figures and 1 + len(others) < len(header) and (_TOTAL.fullmatch(first) or _REMARK.fullmatch(first)):
            remarks.append(line)
        else:
            yield from remarks  # More data follows, so they were data too.
            remarks = []
            yield line
    skip("a remark under the table", remarks)


def _repeats(header: list[str], line: Line) -> bool:
    return [as_text(cell).strip().lstrip("\ufeff") for cell in line.cells] == header
