"""CSV and TSV."""

import csv
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice, zip_longest
from statistics import mode
from typing import NamedTuple

from rtk.core.choices import Quotes
from rtk.io.exporters.restoring import unguarded
from rtk.io.importers.rows import Options
from rtk.io.importers.tables import Line, find_header, top_of
from rtk.io.lines import LONGEST_LINE

SEPARATORS = ",\t;|，"
_FEWEST_TO_COMPARE = 5
_LITERAL = "if quotes are part of the text, use --quotes literal"


class Layout(NamedTuple):
    known: int
    """Column names in the header."""
    columns: int
    regular: bool
    """Whether nearly all rows under the header are as wide as it."""
    separator: str


def find_layout(lines: list[str], options: Options) -> Layout:
    """By the separator that shows the best header."""

    def layout(separator: str) -> Layout:
        top = top_of(_cut(lines, separator, options.quotes == "literal"))
        place, known = find_header(top, options) if options.header else (0, 0)
        widths = [len(line.cells) for line in top[place if known else 0 :]] or [0]
        regular = widths[1:].count(widths[0]) >= 0.8 * (len(widths) - 1) and place < len(widths) + known
        return Layout(known, widths[0], regular, separator)

    layouts = map(layout, [options.separator] if options.separator else SEPARATORS)
    return max(layouts, key=lambda found: (found.known, found.columns, found.regular))


def split_lines(lines: list[str], separator: str, quotes: Quotes | None) -> list[Line]:
    """Unless the user says what quotes mean, a pair of them that seems to enclose whole rows is not trusted."""
    rows = list(_cut(lines, separator, quotes == "literal"))
    if quotes:
        return rows
    spanning = [place for place, row in enumerate(rows) if len(_parts(row)) > 1] if len(rows) < len(lines) else []
    others = _OtherRows(rows, spanning, separator)
    stray = [place for place in spanning if others.resemble(rows[place], others.is_like)]
    if separator == "\t":
        # Spreadsheets quote the cells of a TSV file, and most other programs do not: there a quote is just a quote.
        if stray == spanning and (stray or any(row.fault for row in rows)):
            return list(_cut(lines, separator, literal=True))
        # Prose has commas, but few tabs, so these are doubt enough.
        stray = [place for place in spanning if others.resemble(rows[place], others.is_as_wide)]
    for place in stray:
        cause = f"a pair of quotes encloses {len(_parts(rows[place]))} lines that look like rows: {_LITERAL}"
        rows[place].fault = f"{cause}; if not, --quotes paired"
    return rows


def _parts(row: Line) -> list[str]:
    """The lines that it spans."""
    text = row.text.strip("\r\n")
    return re.split(r"[\r\n]+", text) if "\n" in text or "\r" in text else [text]


class _OtherRows:
    """The rows that take one line, against which the lines of a longer row are held."""

    def __init__(self, rows: list[Line], spanning: list[int], separator: str) -> None:
        skipped = set(spanning)
        sound = (row.cells for place, row in enumerate(rows) if place not in skipped and not row.fault and row.filled)
        self.sample, self.separator = list(islice(sound, 1000)), separator
        widths = map(len, self.sample or [_parts(rows[place])[0].split(separator) for place in spanning])
        self.width = mode([*widths] or [0])

    @cached_property
    def _shapes(self) -> list[set[str]]:
        columns = zip_longest(*self.sample, fillvalue="")
        return [set(map(_shape, column)) - {""} for column in islice(columns, self.width)]

    def is_as_wide(self, cells: list[str]) -> bool:
        is_indented = self.separator == "\t" and not cells[0].strip('" ')
        return len(cells) >= self.width > 1 and not any(cells[self.width :]) and not is_indented

    def is_like(self, cells: list[str]) -> bool:
        """Some cell is like others of its column, as ids and labels are."""
        if not self.is_as_wide(cells):
            return False
        if len(self.sample) < _FEWEST_TO_COMPARE:
            return not any(cell.startswith(" ") for cell in cells)
        return any(_shape(cell) in shapes for cell, shapes in zip(cells, self._shapes))

    def resemble(self, row: Line, test: Callable[[list[str]], bool]) -> bool:
        """Whether its first, last and most other lines pass the test; any will do if the row has lost a cell."""
        passing = [test(part.split(self.separator)) for part in _parts(row)]
        if len(row.cells) < self.width:
            return any(passing)
        return passing[0] and passing[-1] and sum(passing) * 2 > len(passing)


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell.strip())


def _cut(lines: list[str], separator: str, literal: bool) -> Iterator[Line]:
    """Only a separator of one character goes with quotes."""
    for row in _split(lines, separator) if literal or len(separator) > 1 else _quoted(lines, separator):
        if '="' in row.text or "'" in row.text:
            row.cells[:] = map(unguarded, row.cells)
        yield row


def _split(lines: list[str], separator: str) -> Iterator[Line]:
    for number, line in enumerate(lines, 1):
        yield Line(f"line {number}", [cell.lstrip(" ") for cell in line.rstrip("\r\n").split(separator)], line)


def _quoted(lines: list[str], separator: str) -> Iterator[Line]:
    """After broken quotes, it starts afresh at the next line."""
    csv.field_size_limit(LONGEST_LINE)
    start = 0
    while start < len(lines):
        first = start
        plain = (lines[at].rstrip("\r\n") + "\n" for at in range(first, len(lines)))
        reader = csv.reader(plain, delimiter=separator, skipinitialspace=separator != " ", strict=True)
        try:
            for cells in reader:
                yield Line(f"line {start + 1}", cells, "".join(lines[start : first + reader.line_num]))
                start = first + reader.line_num
        except csv.Error as error:
            yield Line(f"line {start + 1}", [lines[start]], lines[start], f"broken quotes ({error}): {_LITERAL}")
            start += 1
