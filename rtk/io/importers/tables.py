"""CSV, TSV and spreadsheets."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from rtk.errors import BadLineError, DataError, UsageError
from rtk.io.importers.rows import Options, Row, column_named
from rtk.io.lines import LONGEST_LINE

SEPARATORS = ",\t;|，"
HEADER_WITHIN = 30
MOST_CELLS = 200_000_000

_TOTAL, _FIGURE = re.compile(r"(?i)(grand )?total|合计|总计"), re.compile(r"[-\d.,]+")

Line = tuple[str, list[Any], str]
"""A place, its cells, and its text."""


def _filled(cells: list[Any]) -> list[str]:
    return [text for cell in cells if (text := str(cell).strip())]


def find_header(lines: list[Line], options: Options) -> tuple[int, int]:
    """The line with the most known column names, and how many. Titles and notes may stand above it."""

    def known(cells: list[Any]) -> int:
        names = [name for name in _filled(cells) if len(name) < 100]
        return len(options.match(names)) + sum(bool(column_named(name, names)) for name in options.values)

    def rank(place: int) -> tuple[int, int]:
        count, width = known(lines[place][1]), len(_filled(lines[place][1]))
        # One known word under rows as wide as its own is data, not a header.
        buried = count == 1 and any(len(_filled(cells)) >= max(width, 2) for _, cells, _ in lines[:place])
        # So is one that comes again below it, as a label would.
        words = set(options.match(_filled(lines[place][1])).values())
        again = count == 1 and any(words & set(_filled(c)) and c != lines[place][1] for _, c, _ in lines[place:])
        return (0 if buried or again else count), width

    best = max(range(len(lines)), key=rank, default=0)
    return best, rank(best)[0] if lines else 0


def _rows(lines: Iterable[Line], options: Options) -> Iterator[Row]:
    filled = (line for line in lines if _filled(line[1]))
    top = list(islice(filled, HEADER_WITHIN))
    if not top:
        return
    place = find_header(top, options)[0] if options.header else -1
    header = [str(cell).strip() for cell in top[place][1]] if options.header else [""] * max(len(t[1]) for t in top)
    names: dict[str, None] = {}
    for number, name in enumerate(header, 1):
        names[f"{name}_{number}" if name in names else name or str(number)] = None
    for where, cells, original in chain(top[place + 1 :], filled):
        if _filled(cells[len(names) :]):
            cause = f"{len(cells)} cells under a header of {len(names)}: a cell that holds the separator needs quotes"
            yield Row(where, {}, original, cause)
        elif _TOTAL.fullmatch(_filled(cells)[0]) and all(map(_FIGURE.fullmatch, _filled(cells)[1:])) and "" in cells:
            continue
        elif [str(cell).strip().lstrip("\ufeff") for cell in cells] != header:
            padded = zip(names, header, chain(cells, [""] * len(names)))
            kept = {name: cell for name, headed, cell in padded if headed or cell != "" or not options.header}
            yield Row(where, kept, original)


def _delimited(lines: list[str], separator: str, quoting: Any = csv.QUOTE_MINIMAL) -> Iterator[Line]:
    csv.field_size_limit(LONGEST_LINE)
    plain = (line.rstrip("\r\n") + "\n" for line in lines)
    reader = csv.reader(plain, delimiter=separator, skipinitialspace=True, strict=True, quoting=quoting)
    start = 0
    try:
        for cells in reader:
            yield f"line {start + 1}", cells, "".join(lines[start : reader.line_num])
            start = reader.line_num
    except csv.Error as error:
        raise BadLineError(f"line {start + 1}: broken quotes ({error})") from None


def find_separator(lines: list[str], options: Options) -> tuple[str, int, int]:
    """The separator that shows the best header; how many known names, and how many columns, that has."""

    def fitness(separator: str) -> tuple[int, int]:
        top: list[Line] = []
        with suppress(BadLineError):
            top.extend(islice((line for line in _delimited(lines, separator) if _filled(line[1])), HEADER_WITHIN))
        if not top or not options.header:
            return 0, min((len(cells) for _, cells, _ in top), default=0)
        place, known = find_header(top, options)
        return known, len(top[place if known else 0][1])

    best = max(SEPARATORS, key=fitness)
    return best, *fitness(best)


def tab_separated(lines: list[str]) -> list[Line]:
    """Spreadsheets quote cells in such files, and most other programs do not."""
    try:
        return list(_delimited(lines, "\t"))
    except BadLineError:
        return list(_delimited(lines, "\t", csv.QUOTE_NONE))


def delimited_rows(lines: list[str], separator: str, options: Options) -> Iterator[Row]:
    return _rows(tab_separated(lines) if separator == "\t" else _delimited(lines, separator), options)


def workbook_rows(data: bytes, options: Options) -> Iterator[Row]:
    """Of every visible sheet that has a known column; failing that, of the first."""
    sheets = _sheets(data, options.sheet)
    usable = [lines for lines in sheets if find_header(lines[: 2 * HEADER_WITHIN], options)[1]]
    for lines in usable or sheets[:1]:
        yield from _rows(lines, options)


def _sheets(data: bytes, only: str | None) -> list[list[Line]]:
    import python_calamine as calamine

    sheets = []
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        if only is not None and only not in book.sheet_names:
            raise UsageError(f"no sheet {only!r} (found: {', '.join(book.sheet_names)})")
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == calamine.SheetVisibleEnum.Visible]
        for name in visible if only is None else [only]:
            sheet = book.get_sheet_by_name(name, load_merged_cells=b"opendocument" not in data[:100])
            if (sheet.total_height + 1) * (sheet.total_width + 1) > MOST_CELLS:
                raise DataError(f"sheet {name} spans more than the limit of {MOST_CELLS} cells")
            grid = sheet.to_python(skip_empty_area=False)
            # A cell merged downwards, as labels often are, belongs to each of its rows.
            for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
                for cells in grid[top + 1 : bottom + 1]:
                    cells[left : left + 1] = grid[top][left : left + 1]
            rows = enumerate(grid, 1)
            sheets.append([(f"sheet {name}, row {n}", row, "\t".join(map(str, row)) + "\n") for n, row in rows])
    except calamine.CalamineError as error:
        raise DataError(f"not a readable spreadsheet ({error})") from None
    return [lines for lines in sheets if lines]
