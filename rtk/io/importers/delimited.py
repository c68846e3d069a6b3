"""CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rtk.core.choices import Quotes
from rtk.io.importers.rows import Options
from rtk.io.importers.tables import Line, find_header, top_of
from rtk.io.lines import LONGEST_LINE

SEPARATORS = ",\t;|，"
_FEWEST_TO_COMPARE = 5
_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports keep a spreadsheet from taking digits for a number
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

    return max(map(layout, [options.separator] if options.separator else SEPARATORS), key=lambda found: found[:3])


def split_lines(lines: list[str], separator: str, quotes: Quotes | None) -> list[Line]:
    """Unless the user says what quotes mean, a pair of them that seems to enclose whole rows is not trusted."""
    rows = list(_cut(lines, separator, quotes == "literal"))
    if quotes:
        return rows
    spanning = [place for place, row in enumerate(rows) if len(_parts(row)) > 1]
    stray = _enclosing_rows(rows, spanning, separator) if spanning else []
    # Spreadsheets quote the cells of a TSV file, and most other programs do not: there a quote is just a quote.
    if separator == "\t" and len(stray) == len(spanning) and (stray or any(row.fault for row in rows)):
        return list(_cut(lines, separator, literal=True))
    for place in stray:
        cause = f"a pair of quotes encloses {len(_parts(rows[place]))} lines that look like rows: {_LITERAL}"
        rows[place] = rows[place]._replace(fault=f"{cause}; if not, --quotes paired")
    return rows


def _parts(row: Line) -> list[str]:
    """The lines that it spans."""
    text = row.text.strip("\r\n")
    return re.split(r"[\r\n]+", text) if "\n" in text or "\r" in text else [text]


def _enclosing_rows(rows: list[Line], spanning: list[int], separator: str) -> list[int]:
    """Of the rows that span several lines, those whose lines could each be a row."""
    skipped = set(spanning)
    sound = [row.cells for place, row in enumerate(rows) if place not in skipped and not row.fault and row.filled][
        :1000
    ]
    widths = Counter(map(len, sound)) or Counter(part.count(separator) + 1 for part in _parts(rows[spanning[0]]))
    width = widths.most_common(1)[0][0]
    shapes = [{_shape(cells[column]) for cells in sound if column < len(cells)} for column in range(width)]

    def fits(cells: list[str], neighbour: list[str]) -> bool:
        """Prose has commas too, so there a cell must also be like others of its column, as ids and labels are."""
        if len(cells) < width or any(cells[width:]):
            return False
        if separator == "\t":
            return True
        if len(sound) < _FEWEST_TO_COMPARE:
            return not any(cell.startswith(" ") for cell in cells)
        columns = zip(map(_shape, cells), shapes, map(_shape, neighbour))
        return any(shape and (shape in known or shape == beside) for shape, known, beside in columns)

    def encloses(row: Line) -> bool:
        parts = [part.split(separator) for part in _parts(row)]
        fitting = [fits(cells, parts[place - 1]) for place, cells in enumerate(parts)]
        return fitting[0] and fitting[-1] and sum(fitting) * 2 > len(parts)

    return [place for place in spanning if width > 1 and encloses(rows[place])]


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell.strip())


def _cut(lines: list[str], separator: str, literal: bool) -> Iterator[Line]:
    """Only a separator of one character goes with quotes."""
    for row in _split(lines, separator) if literal or len(separator) > 1 else _quoted(lines, separator):
        if '="' in row.text:
            row.cells[:] = [found[1] if (found := _AS_TEXT.fullmatch(cell)) else cell for cell in row.cells]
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
