"""An xlsx workbook. Each cell says what it is, so no text is ever taken for a number or a formula."""

import io
from datetime import date, datetime
from typing import Any

import xlsxwriter

from rtk.core.display import display_width
from rtk.io.exporters.cells import Cell
from rtk.io.exporters.table import Table

_ROWS_MEASURED = 200
_NARROWEST, _WIDEST = 6, 70
_CREATED = datetime(2000, 1, 1)  # The file depends only on the records, and not on the clock.
_STYLES: dict[type, dict[str, object]] = {
    str: {"quote_prefix": True},  # It stays text when somebody edits it.
    int: {"num_format": "0"},
    date: {"num_format": "yyyy-mm-dd"},
    datetime: {"num_format": "yyyy-mm-dd hh:mm:ss"},
}
_HEADER_STYLE = {"quote_prefix": True, "bold": True, "bg_color": "#E8EDF4", "bottom": 1}


def workbook(table: Table) -> bytes:
    """One sheet, whose header stays in view and has filters."""
    file, header = io.BytesIO(), table.header()
    with xlsxwriter.Workbook(file, {"in_memory": True, "use_zip64": True}) as book:
        book.set_properties({"created": _CREATED})
        sheet, header_style = book.add_worksheet(), book.add_format(_HEADER_STYLE)
        styles = {kind: book.add_format(style) for kind, style in _STYLES.items()}
        for column, name in enumerate(header):
            _write(sheet, 0, column, name, header_style)
            widest = max((_width(row.get(name)) for row in table.rows[:_ROWS_MEASURED]), default=0)
            sheet.set_column(column, column, min(max(widest + 1, _width(name) + 4, _NARROWEST), _WIDEST))
        for row, cells in enumerate(table.body(), 1):
            for column, cell in enumerate(cells):
                if cell is not None:
                    _write(sheet, row, column, cell, styles.get(type(cell)))
        if header:
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(table.rows), len(header) - 1)
            sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    return file.getvalue()


def _write(sheet: Any, row: int, column: int, cell: Cell, style: object) -> None:
    if not isinstance(cell, str):
        sheet.write(row, column, cell, style)
    elif cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would copy it into the file as XML.
        sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:], style)
    else:
        sheet.write_string(row, column, cell, style)


def _width(cell: Cell) -> int:
    return display_width(str(cell)[:_WIDEST])
