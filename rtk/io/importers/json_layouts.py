"""JSON in the layouts that programs export."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from rtk.errors import BadLineError, UpstreamError
from rtk.io.columns import listed
from rtk.io.importers.rows import Options, Row
from rtk.io.merges import merge_line
from rtk.io.records import ERROR_FIELD, TOO_DEEP, mend_escapes

# Numbers stay as they were typed; NaN, which pandas writes for an empty cell, is null.
_decoder = json.JSONDecoder(
    parse_float=msgspec.Raw, parse_int=msgspec.Raw, parse_constant=lambda name: None, strict=False
)
_BETWEEN = re.compile(r"[^\s,\ufeff]")
_CONTENT = {"title", "text", "values"}


def _values(text: str) -> Iterator[Any]:
    if "\\u" in text:
        text = mend_escapes(text.encode(errors="surrogateescape")).decode(errors="surrogateescape")
    end = 0
    while start := _BETWEEN.search(text, end):
        value, end = _decoder.raw_decode(text, start.start())
        yield value


def _records(value: Any, options: Options) -> list[Any]:
    """A value itself, its items, the rows of a pandas frame, or what a wrapper like {"data": […]} holds."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if value.keys() - {"index"} == {"columns", "data"} and all(isinstance(part, list) for part in value.values()):
        return [dict(zip(map(str, value["columns"]), row)) if isinstance(row, list) else row for row in value["data"]]
    if _has_content(value, options):
        columns = list(value.values())
        by_column = all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns)
        return [{name: value[name][row] for name in value} for row in columns[0]] if by_column else [value]
    inner = {name: _records(part, options) for name, part in value.items() if isinstance(part, list | dict)}
    found = [name for name, records in inner.items() if records and _has_content(records[0], options)]
    if len(found) != 1:
        return [value]
    if around := [name for name in value if name not in found]:
        options.notices.add(f"left out the fields around the records in `{found[0][:30]}`: {listed(around)}")
    return inner[found[0]]


def _has_content(value: Any, options: Options) -> bool:
    return isinstance(value, dict) and bool(options.match(list(value)).keys() & _CONTENT)


def _row(place: str, value: Any, original: str) -> Row:
    if isinstance(value, str):
        return Row(place, {"text": value}, original, named=True)
    if not isinstance(value, dict):
        return Row(place, {}, original, "not a JSON object")
    if ERROR_FIELD in value:
        raise UpstreamError(str(value[ERROR_FIELD]))
    if "op" in value and (merge := merge_line(_spelt(value).encode(errors="surrogateescape"))):
        return Row(place, merge, original, is_merge=True)
    return Row(place, value, original)


def json_rows(lines: list[str], options: Options) -> Iterator[Row]:
    first, second, *_ = [*filter(None, map(str.strip, lines[:50])), "", ""]
    if first.startswith("[") or first.endswith(("{", "[")) or (first.endswith(",") and second.startswith('"')):
        yield from _document_rows("".join(lines), options)
        return
    for number, line in enumerate(lines, 1):
        try:
            records = [record for value in _values(line) for record in _records(value, options)]
        except (json.JSONDecodeError, RecursionError) as error:
            yield Row(f"line {number}", {}, line, f"malformed JSON: {getattr(error, 'msg', TOO_DEEP)}")
        else:
            yield from (_row(f"line {number}", record, line) for record in records)


def _spelt(record: Any) -> str:
    """A record that has no line of its own, as one. It is what --rejects keeps."""
    try:
        return msgspec.json.encode(record).decode()
    except UnicodeError:  # It holds a broken byte.
        return json.dumps(record, ensure_ascii=False, default=lambda number: bytes(number).decode())


def _document_rows(text: str, options: Options) -> Iterator[Row]:
    try:
        records = (record for value in _values(text) for record in _records(value, options))
        yield from (_row(f"record {number}", record, _spelt(record)) for number, record in enumerate(records, 1))
    except json.JSONDecodeError as error:
        raise BadLineError(f"line {error.lineno}: malformed JSON: {error.msg}") from None
    except RecursionError:
        raise BadLineError(f"line 1: {TOO_DEEP}") from None
