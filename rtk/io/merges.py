"""A correction among the records: the line {"op":"merge","events":[3,7]} says that those events are one."""

from collections.abc import Iterable, Sequence
from typing import Annotated

import msgspec

from rtk.io.records import Record

_EventNumber = Annotated[int, msgspec.Meta(ge=0, lt=2**63 - 1)]
_decode_numbers = msgspec.json.Decoder(list[_EventNumber]).decode
_EXAMPLE = 'as in {"op":"merge","events":[3,7]}'


def read_merge(record: Record) -> list[int] | None:
    """The events that the line joins, as it lists them. None for any other line, since a feed may have its own `op`."""
    if "op" not in record or "events" not in record or msgspec.json.decode(record["op"]) != "merge":
        return None
    try:
        events = _decode_numbers(record["events"])
    except msgspec.ValidationError as error:
        raise ValueError(f"the `events` of a merge must be event numbers, {_EXAMPLE}: {error}") from None
    if len(set(events)) < 2:
        raise ValueError(f"a merge needs two or more different `events`, {_EXAMPLE}")
    return events


def united(merges: Iterable[Sequence[int]]) -> dict[int, int]:
    """For each number in any merge, the one that survives: the smallest that a chain of merges joins it to."""
    joined_to: dict[int, int] = {}

    def survivor(number: int) -> int:
        while (smaller := joined_to.setdefault(number, number)) != number:
            joined_to[number] = joined_to[smaller]  # The next walk is half as long.
            number = joined_to[number]
        return number

    for events in merges:
        survivors = [survivor(number) for number in events]
        joined_to.update(dict.fromkeys(survivors, min(survivors, default=0)))
    return {number: survivor(number) for number in joined_to}
