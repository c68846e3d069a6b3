"""Stamps: a mark for each stage that prepared a record, such as `segment:1f0c9a2e weight:77b0d3c1`."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

from rtk.io.fields import read_stamp
from rtk.io.records import Reader, Record

ORDER = ("segment", "select-features", "tolerance", "weight")
ON_THE_FLY = "~"
"""Ends the mark of a stage that learnt as it went, so that the mark names its settings but no model."""
OWN_LABEL = "own-label"
"""Stands in the stamp of a record whose label helped to select its terms."""


def mark(command: str, content: bytes) -> str:
    return f"{command}:{hashlib.sha1(content).hexdigest()[:8]}"


def command_of(mark: str) -> str:
    return mark.partition(":")[0]


def stamp_of(record: Record) -> str:
    """A stamp that is no string counts as none here; its line is refused when it is read."""
    try:
        return str(read_stamp(record))
    except ValueError:
        return ""


def surviving(stamp: str, command: str | None) -> list[str]:
    """The marks that still hold when `command` runs next. Selections add up; other stages start afresh."""
    undone = ORDER[ORDER.index(command) + (command == "select-features") :] if command in ORDER else ()
    marks = [] if command == "segment" else stamp.split()
    return [mark for mark in marks if command_of(mark) not in undone and mark != OWN_LABEL]


@lru_cache(256)
def restamp(stamp: str, mark: str, own_label: bool) -> str:
    command = command_of(mark)
    own_label = own_label or (OWN_LABEL in stamp.split() and command != "segment")
    return " ".join([*surviving(stamp, command), mark] + [OWN_LABEL] * own_label)


def difference(found: Sequence[str], expected: Sequence[str]) -> str | None:
    """The first stage at which two stamps part, in words."""
    for ours, theirs in zip_longest(found, expected, fillvalue=""):
        if ours != theirs:
            stage, wanted = command_of(ours), command_of(theirs)
            if stage == wanted:
                return f"`rtk {stage}` ran with other options or another model (give it the same ones, or --load)"
            if wanted and wanted not in map(command_of, found[expected.index(theirs) :]):
                return f"`rtk {wanted}` did not run on it"
            return f"`rtk {stage}` ran on it, and not on the other"
    return None


def stamp_reader(command: str | None, expected: list[str] | None, other: str, leak_proof: bool = False) -> Reader:
    """Refuses a stamp other than the expected one, if there is one. A record with none is taken as it is."""

    @lru_cache(256)
    def check(stamp: str) -> str:
        if stamp and expected is not None and (cause := difference(surviving(stamp, command), expected)):
            raise ValueError(f"prepared otherwise than {other}: {cause}")
        if leak_proof and OWN_LABEL in stamp.split():
            raise ValueError(
                "`rtk select-features` chose this record's terms with its own label, which would leak into the "
                "score: select inside the folds, with `rtk classify --folds N --select METHOD`"
            )
        return stamp

    def read(record: Record) -> str:
        return check(read_stamp(record))

    return read
