"""From rows to records: naming the fields, and giving times and numbers one spelling."""

import hashlib
import math
import re
import unicodedata
from functools import cached_property, lru_cache
from typing import Any

import msgspec

from rtk.core.choices import DateOrder
from rtk.io.importers.rows import Options, Row, column_named
from rtk.io.names import USUAL_NAMES, plain
from rtk.io.records import Record, encode
from rtk.io.times import parse_time

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:(,\d{3})+\.\d+|(,\d{3}){2,})")
_DECIMAL_COMMA = re.compile(r"[+-]?(?:\d+|\d{1,3}(\.\d{3})+),\d+(e[+-]?\d+)?", re.IGNORECASE)
_NUMERIC = re.compile(r"[-+−]?[\d.,' ]+([eE][-+]?\d+)?")
_TIME_OF_DAY = re.compile(r"(\D{0,3}\d\d?[:：时点][\d:：分秒半]*( ?[AP]M)?)?")
_YEAR_LAST = re.compile(r"\s*(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d\b)")


def as_text(cell: Any) -> str:
    if isinstance(cell, msgspec.Raw):
        return bytes(cell).decode()
    if isinstance(cell, dict) and len(cell) == 1 and next(iter(cell)).startswith("$"):  # MongoDB's $oid and $date
        return as_text(*cell.values())
    if isinstance(cell, list) and all(isinstance(part, str) for part in cell):
        return "\n".join(cell)
    if isinstance(cell, list | dict):
        raise ValueError("a list or an object stands where text or a number was expected")
    return "" if cell is None else str(_whole(cell))


