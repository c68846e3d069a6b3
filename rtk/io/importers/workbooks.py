"""Spreadsheets."""

import io
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rtk.errors import DataError, UsageError
from rtk.io.importers.extents import within_limits
from rtk.io.importers.rows import Options, Row
from rtk.io.importers.tables import Line, find_header, table_rows, top_of

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook


def workbook_rows(data: bytes, options: Options) -> Iterator[Row]:
    """Of the sheet with the best header, and of the others that have the same fields."""
    sheets = _sheets(within_limits(data, options.notices), options)

    def fields(lines: list[Line]) -> set[str]:
        top = top_of(lines)
        place, known = find_header(top, options)
        return set(options.match(top[place].filled)) if known else set()

    found = {name: fields(lines) for name, lines in sheets.items()}
    best = max(found.values(), key=len, default=set())
    for name, lines in sheets.items():
        if found[name] >= best - {"id", "label", "time"} and len(found[name]) * 2 >= len(best):
            yield from table_rows(lines, options)
        else:
            options.notices.add(f"left out the sheet {name}, whose columns are different; --sheet reads it")


def _sheets(data: bytes, options: Options) -> dict[str, list[Line]]:
    """The visible ones that are not empty."""
    import python_calamine as calamine

    sheets, only = {}, options.sheet
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        if only is not None and only not in book.sheet_names:
            raise UsageError(f"no sheet {only!r} (found: {', '.join(book.sheet_names)})")
        for about in book.sheets_metadata:
            if only is None and about.visible != calamine.SheetVisibleEnum.Visible:
                options.notices.add(f"left out the hidden sheet {about.name}; --sheet reads it")
            elif only in (None, about.name):
                sheets[about.name] = _lines(book, about.name, options)
    except calamine.CalamineError as error:
        raise DataError(f"not a readable spreadsheet ({error})") from None
    return {name: lines for name, lines in sheets.items() if top_of(lines)}


def _lines(book: "CalamineWorkbook", name: str, options: Options) -> list[Line]:
    from python_calamine import CellError, MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # ods
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    margin: list[Any] = [""] * (sheet.start or (0, 0))[1]
    grid: dict[int, list[Any]] = {}
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for number, row in enumerate(rows):
        if CellError in map(type, row):
            options.notices.add("read an error, such as #N/A, as an empty cell", f"sheet {name}, row {number + 1}")
            row = ["" if isinstance(cell, CellError) else cell for cell in row]
        if row.count("") < len(row):
            grid[number] = margin + row
    # A cell merged downwards, as labels often are, belongs to each of its rows.
    for (top, left), (bottom, _) in merged:
        if top in grid:
            for number in grid.keys() & range(top + 1, min(bottom, sheet.total_height) + 1):
                grid[number][left : left + 1] = grid[top][left : left + 1]
    return [Line(f"sheet {name}, row {number + 1}", row, "\t".join(map(str, row))) for number, row in grid.items()]
