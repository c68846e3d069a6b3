"""The size of a zipped workbook, checked before it is read.

The reader holds every cell between the corners of a sheet, and ends the process if they do not fit in memory.
"""

import html
import io
import re
import zipfile
from typing import NamedTuple

from rtk.errors import DataError
from rtk.io import compressed
from rtk.io.importers.notices import Notices

MOST_EMPTY_CELLS = 20_000_000
_FEW_EMPTY_CELLS = 1_000_000
_SCANNED_AT_ONCE = 1 << 22

_SHEET = re.compile(r"(?i).*worksheets/[^/]*\.xml")
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^<>]*+(?<!/)><(?:\w+:)?(?:v|is|f)\b')
_SHARED_STRING = re.compile(rb"<(?:\w+:)?si\b[^<>]*+(?:(?<=/)>|>(.*?)</(?:\w+:)?si>)", re.DOTALL)
_STRING_CELL = re.compile(rb'<((?:\w+:)?c) [^<>]*?t="(s|str|inlineStr)"[^<>]*+(?<!/)>(.*?)</\1>', re.DOTALL)
_TAG = re.compile(rb"<[^<>]*+>")
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(\s[^<>]*+|/?)>")
_ODS_MERGED = re.compile(rb'number-rows-spanned="(?!1")')
_ODS_REPEATS = re.compile(rb'number-(?:rows|columns)-repeated="(\d{1,18})"')


class Span(NamedTuple):
    rows: int = 0
    columns: int = 0
    filled: int = 0

    @property
    def empty(self) -> int:
        return self.rows * self.columns - self.filled


def within_limits(data: bytes, notices: Notices) -> bytes:
    """The workbook, less the cells of mere spaces if they stretch a sheet. An xls file has no room for that."""
    if not data.startswith(b"PK"):
        return data
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as book:
            _check_expansion(sum(part.file_size for part in book.infolist()), len(data))
            if "content.xml" in book.namelist():
                _check_ods(content := book.read("content.xml"))
                if _ODS_MERGED.search(content):  # The reader cannot tell which they are.
                    notices.add("a cell merged downwards fills only its first row in ods: save it as xlsx to fill all")
            sheets = filter(_SHEET.fullmatch, book.namelist())
            stretched = [name for name in sheets if _span(book.read(name)).empty > _FEW_EMPTY_CELLS]
            return _without_blanks(book, stretched) if stretched else data
    except (zipfile.BadZipFile, RuntimeError, ValueError, *compressed.READ_ERRORS) as error:
        raise DataError(f"not a readable spreadsheet ({error})") from None


def _check_expansion(unpacked: int, packed: int) -> None:
    if unpacked > compressed.LARGEST_UNPACKED:
        raise DataError(f"{compressed.TOO_LARGE}: save it as CSV")
    if unpacked > max(compressed.ALLOWED_AT_ANY_RATIO, compressed.LARGEST_RATIO * packed):
        raise DataError(f"{compressed.TOO_DENSE}: save it as CSV")


def _check_spans(spans: list[Span]) -> None:
    """Of sheets that are in memory together."""
    if sum(span.empty for span in spans) > MOST_EMPTY_CELLS:
        rows, columns, _ = max(spans, key=lambda span: span.empty)
        raise DataError(
            f"a sheet reaches to row {rows} and column {columns}, past the limit of {MOST_EMPTY_CELLS} empty cells: "
            "delete the stray cell, or save the table as CSV"
        )


def _span(sheet: bytes) -> Span:
    span, start = Span(), 0
    while start < len(sheet):
        end = sheet.find(b"row>", start + _SCANNED_AT_ONCE)
        end = len(sheet) if end < 0 else end
        if cells := _FILLED_CELL.findall(sheet, start, end):
            rows = max(map(int, {row for _, row in cells}))
            columns = max(map(_column_number, {letters for letters, _ in cells}))
            span = Span(max(span.rows, rows), max(span.columns, columns), span.filled + len(cells))
        start = end
    return span


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _text(xml: bytes) -> str:
    return html.unescape(_TAG.sub(b"", xml).decode()).strip()


def _without_blanks(book: zipfile.ZipFile, sheets: list[str]) -> bytes:
    shared = b"".join(book.read(name) for name in book.namelist() if name.lower().endswith("sharedstrings.xml"))
    blanks = {str(number) for number, string in enumerate(_SHARED_STRING.findall(shared)) if not _text(string)}

    def unless_blank(cell: re.Match[bytes]) -> bytes:
        content = _text(cell[3])
        is_blank = content in blanks if cell[2] == b"s" else not content
        return b"" if is_blank else cell[0]

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as copy:
        for name in dict.fromkeys(book.namelist()):
            part = book.read(name)
            if name in sheets:
                part = _STRING_CELL.sub(unless_blank, part)
                _check_spans([_span(part)])
            copy.writestr(name, part)
    return packed.getvalue()


def _check_ods(content: bytes) -> None:
    """Its sheets are all held at once, and one tag may stand for a million rows."""
    spans: list[Span] = []
    row = column = 0
    for tag in _ODS_TAG.finditer(content):
        repeats = int(found[1]) if (found := _ODS_REPEATS.search(tag[2])) else 1
        if tag[1] == b"table":
            spans.append(Span())
            row = 0
        elif tag[1] == b"table-row":
            row, column = row + repeats, 0
        else:
            column += repeats
            if b"value-type=" in tag[2] and spans:
                spans[-1] = Span(row, max(spans[-1].columns, column), spans[-1].filled + 1)
    _check_spans(spans)
