"""CSV and TSV. A spreadsheet guesses what each cell of these is, so text that it would misread is guarded."""

import codecs
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from rtk.io.exporters.cells import Cell
from rtk.io.exporters.table import Table

FORMULA = re.compile(r"'*\s*[-=+@－＝＋＠]")
"""Apostrophes too, so that one more can always be taken off again."""

_VALUE_WORDS = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}|[ap]m?|[et]|[年月日时分秒上下午]"
_DIGIT = r"[\d〇一二三四五六七八九十]"
_NUMBER_OR_TIME = rf"(?=.*{_DIGIT})(?:{_DIGIT}|[\s.,:/%()$¥€£+-]|{_VALUE_WORDS})++"
_VALUE = re.compile(rf"{_NUMBER_OR_TIME}|\s*(?:true|false|#[a-z/0]+[!?]?)\s*", re.IGNORECASE)
_LONGEST_CONSTANT = 255
_NOT_IN_A_CONSTANT = re.compile(r'["\x00-\x1f\U00010000-\U0010ffff]')
_FIRST_ROUNDED = 10**11  # Excel shows it as 1E+11, and saves it so.
_LINES_AT_ONCE = 1024


def delimited(table: Table, separator: str) -> Iterator[bytes]:
    """With a byte-order mark, without which Excel would not take it for UTF-8."""
    if not table.header():
        return
    rows: Iterator[Sequence[Cell]] = chain([table.header()], table.body())
    lines = (separator.join(map(_written, cells)) + "\r\n" for cells in rows)
    yield codecs.BOM_UTF8
    while piece := "".join(islice(lines, _LINES_AT_ONCE)):
        yield piece.encode()


def _written(cell: Cell) -> str:
    """All text is in quotes, so that its spaces last, and no other separator can cut a formula out of it."""
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, str) or (isinstance(cell, int) and abs(cell) >= _FIRST_ROUNDED):
        return '"' + _guarded(str(cell)).replace('"', '""') + '"'
    return str(cell)


def _guarded(text: str) -> str:
    """A spreadsheet shows the constant ="007" as 007. Text that does not fit one gets an apostrophe, which shows."""
    fits = len(text) <= _LONGEST_CONSTANT and not _NOT_IN_A_CONSTANT.search(text)
    if FORMULA.match(text):
        return f'="{text}"' if fits else f"'{text}"
    return f'="{text}"' if fits and _VALUE.fullmatch(unicodedata.normalize("NFKC", text)) else text
