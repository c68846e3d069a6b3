"""A field's value as a cell: text, a number, a truth value or a time."""

import math
import re
from contextlib import suppress
from datetime import date, datetime

import msgspec

from rtk.io.times import parse_time

Cell = str | int | float | bool | date | datetime | None

LONGEST_CELL = 32_767
"""In Excel, which counts UTF-16 units."""
TIME_FIELDS = ("time", "first_time", "last_time")
BETWEEN_TERMS = ", "
CONTINUATION = re.compile(r"(.*) \(continued ([1-9]\d*)\)", re.DOTALL)

_MOST_DIGITS = 15
_FIRST_DAY = datetime(1900, 3, 1)  # Before it, Excel's calendar is wrong or absent.
_LONGEST_PART = LONGEST_CELL - 1  # An apostrophe may come before it.


def to_cell(name: str, written: msgspec.Raw) -> Cell:
    """Whatever a spreadsheet could not hold exactly is text. Lists and objects are their JSON."""
    spelt = bytes(written)
    if spelt[:1] in (b"[", b"{"):
        return _structure(name, spelt)
    is_number = spelt[:1] in b"-0123456789"
    value = _number(spelt.decode()) if is_number else msgspec.json.decode(spelt)
    if name in TIME_FIELDS and value is not None:
        return _time(value) or value
    return value


def _number(spelt: str) -> str | int | float:
    digits = spelt.removeprefix("-")
    if digits.isdecimal():
        return int(spelt) if len(digits) <= _MOST_DIGITS else spelt
    return float(spelt) if math.isfinite(float(spelt)) else spelt


def _time(value: str | float) -> date | None:
    """A cell has no zone, so only Beijing time, which needs none, becomes one."""
    with suppress(ValueError):
        moment = parse_time(str(value), number=not isinstance(value, str))
        if moment and not moment.tzinfo and not moment.microsecond and moment >= _FIRST_DAY:
            return moment if moment.time() != datetime.min.time() else moment.date()
    return None


def _structure(name: str, spelt: bytes) -> str:
    """Written anew, so that Chinese is not left as escapes."""
    value = msgspec.json.Decoder(float_hook=msgspec.Raw).decode(spelt)
    if name == "terms" and isinstance(value, list) and all(map(_is_plain_term, value)):
        return BETWEEN_TERMS.join(value)
    return msgspec.json.encode(value).decode()


def _is_plain_term(term: object) -> bool:
    return isinstance(term, str) and term[:1] not in ("", "[") and BETWEEN_TERMS not in term


def parts_of(text: str) -> list[str]:
    """Pieces that each fit a cell."""
    parts, units = [], text.encode("utf-16-le")
    while len(units) > 2 * _LONGEST_PART:
        parts.append(units[: 2 * _LONGEST_PART].decode("utf-16-le", "ignore"))  # It leaves half a character over.
        units = units[len(parts[-1].encode("utf-16-le")) :]
    return [*parts, units.decode("utf-16-le")]


def continuation(name: str, number: int) -> str:
    return f"{name} (continued {number})"
