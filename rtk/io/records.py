"""JSON Lines to documents and back. Values that no stage reads stay the bytes that they were."""

import codecs
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from rtk.errors import UpstreamError
from rtk.io.lines import LONGEST_LINE, TOO_LONG, Chunk

Record = dict[str, Any]
Reader = Callable[[Record], object]
"""Takes a value from a record, or raises ValueError with the cause."""

ERROR_FIELD = "rtk_error"
BAD_LINE_FIELD = "rtk_bad_line"
"""It marks what `--reply` gives in place of a result."""
DEEPEST_NESTING = 200
TOO_DEEP = f"nested deeper than the limit of {DEEPEST_NESTING} levels"

_decode = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_encoder = msgspec.json.Encoder(enc_hook=lambda label: msgspec.Raw(label.written))
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?')
_ESCAPE = re.compile(
    rb"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    rb'|(?P<cut>\\u[dD][89a-fA-F][0-9a-fA-F]{2}|\\u[0-9a-fA-F]{0,3}(?="))|\\.'
)
_USE_IMPORT = "convert the file with `rtk import`"


@dataclass
class ColumnReader:
    """A reader with a faster way for a whole batch. That gives None unless every record has the form it expects."""

    one: Reader
    all: Callable[[list[Record]], object]

    def __call__(self, record: Record) -> object:
        return self.one(record)


class Fault(NamedTuple):
    place: int
    """Of the line in its chunk."""
    cause: str


@dataclass
class Table:
    """The good records of a chunk, a column for each reader, and what was wrong with the others."""

    records: list[Record]
    columns: dict[str, Any]
    faults: list[Fault] = field(default_factory=list)
    failure: UpstreamError | None = None
    failure_place: int = 0
    blanks: list[int] = field(default_factory=list)


def parse_record(line: bytes) -> Record | None:
    """None for a blank line."""
    check_limits(line)
    try:
        line.decode()
        return _decode(line)
    except UnicodeDecodeError:
        if line.startswith(b"\x1f\x8b"):
            raise ValueError("gzip data: give the name of the .gz file, or pipe it through zcat") from None
        raise ValueError(f"not UTF-8 (a line cut short, GB18030 or UTF-16, perhaps): {_USE_IMPORT}") from None
    except msgspec.DecodeError:
        line = mend_escapes(line.removeprefix(codecs.BOM_UTF8))
    if not line.decode().strip("\x1a").strip():
        return None
    try:
        return _decode(line)
    except msgspec.DecodeError as error:
        if b"\0" in line:
            raise ValueError(f"not UTF-8 (UTF-16, perhaps): {_USE_IMPORT}") from None
        if not line.lstrip().startswith(b"{") or line.strip() == b"{":
            raise ValueError(f"not one JSON object on a line: {_USE_IMPORT}") from None
        if re.search(rb"[:,\[]\s*(NaN|-?Infinity)\s*[,}\]]", line):
            raise ValueError(f"malformed JSON: NaN and Infinity are not JSON: {_USE_IMPORT}") from None
        raise ValueError(f"malformed JSON: {str(error).removeprefix('JSON is malformed: ')}") from None


def mend_escapes(line: bytes) -> bytes:
    """Replace what is left of a character that a crawler cut in the middle of its escape."""
    return _ESCAPE.sub(lambda found: "\ufffd".encode() if found["cut"] else found[0], line)


def check_limits(line: bytes) -> None:
    if len(line) > LONGEST_LINE + 1:
        raise ValueError(TOO_LONG)
    if len(line) <= DEEPEST_NESTING or (_is_scarce(line, b"[") and _is_scarce(line, b"{")):
        return
    depth = 0
    for bracket in re.finditer(rb"[\[\]{}]", _STRING.sub(b"", line)):
        depth += 1 if bracket[0] in b"[{" else -1
        if depth > DEEPEST_NESTING:
            raise ValueError(TOO_DEEP)


def _is_scarce(line: bytes, bracket: bytes) -> bool:
    """A few searches are much faster than counting."""
    place, found = line.find(bracket), 0
    while place >= 0 and found < DEEPEST_NESTING // 2:
        place, found = line.find(bracket, place + 1), found + 1
    return place < 0


@lru_cache(256)
def _respellings(names: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(plain, name) for name in names if (plain := name.strip().lower()) not in names]


def plainly_named(record: Record) -> Record:
    """The record as readers see it: `Title` answers for a missing `title`."""
    others = _respellings(tuple(record))
    return record | {plain: record[name] for plain, name in others} if others else record


def parse_chunk(chunk: Chunk, readers: Mapping[str, Reader], go_on: bool) -> Table:
    """Unless told to go on, it ends at the first bad line."""
    table, records = _parse_lines(chunk, go_on)
    named = list(map(plainly_named, records.values()))
    at_once = {name: read for name, read in readers.items() if isinstance(read, ColumnReader)}
    whole = {name: column for name, read in at_once.items() if (column := read.all(named)) is not None}
    one_by_one = {name: read for name, read in readers.items() if name not in whole}
    rows, reads = [], list(one_by_one.values())
    for (place, record), seen in zip(records.items(), named):
        try:
            rows.append([read(seen) for read in reads])
            table.records.append(record)
        except (ValueError, msgspec.MsgspecError) as error:
            table.faults.append(Fault(place, str(error)))
            if not go_on:
                table.faults, table.failure = table.faults[-1:], None
                break
    table.faults.sort()
    if len(rows) < len(named):
        whole = {name: at_once[name].all(list(map(plainly_named, table.records))) for name in whole}
    table.columns = dict(zip(one_by_one, map(list, zip(*rows)))) | whole
    return table


def _parse_lines(chunk: Chunk, go_on: bool) -> tuple[Table, dict[int, Record]]:
    """What is wrong with the lines as JSON, and the record of each other line by its place."""
    table, records = Table([], {}), {}
    for place, line in enumerate(chunk.lines):
        try:
            if chunk.overlong:
                raise ValueError(TOO_LONG)
            if (record := parse_record(line)) is None:
                table.blanks.append(place)
            elif BAD_LINE_FIELD in record:
                cause = msgspec.json.decode(record.get("cause", b"null"))
                raise ValueError(f"an earlier command could not use it: {cause}")
            elif ERROR_FIELD in record:
                table.failure = UpstreamError(str(msgspec.json.decode(record[ERROR_FIELD])))
                table.failure_place = place
                break
            else:
                records[place] = record
        except (ValueError, msgspec.MsgspecError) as error:
            table.faults.append(Fault(place, str(error)))
            if not go_on:
                break
    return table, records


def encode(records: Iterable[Mapping[str, object]], fields: Sequence[str] | None = None) -> bytes:
    if fields is not None:
        records = [{name: record[name] for name in fields if name in record} for record in records]
    return _encoder.encode_lines(records)


def encoded(value: object) -> msgspec.Raw:
    """A large value, turned into its JSON while it is still in the processor's cache."""
    return msgspec.Raw(_encoder.encode(value))


def amend(records: list[Record], added: Mapping[str, Iterable[object]], stale: Iterable[str] = ()) -> list[Record]:
    """Drop the stale fields of each record, and put the added ones at its end."""
    dropped = {*stale, *added}
    for record in records:
        for name in dropped.intersection(record):
            del record[name]
    for name, values in added.items():
        for record, value in zip(records, values):
            record[name] = value
    return records
