"""One cell, as text or a number."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import msgspec

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:(,\d{3})+\.\d+|(,\d{3}){2,})")
_DECIMAL_COMMA = re.compile(r"[+-]?(?:\d+|\d{1,3}(\.\d{3})+),\d+(e[+-]?\d+)?", re.IGNORECASE)
_IN_DOUBT = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*")
_DECIMALS = re.compile(r"\d([.,])\d+%?$")
_NUMERIC = re.compile(r"[-+]?(?=[.,' ]*\d)[\d.,' ]+([eE][-+]?\d+)? ?%?")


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
