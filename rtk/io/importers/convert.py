"""From rows to records: naming the fields, and giving times and numbers one spelling."""

import hashlib
import re
from typing import Any

import msgspec

from rtk.io.columns import listed
from rtk.io.importers.cells import as_number, as_text, whole
from rtk.io.importers.rows import Options, Row
from rtk.io.importers.survey import Survey, date_columns, no_such_column
from rtk.io.names import USUAL_NAMES, column_named
from rtk.io.records import Record, encode
from rtk.io.times import DateOrderError, PartialTimeError, parse_time

_TIME_OF_DAY = re.compile(r"(\D{0,3}\d\d?[:：时点][\d:：分秒半]*( ?[AP]M)?)?")
_ROUNDED = re.compile(r"\d([.,]\d+)?[eE]\+\d+")
_NAME_IT = "name the text with --text, or the numbers with --values"


class Converter:
    """For the rows of one file."""

    def __init__(self, source: str, rows: list[Row], options: Options) -> None:
        self.source, self.options = source, options
        self.survey = Survey(rows, options)

    def record(self, row: Row, number: int, label: str | None) -> Record:
        """Raises ValueError with the cause."""
        if row.fault:
            raise ValueError(row.fault)
        columns, rest = self.survey.match(row), dict(row.cells)
        cells = {field: rest.pop(column) for field, column in columns.items()}
        if self._is_rounded(cells.get("id")):
            what = "made up an id for one that a spreadsheet has rounded (kept as `id_original`)"
            self.options.notices.add(what, row.place, as_text(cells["id"]))
            rest["id"] = cells.pop("id")
        record: Record = {"id": None}
        for field in ("id", "label"):
            if as_text(cells.get(field)).strip():
                kept = isinstance(cells[field], msgspec.Raw | bool | list)
                record[field] = cells[field] if kept else re.sub(r"^(\d+)\.0$", r"\1", as_text(cells[field]).strip())
        if label and "label" not in record:
            record["label"] = label
        if "time" in cells and (time := self._time(cells["time"], rest, row)):
            record["time"] = time
        record |= {field: as_text(cells[field]) for field in ("title", "text") if field in cells}
        wordless = not cells.keys() & {"title", "text"} and "tokens" not in rest and "weights" not in rest
        if "text" in self.options.columns and "text" not in cells:
            raise ValueError(no_such_column(self.options.columns["text"], row))
        names: list[str] = []
        if cells.get("values") is not None and not self.options.values:
            record["values"] = _listed_numbers(cells["values"])
        elif self.options.values or "values" in cells or wordless:
            names = self._value_columns(rest, row)
            record["values"] = [_number_in(name, rest.pop(name)) for name in names]
        elif "text" not in cells and "title" in cells:
            _refuse_unknown_body(record["title"], rest)
        for name, cell in rest.items():
            is_needed = name in USUAL_NAMES or (name == "columns" and names)
            record[f"{name}_original" if is_needed else name] = whole(cell)
        if record["id"] is None:
            record["id"] = hashlib.sha1(f"{self.source}\n{number}\n".encode() + encode([record])).hexdigest()[:16]
        if names and self.options.header:  # After the id, which stays what earlier releases made.
            record["columns"] = names
        return record

    def _is_rounded(self, cell: Any) -> bool:
        if isinstance(cell, float | int):
            return cell >= 1e15 and self.survey.ids_are_cut
        return isinstance(cell, str | msgspec.Raw) and bool(_ROUNDED.fullmatch(as_text(cell).strip()))

    def _time(self, cell: Any, rest: dict[str, Any], row: Row) -> str | None:
        """One that names no moment joins the rest."""
        text = as_text(cell).strip()
        dates = date_columns(tuple(rest))
        if dates and _TIME_OF_DAY.fullmatch(text):
            text = f"{as_text(rest[dates[0]])} {text}"
        try:
            moment = parse_time(text, self.survey.date_order, number=isinstance(cell, msgspec.Raw))
        except ValueError as error:
            in_prose = row.named and not isinstance(error, DateOrderError)  # An article's head is freely worded.
            if not isinstance(error, PartialTimeError) and not in_prose:
                raise
            what = "gave no `time` for one that is relative or incomplete (kept as `time_original`)"
            self.options.notices.add(what, row.place, text)
            rest["time"] = cell
            return None
        return moment.isoformat() if moment else None

    def _value_columns(self, rest: dict[str, Any], row: Row) -> list[str]:
        """Those that the user named, or else the numeric ones."""
        names = []
        for wanted in self.options.values:
            if not (name := column_named(wanted, [name for name in rest if name not in names])):
                raise ValueError(no_such_column(wanted, row))
            names.append(name)
        names = names or [name for name in self.survey.features if name in rest]
        if not names:
            raise ValueError(f"no column has a usual name for text (found: {listed(list(row.cells))}): {_NAME_IT}")
        return names


def _listed_numbers(cell: Any) -> list[float]:
    parts = cell if isinstance(cell, list) else re.split(r"[\s,;]+", as_text(cell).strip("[] "))
    return list(map(as_number, parts))


def _number_in(column: str, cell: Any) -> float:
    try:
        return as_number(cell)
    except ValueError as error:
        raise ValueError(f"column {column}: {error}") from None


def _refuse_unknown_body(title: str, rest: dict[str, Any]) -> None:
    for name, cell in rest.items():
        if isinstance(cell, str) and len(cell) > max(2 * len(title), 60) and "://" not in cell[:10]:
            raise ValueError(
                f"column {name} looks like the text: say so with --text {name}, or name the title with --text"
            )
