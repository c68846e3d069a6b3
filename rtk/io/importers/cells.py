"""One cell, as text, a number or a time."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import msgspec

from rtk.io.times import DateOrderError, PartialTimeError, parse_time

FEWEST_TO_JUDGE = 20
"""Cells, before what they hold may overrule the name of their column."""

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:(,\d{3})+\.\d+|(,\d{3}){2,})")
_DECIMAL_COMMA = re.compile(r"[+-]?(?:\d+|\d{1,3}(\.\d{3})+),\d+(e[+-]?\d+)?", re.IGNORECASE)
_IN_DOUBT = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*")
_DECIMALS = re.compile(r"\d([.,])\d+%?$")
_NUMERIC = re.compile(r"[-+]?(?=[.,' ]*\d)[\d.,' ]+([eE][-+]?\d+)? ?%?")
_EPOCH_OR_COMPACT = re.compile(r"1[0-9]{9}([0-9]{3})?(\.\d+)?|(19|20)\d\d[01]\d[0-3]\d(\d{6})?")
_TIME_WORDS = re.compile(
    r"(?i).{1,4}(秒|分钟|小时|天|周|月|年)前|刚刚|.{1,12} ago|([今昨前]天|\d\d?月\d\d?日|\d\d-\d\d )[\s\d:]*"
)


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, msgspec.Raw):
        return bytes(cell).decode()
    if isinstance(cell, dict) and len(cell) == 1 and next(iter(cell)).startswith("$"):  # MongoDB's $oid and $date
        return as_text(*cell.values())
    if isinstance(cell, list) and all(isinstance(part, str) for part in cell):
        return "\n".join(cell)
    if isinstance(cell, list | dict):
        raise ValueError("a list or an object stands where text or a number was expected")
    return "" if cell is None else str(whole(cell))


def whole(cell: Any) -> Any:
    """A spreadsheet stores 7 as 7.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _plain_digits(cell: Any) -> str:
    return unicodedata.normalize("NFKC", as_text(cell)).strip().replace("−", "-")


def decimal_mark(numbers: Iterable[str]) -> str:
    """The point or the comma, if these numbers leave no doubt which it is. 1,234 and 1.234 say nothing."""
    marks = {found[1] for text in numbers if (found := _DECIMALS.search(text)) and not _IN_DOUBT.fullmatch(text)}
    return marks.pop() if len(marks) == 1 else ""


def as_number(cell: Any, mark: str = "") -> float:
    """`mark` is the file's decimal mark, if that is known. 50% is 0.5, as in a spreadsheet."""
    if (digits := _plain_digits(cell)).endswith("%"):
        return float(f"{as_number(digits.rstrip('%'), mark) / 100:.15g}")
    if mark and _IN_DOUBT.fullmatch(digits):
        digits = digits.replace("," if mark == "." else ".", "").replace(",", ".")
    text = re.sub(r"(?<=\d)[ '](?=\d{3})", "", digits)
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        raise ValueError(f"the comma in {text!r} may mark thousands or decimals: save the numbers without it")
    if _GROUPED.fullmatch(text):
        text = text.replace(",", "")
    elif _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(".", "").replace(",", ".")
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise ValueError(f"{text[:40]!r} is not a number")


def looks_numeric(cell: Any) -> bool:
    return not isinstance(cell, list | dict) and bool(_NUMERIC.fullmatch(_plain_digits(cell)))


def are_codes(cells: list[Any]) -> bool:
    """A few short words, again and again, as in the `body` of a car or the `title` of a passenger."""
    is_short = all(isinstance(cell, str) and len(cell.encode(errors="replace")) <= 12 for cell in cells)
    return is_short and len(cells) >= FEWEST_TO_JUDGE and 1 < len(set(cells)) <= min(len(cells) / 4, 20)


def mostly_times(cells: list[Any]) -> bool:
    cells = [cell for cell in cells if cell not in ("", None)]
    cells = cells[:: len(cells) // 20 + 1]
    return sum(map(_looks_like_time, cells)) * 2 > len(cells)


def _looks_like_time(cell: Any) -> bool:
    text = "" if isinstance(cell, list | dict) else as_text(cell).strip()
    if re.fullmatch(r"[\d.]*", text) and text.count(".") < 2:
        return bool(_EPOCH_OR_COMPACT.fullmatch(text))
    if len(text) > 40:
        return False
    if not re.search(r"\d", text):
        return bool(_TIME_WORDS.fullmatch(text))
    try:
        return parse_time(text) is not None
    except PartialTimeError:
        return bool(_TIME_WORDS.fullmatch(text))
    except ValueError as error:
        return isinstance(error, DateOrderError) or bool(re.search(r"\d{4}[-/年]\d\d?[-/月]\d", text))