def _whole(cell: Any) -> Any:
    """A spreadsheet stores 7 as 7.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def as_number(cell: Any) -> float:
    text = re.sub(r"(?<=\d)[ '](?=\d{3})", "", unicodedata.normalize("NFKC", as_text(cell)).strip().replace("−", "-"))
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


def _looks_numeric(cell: Any) -> bool:
    return not isinstance(cell, list | dict) and bool(_NUMERIC.fullmatch(as_text(cell).strip()))


@lru_cache(64)
def _date_columns(names: tuple[str, ...]) -> list[str]:
    return [name for name in names if plain(name) in ("date", "日期", "发布日期")]


class Converter:
    """For the rows of one file."""

    def __init__(self, source: str, rows: list[Row], options: Options) -> None:
        self.source, self.rows, self.options = source, rows, options
        self._matches: dict[tuple[str, ...], dict[str, str]] = {}
        self._orders = {options.date_order} if options.date_order else self._date_orders()

    def _match(self, row: Row) -> dict[str, str]:
        if row.named:
            return {name: name for name in row.cells if name in USUAL_NAMES}
        names = tuple(row.cells)
        if names not in self._matches:
            self._matches[names] = self.options.match(list(names))
        return self._matches[names]

    def _date_orders(self) -> set[DateOrder]:
        """A day above 12 anywhere in the file settles whether days come first."""
        orders: set[DateOrder] = set()
        for row in self.rows:
            for name in (self._match(row).get("time", ""), *_date_columns(tuple(row.cells))):
                if isinstance(cell := row.cells.get(name), str) and (date := _YEAR_LAST.match(cell)):
                    first, second, year = date.groups()
                    if int(first) > 12 and len(year) == 4:
                        orders.add("dmy")
                    elif int(second) > 12:
                        orders.add("mdy")
        return orders

    @cached_property
    def _numeric(self) -> set[str]:
        """The columns that mostly hold numbers, provided that most columns do and none holds prose."""
        sample: dict[str, list[Any]] = {}
        for row in self.rows[:100]:
            for name in row.cells.keys() - self._match(row).values():
                sample.setdefault(name, []).append(row.cells[name])
        if self.options.header:  # An unnamed first column is a row index, as pandas and R write it.
            sample.pop("1" if "2" not in sample else "", None)
        numeric = {name for name, cells in sample.items() if sum(map(_looks_numeric, cells)) * 2 >= len(cells)}
        prose = any(isinstance(cell, str) and len(cell) > 30 for cells in sample.values() for cell in cells)
        return numeric if len(numeric) * 2 > len(sample) and not prose else set()

    def record(self, row: Row, number: int, label: str | None) -> Record:
        """Raises ValueError with the cause."""
        if row.fault:
            raise ValueError(row.fault)
        columns, rest = self._match(row), dict(row.cells)
        cells = {field: rest.pop(column) for field, column in columns.items()}
        record: Record = {"id": None}
        for field in ("id", "label"):
            if as_text(cells.get(field)).strip():
                kept = isinstance(cells[field], msgspec.Raw | bool | list)
                record[field] = cells[field] if kept else re.sub(r"^(\d+)\.0$", r"\1", as_text(cells[field]).strip())
        if label and "label" not in record:
            record["label"] = label
        if time := self._time(cells.get("time"), rest):
            record["time"] = time
        record |= {field: as_text(cells[field]) for field in ("title", "text") if field in cells}
        wordless = not cells.keys() & {"title", "text"} and "tokens" not in rest and "weights" not in rest
        if "text" in self.options.columns and "text" not in cells:
            raise ValueError(_unknown(self.options.columns["text"], row))
        if self.options.values or "values" in cells or wordless:
            record["values"] = self._values(cells.get("values"), rest, row)
        elif "text" not in cells and "title" in cells:
            _refuse_unknown_body(record["title"], rest)
        for name, cell in rest.items():
            record[f"{name}_original" if name in USUAL_NAMES else name] = _whole(cell)
        if record["id"] is None:
            record["id"] = hashlib.sha1(f"{self.source}\n{number}\n".encode() + encode([record])).hexdigest()[:16]
        return record

    def unmatched(self) -> str | None:
        """The complaint, if a column that the user named is in no row."""
        rows = [row for row in self.rows if not row.fault]
        for field, wanted in self.options.columns.items():
            if rows and not any(field in self._match(row) for row in rows):
                return _unknown(wanted, rows[0])
        return None

    def _time(self, cell: Any, rest: dict[str, Any]) -> str | None:
        text = as_text(cell).strip()
        dates = _date_columns(tuple(rest))
        if dates and _TIME_OF_DAY.fullmatch(text):
            text = f"{as_text(rest[dates[0]])} {text}"
        order = next(iter(self._orders)) if len(self._orders) == 1 else None
        moment = parse_time(text, order, number=isinstance(cell, msgspec.Raw))
        return moment.isoformat() if moment else None

    def _values(self, cell: Any, rest: dict[str, Any], row: Row) -> list[float]:
        """From the named columns; from a `values` column; or, with no text, from all columns that are left."""
        if cell is not None and not self.options.values:
            parts = cell if isinstance(cell, list) else re.split(r"[\s,;]+", as_text(cell).strip("[] "))
            return list(map(as_number, parts))
        names = [column_named(wanted, list(rest)) for wanted in self.options.values]
        if None in names:
            raise ValueError(_unknown(self.options.values[names.index(None)], row))
        numbers = []
        for name in filter(None, names or [name for name in rest if name in self._numeric]):
            try:
                numbers.append(as_number(rest.pop(name)))
            except ValueError as error:
                raise ValueError(f"column {name}: {error}") from None
        if not numbers:
            raise ValueError(f"no column has a usual name for text (found: {_listed(row)}): {_NAME_IT}")
        return numbers


_NAME_IT = "name the text with --text, or the numbers with --values"


def _refuse_unknown_body(title: str, rest: dict[str, Any]) -> None:
    for name, cell in rest.items():
        if isinstance(cell, str) and len(cell) > max(2 * len(title), 60) and "://" not in cell[:10]:
            raise ValueError(
                f"column {name} looks like the text: say so with --text {name}, or name the title with --text"
            )


def _listed(row: Row) -> str:
    return ", ".join(name[:30] for name in list(row.cells)[:20])


def _unknown(wanted: str, row: Row) -> str:
    return f"no column {wanted!r} (found: {_listed(row)})"
