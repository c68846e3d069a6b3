"""From rows to records: naming the fields, and giving times and numbers one spelling."""

import hashlib
import re
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from rtk.core.choices import Value
from rtk.io.columns import listed
from rtk.io.gaps import is_gap
from rtk.io.importers.cells import as_number, as_text, looks_numeric, whole
from rtk.io.importers.judging import is_address
from rtk.io.importers.rows import Options, Row
from rtk.io.importers.survey import Survey, date_columns, no_such_column
from rtk.io.merges import read_merge
from rtk.io.names import USUAL_NAMES
from rtk.io.records import Record, encode, encoded
from rtk.io.times import DateOrderError, PartialTimeError, parse_time

_TIME_OF_DAY = re.compile(r"(\D{0,3}\d\d?[:：时点][\d:：分秒半]*( ?[AP]M)?)?")
_ROUNDED = re.compile(r"\d([.,]\d+)?[eE]\+\d+")
_PREPARED = ("tokens", "weights", "embedding")
_NAME_IT = "name the text with --text, or the attributes with --values"


class _Shape(NamedTuple):
    """What becomes of the cells of a row with these columns."""

    fields: dict[str, str]
    others: list[str]
    """The columns that are kept as they are."""
    has_words: bool
    is_table: bool
    """Whether its columns make `values`."""
    lacking: list[str]


class Converter:
    """For the rows of one file."""

    def __init__(self, source: str, rows: list[Row], options: Options) -> None:
        self.source, self.options = source, options
        self.survey = Survey(rows, options)
        self._unsurveyed = 0
        """How many of the rows so far the survey does not have."""
        self._no_label = {"?", "？", *options.missing}
        self._shapes: dict[object, _Shape] = {}

    def _shape(self, row: Row) -> _Shape:
        key = row.named, *row.cells
        if (shape := self._shapes.get(key)) is None:
            fields, options = self.survey.match(row), self.options
            if "text" in options.columns and "text" not in fields:
                raise ValueError(no_such_column(options.columns["text"], row))
            others = [name for name in row.cells if name not in fields.values()]
            prepared = [name for name in others if name in _PREPARED and not self.survey.holds_numbers(name)]
            has_words = bool(fields.keys() & {"title", "text"} or prepared)
            is_table = bool(options.values) or ("values" not in fields and (bool(options.nominal) or not has_words))
            attributes = dict.fromkeys(self.survey.features.names if is_table else [])
            if is_table and not attributes:
                raise ValueError(f"no column has a usual name for text (found: {listed(list(row.cells))}): {_NAME_IT}")
            others = [name for name in others if name not in attributes]
            lacking = [name for name in attributes if name not in row.cells]
            shape = self._shapes[key] = _Shape(fields, others, has_words, is_table, lacking)
        return shape

    def record(self, row: Row, number: int, folder_label: str | None) -> Record:
        """Rows come in order, and `number` counts them. Raises ValueError with the cause."""
        if row.fault:
            self._unsurveyed += 1
            raise ValueError(row.fault)
        if row.is_merge:
            self._unsurveyed += 1
            read_merge(row.cells)
            return row.cells
        shape = self._shape(row)
        cells = {field: row.cells[column] for field, column in shape.fields.items()}
        rest = {name: row.cells[name] for name in shape.others} if shape.others else {}
        if "id" in cells and self._is_rounded(cells["id"]):
            what = "made up an id for one that a spreadsheet has rounded (kept as `id_original`)"
            self.options.notices.add(what, row.place, as_text(cells["id"]))
            rest["id"] = cells.pop("id")
        record: Record = {"id": _name(cells["id"]) if "id" in cells else None}
        if (own_label := self._label(cells.get("label"), shape.has_words)) is not None:
            record["label"] = own_label
        elif folder_label:
            record["label"] = folder_label
        elif "label" in cells and self.options.label_separator:
            self.options.notices.add("an empty `label` leaves a record unlabelled; write [] if none applies", row.place)
            record["label"] = None
        if "time" in cells and (time := self._time(cells["time"], rest, row)):
            record["time"] = time
        if shape.has_words:
            record |= {field: as_text(cells[field]) for field in ("title", "text") if field in cells}
        if shape.is_table:
            record["values"] = self.survey.features.of(number - self._unsurveyed)
            if shape.lacking:
                self.options.notices.add("a row lacks a column, which counts as missing", row.place, shape.lacking[0])
        elif "values" in cells:
            record["values"] = _listed_values(cells["values"], is_typed="columns" in rest)
        elif "text" not in cells and "title" in cells:
            _refuse_unknown_body(record["title"], rest)
        for name, cell in rest.items():
            is_needed = name in USUAL_NAMES or (name == "columns" and shape.is_table)
            record[f"{name}_original" if is_needed else name] = whole(cell)
        if record["id"] is None:
            record["id"] = hashlib.sha1(f"{self.source}\n{number}\n".encode() + encode([record])).hexdigest()[:16]
        if shape.is_table and self.options.header:  # Only now, so that a made-up id does not depend on it.
            record["columns"] = self._written_names
        return record

    def _label(self, cell: Any, has_words: bool) -> object:
        """A list stays one, and with a separator every label becomes one."""
        separator = self.options.label_separator
        if isinstance(cell, str) and not has_words and cell.strip() in self._no_label:
            return None
        if isinstance(cell, list):
            if any(isinstance(part, list | dict) for part in cell):
                raise ValueError("a list of labels must hold only strings and numbers")
            return cell
        if separator and not isinstance(cell, msgspec.Raw):
            parts = filter(None, map(str.strip, as_text(cell).split(separator)))
            return list(dict.fromkeys(parts)) or None
        return [cell] if separator else _name(cell)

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

    @cached_property
    def _written_names(self) -> msgspec.Raw:
        return encoded(self.survey.features.names)


def _name(cell: Any) -> object:
    """An id or a label, or None if the cell is empty."""
    if not (text := as_text(cell).strip()):
        return None
    if isinstance(cell, msgspec.Raw | bool | list):
        return cell
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def _listed_values(cell: Any, is_typed: bool) -> list[Value]:
    """Beside `columns` they are rtk's own, in which "3" is a code."""
    if cell is None or cell == "":
        raise ValueError("`values` is empty")
    if isinstance(cell, str) and '"' in cell:  # as `export` writes nominal values
        cell = msgspec.json.decode(cell, type=list[Value])
    if not isinstance(cell, list):
        return [None if is_gap(part) else as_number(part) for part in re.split(r"[\s,;]+", as_text(cell).strip("[] "))]
    values: list[Value] = []
    for part in cell:
        if part is None or (isinstance(part, str) and not is_typed and is_gap(part)):
            values.append(None)
        else:
            values.append(part if isinstance(part, str) and (is_typed or not looks_numeric(part)) else as_number(part))
    return values


def _refuse_unknown_body(title: str, rest: dict[str, Any]) -> None:
    for name, cell in rest.items():
        if isinstance(cell, str) and len(cell) > max(2 * len(title), 60) and not is_address(cell):
            raise ValueError(
                f"column {name} looks like the text: say so with --text {name}, or name the title with --text"
            )
