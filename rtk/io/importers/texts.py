"""JSON in any layout, and plain lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Raw

from rtk.errors import BadLineError, DataError, UpstreamError
from rtk.io.importers.rows import Options, Row
from rtk.io.importers.tables import tab_separated
from rtk.io.records import ERROR_FIELD, TOO_DEEP, mend_escapes

# Numbers stay as they were typed; NaN, which pandas writes for an empty cell, is null.
_decoder = json.JSONDecoder(parse_float=Raw, parse_int=Raw, parse_constant=lambda name: None, strict=False)
_AS_TABLE = "for a table with no header, name its columns as in --no-header --text 1 --label 2"
_SPACE = re.compile(r"[\s,\ufeff]*")


def _values(text: str) -> Iterator[Any]:
    if "\\u" in text:
        text = mend_escapes(text.encode()).decode()
    end = 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        value, end = _decoder.raw_decode(text, start)
        yield value


def _objects(value: Any, options: Options) -> list[Any]:
    """The records in a value: itself, its items, or those of the one list in a wrapper like {"data": […]}."""
    if isinstance(value, dict) and not options.match(list(value)).keys() & {"text", "values"}:
        lists = [part for part in value.values() if isinstance(part, list) and part and isinstance(part[0], dict)]
        if len(lists) == 1 and options.match(list(lists[0][0])).keys() & {"text", "title", "values"}:
            return lists[0]
    return value if isinstance(value, list) else [value]


def _row(place: str, value: Any, original: str) -> Row:
    if isinstance(value, str):
        return Row(place, {"text": value}, original, named=True)
    if not isinstance(value, dict):
        return Row(place, {}, original, "not a JSON object")
    if ERROR_FIELD in value:
        raise UpstreamError(str(value[ERROR_FIELD]))
    return Row(place, value, original)


def json_rows(lines: list[str], options: Options) -> Iterator[Row]:
    first = next(filter(None, map(str.strip, lines)), "")
    if first.startswith("[") or first.endswith(("{", "[", ",")):
        yield from _document_rows("".join(lines), options)
        return
    for number, line in enumerate(lines, 1):
        try:
            values = [
                item for value in _values(line) for item in (_objects(value, options) if number == 1 else [value])
            ]
        except (json.JSONDecodeError, RecursionError) as error:
            yield Row(f"line {number}", {}, line, f"malformed JSON: {getattr(error, 'msg', TOO_DEEP)}")
        else:
            yield from (_row(f"line {number}", value, line) for value in values)


def _document_rows(text: str, options: Options) -> Iterator[Row]:
    try:
        items = (item for value in _values(text) for item in _objects(value, options))
        yield from (_row(f"record {number}", item, "") for number, item in enumerate(items, 1))
    except json.JSONDecodeError as error:
        raise BadLineError(f"line {error.lineno}: malformed JSON: {error.msg}") from None
    except RecursionError:
        raise BadLineError(f"line 1: {TOO_DEEP}") from None


def line_rows(lines: list[str]) -> Iterator[Row]:
    """A document a line. Where most lines have a tab, the shorter side of it is the label."""
    filled = [(f"line {number}", line) for number, line in enumerate(lines, 1) if line.strip()]
    if sum("\t" in line.strip() for _, line in filled) * 2 > len(filled):
        yield from _labelled_rows(lines)
        return
    endings = [re.search(r'[,;]"?(\w{1,20})"?\s*$', line[-30:]) for _, line in filled]
    if len(filled) > 3 and all(endings) and len({found[1] for found in endings if found}) < 0.9 * len(filled):
        raise DataError(f"every line ends like a table's row: {_AS_TABLE}, or else use --format lines")
    yield from plain_rows(lines)


def plain_rows(lines: list[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield Row(f"line {number}", {"text": line.strip()}, line, named=True)


def _labelled_rows(lines: list[str]) -> Iterator[Row]:
    rows = [row for row in tab_separated(lines) if "".join(row[1]).strip()]
    pairs = [cells for _, cells, _ in rows if len(cells) > 1]
    label_first = sum(len(cells[0]) for cells in pairs) * 2 < sum(len(cells[1]) for cells in pairs)
    for place, cells, original in rows:
        if len(cells) < 2 or "".join(cells[2:]).strip():
            yield Row(place, {}, original, f"not one text and one label with a tab between them: {_AS_TABLE}")
        else:
            names = ("label", "text") if label_first else ("text", "label")
            yield Row(place, dict(zip(names, map(str.strip, cells))), original, named=True)
