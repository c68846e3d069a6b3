"""Spreadsheets."""

import io
from collections.abc import Iterator

from rtk.errors import DataError, UsageError
from rtk.io.importers.rows import Options, Row
from rtk.io.importers.tables import Line, find_header, table_rows, top_of

MOST_CELLS = 200_000_000


def workbook_rows(data: bytes, options: Options) -> Iterator[Row]:
    """Of the sheet with the best header, and of the others that have the same fields."""
    sheets = _sheets(data, options.sheet)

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
            options.notify(f"left out the sheet {name}, whose columns are different; --sheet reads it")


def _sheets(data: bytes, only: str | None) -> dict[str, list[Line]]:
    """The visible ones that are not empty."""
    import python_calamine as calamine

    sheets = {}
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
            sheets[name] = [Line(f"sheet {name}, row {number}", row, "\t".join(map(str, row))) for number, row in rows]
    except calamine.CalamineError as error:
        raise DataError(f"not a readable spreadsheet ({error})") from None
    return {name: lines for name, lines in sheets.items() if top_of(lines)}
