"""A correction among the records: the line {"op":"merge","events":[3,7]} says that those events are one."""

from collections.abc import Iterator
from typing import Annotated

import msgspec

from rtk.io.lines import Chunk, cut
from rtk.io.records import Record, parse_record

_EventNumber = Annotated[int, msgspec.Meta(ge=0, lt=2**63 - 1)]
_decode_numbers = msgspec.json.Decoder(list[_EventNumber]).decode
_EXAMPLE = 'as in {"op":"merge","events":[3,7]}'


def _is_merge(record: Record) -> bool:
    return "op" in record and "events" in record and msgspec.json.decode(record["op"]) == "merge"


def read_merge(record: Record) -> list[int] | None:
    """The events that the line joins, as it lists them. None for any other line, since a feed may have its own `op`."""
    if not _is_merge(record):
        return None
    try:
        events = _decode_numbers(record["events"])
    except msgspec.ValidationError as error:
        raise ValueError(f"the `events` of a merge must be event numbers, {_EXAMPLE}: {error}") from None
    if len(set(events)) < 2:
        raise ValueError(f"a merge needs two or more different `events`, {_EXAMPLE}")
    return events


def merge_line(line: bytes) -> Record | None:
    """The record, if the line is meant as a merge. Its numbers are not checked."""
    if b"v" not in line or b"merge" not in line:  # The v of `events`: one byte is found ten times as fast.
        return None
    try:
        record = parse_record(line) or {}
        return record if _is_merge(record) else None
    except (ValueError, msgspec.MsgspecError):
        return None


def with_merges_apart(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """Each merge becomes a chunk of its own, so that it takes effect between two batches."""
    for chunk in chunks:
        places = [] if chunk.overlong else [place for place, line in enumerate(chunk.lines) if merge_line(line)]
        done = 0
        for edge in sorted({*places, *(place + 1 for place in places)} - {0, len(chunk.lines)}):
            before, chunk = cut(chunk, edge - done)
            done = edge
            yield before
        yield chunk
