"""What `import` undoes in a table that `export` wrote."""

import re
from collections.abc import Set
from contextlib import suppress
from typing import Any

import msgspec

from rtk.io.exporters.cells import BETWEEN_TERMS, CONTINUATION
from rtk.io.exporters.delimited import FORMULA

Cells = dict[str, Any]

_STRUCTURES = set("predicted tokens upper lower weights columns topics embedding events costs".split())
_SCALARS = [
    # Columns that together show the work of a command, and its fields that are not text.
    ({"event", "new", "similarity"}, {"event", "new", "similarity", "confidence"}),
    ({"event", "size", "headline"}, {"event", "size", "distinct", "recent", "growth", "new"}),
    ({"tokens", "title_length"}, {"title_length"}),
    ({"predicted", "confidence"}, {"confidence"}),
]
_JSON_SCALAR = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?|true|false")
_DATE_BEFORE_CLOCK = re.compile(r"^(\d{4}-\d\d-\d\d) (?=\d\d:\d\d:\d\d$)")
_AS_TEXT = re.compile(r'="([^"]*)"')


def unguarded(cell: str) -> str:
    """A cell of a CSV file, without what kept a spreadsheet from taking it for a number or a formula."""
    if found := _AS_TEXT.fullmatch(cell):
        return found[1]
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def has_own_fields(names: Set[str]) -> bool:
    """Whether `restored` can change a row with these columns, other than by finding a list of labels."""
    is_marked = any(signs <= names for signs, _ in _SCALARS) or any(map(CONTINUATION.fullmatch, names))
    return is_marked or not names.isdisjoint({*_STRUCTURES, "duplicate_of", "event"})


def restored(cells: Cells) -> Cells:
    """A row with its long texts whole, and rtk's own fields of the types that its commands wrote."""
    _rejoin(cells)
    for name in _STRUCTURES.intersection(cells):
        cells[name] = _structure(cells[name])
    if isinstance(labels := _structure(cells.get("label")), list) and all(isinstance(one, str) for one in labels):
        cells["label"] = labels
    if cells.get("duplicate_of") == "":
        cells["duplicate_of"] = None
    for signs, names in _SCALARS:
        if signs <= cells.keys():
            cells |= {name: _scalar(cells[name]) for name in names.intersection(cells)}
    if "event" in cells:
        _restore_summary(cells)
    return cells


def _restore_summary(cells: Cells) -> None:
    """The fields of a line of `report`."""
    if "terms" in cells:
        cells["terms"] = _terms(cells["terms"])
    for name in ("first_time", "last_time"):
        if isinstance(cells.get(name), str):
            cells[name] = _DATE_BEFORE_CLOCK.sub(r"\1T", cells[name]) or None


def _rejoin(cells: Cells) -> None:
    for name in [name for name in cells if name.endswith(")")]:
        if (found := CONTINUATION.fullmatch(name)) and found[1] in cells and (part := cells.pop(name)) != "":
            cells[found[1]] = f"{cells[found[1]]}{part}"


def _terms(cell: Any) -> Any:
    terms = _structure(cell)
    if not isinstance(terms, str):
        return terms
    return terms.split(BETWEEN_TERMS) if terms else []


def _structure(cell: Any) -> Any:
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        with suppress(msgspec.MsgspecError, UnicodeError, RecursionError):
            return msgspec.json.Decoder(float_hook=msgspec.Raw).decode(cell)
    return cell


def _scalar(cell: Any) -> Any:
    if isinstance(cell, str) and _JSON_SCALAR.fullmatch(cell.lower()):
        return msgspec.Raw(cell.lower())
    return None if cell == "" else cell
