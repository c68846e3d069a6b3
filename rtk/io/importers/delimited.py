"""CSV and TSV."""

import csv
from collections.abc import Iterator
from typing import Any, NamedTuple

from rtk.io.importers.rows import Options
from rtk.io.importers.tables import Line, find_header, top_of
from rtk.io.lines import LONGEST_LINE

SEPARATORS = ",\t;|，"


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
        top = top_of(_quoted(lines, separator))
        place, known = find_header(top, options) if options.header else (0, 0)
        widths = [len(line.cells) for line in top[place if known else 0 :]] or [0]
        regular = widths[1:].count(widths[0]) >= 0.8 * (len(widths) - 1) and place < len(widths) + known
        return Layout(known, widths[0], regular, separator)

    return max(map(layout, SEPARATORS), key=lambda found: found[:3])


def split_lines(lines: list[str], separator: str) -> Iterator[Line]:
    if separator != "\t":
        return _quoted(lines, separator)
    # Spreadsheets quote the cells of a TSV file, and most other programs do not: there a quote is just a quote.
    quoted = list(_quoted(lines, separator))
    even = len({line.count("\t") for line in lines if line.strip()}) == 1
    if any(line.fault for line in quoted) or (even and len(quoted) < len(lines)):
        return _quoted(lines, separator, csv.QUOTE_NONE)
    return iter(quoted)


def _quoted(lines: list[str], separator: str, quoting: Any = csv.QUOTE_MINIMAL) -> Iterator[Line]:
    """After broken quotes, it starts afresh at the next line."""
    csv.field_size_limit(LONGEST_LINE)
    start = 0
    while start < len(lines):
        first = start
        plain = (lines[at].rstrip("\r\n") + "\n" for at in range(first, len(lines)))
        reader = csv.reader(plain, delimiter=separator, skipinitialspace=True, strict=True, quoting=quoting)
        try:
            for cells in reader:
                yield Line(f"line {start + 1}", cells, "".join(lines[start : first + reader.line_num]))
                start = first + reader.line_num
        except csv.Error as error:
            yield Line(f"line {start + 1}", [lines[start]], lines[start], f"broken quotes ({error})")
            start += 1
