"""What `import` undoes in a table that `export` wrote."""

import re
from contextlib import suppress
from typing import Any

import msgspec

from rtk.io.exporters.cells import BETWEEN_TERMS, CONTINUATION
from rtk.io.exporters.delimited import FORMULA
from rtk.io.records import Record

_STRUCTURES = {
    "label", "predicted", "tokens", "upper", "lower", "weights", "columns", "topics", "embedding", "events", "costs",
}  # fmt: skip
_SCALARS = [
    # Columns that together show the work of a command, and its fields that are not text.
    ({"event", "new", "similarity"}, {"event", "new", "similarity", "confidence"}),
    ({"event", "first_time", "last_time"}, {"event", "size", "distinct", "recent", "growth", "new"}),
    ({"tokens", "title_length"}, {"title_length"}),
    ({"predicted", "confidence"}, {"confidence"}),
]
_JSON_SCALAR = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?|true|false")
_AS_TEXT = re.compile(r'="([^"]*)"')


def unguarded(cell: str) -> str:
    """A cell of a CSV file, without what kept a spreadsheet from taking it for a number or a formula."""
    if found := _AS_TEXT.fullmatch(cell):
        return found[1]
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def rejoined(cells: dict[str, Any]) -> dict[str, Any]:
    """With each text that went on in further columns as one again."""
    for name in [name for name in cells if name.endswith(")")]:
        if (found := CONTINUATION.fullmatch(name)) and found[1] in cells and (part := cells.pop(name)) != "":
            cells[found[1]] = f"{cells[found[1]]}{part}"
    return cells


def restored(record: Record) -> Record:
    """With rtk's own fields of the types that its commands wrote. Other columns stay what the file made them."""
    for name in _STRUCTURES.intersection(record):
        record[name] = _structure(record[name])
    for signs, names in _SCALARS:
        if signs <= record.keys():
            record |= {name: _scalar(record[name]) for name in names.intersection(record)}
    if record.get("duplicate_of") == "":
        record["duplicate_of"] = None
    if record.keys() >= {"event", "first_time", "last_time"}:
        _restore_summary(record)
    return record


def _restore_summary(record: Record) -> None:
    """A line of `report`."""
    if isinstance(terms := _structure(record.get("terms")), str):
        terms = terms.split(BETWEEN_TERMS) if terms else []
    if terms is not None:
        record["terms"] = terms
    for name in ("first_time", "last_time"):
        if isinstance(record[name], str):
            record[name] = re.sub(r"^(\d{4}-\d\d-\d\d) (?=\d\d:\d\d:\d\d$)", r"\1T", record[name]) or None


def _structure(cell: Any) -> Any:
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        with suppress(msgspec.MsgspecError, UnicodeError, RecursionError):
            return msgspec.json.Decoder(float_hook=msgspec.Raw).decode(cell)
    return cell


def _scalar(cell: Any) -> Any:
    if isinstance(cell, str) and _JSON_SCALAR.fullmatch(cell.lower()):
        return msgspec.Raw(cell.lower())
    return None if cell == "" else cell
