"""Stamps: a mark for each stage that prepared a record, such as `segment:1f0c9a2e weight:77b0d3c1`."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

from rtk.core.stage import Stage
from rtk.io.fields import read_stamp
from rtk.io.models import pack
from rtk.io.records import Record
from rtk.runtime.migrations import stamped_form
from rtk.runtime.registry import STAGES, kind_of, stage_class

ON_THE_FLY = "~"
"""Ends the mark of a stage that learnt as it went, so that the mark names its settings but no model."""
OWN_LABEL = "own-label"
"""Stands in the stamp of a record whose label helped to select its terms."""


def mark(command: str, content: bytes) -> str:
    return f"{command}:{hashlib.sha1(content).hexdigest()[:8]}"


def settings_mark(stage: Stage) -> str:
    """Names the settings in which the stage departs from the defaults, so a better default changes no stamp."""
    default = type(stage)()
    chosen = {name: getattr(stage, name) for name in stage.settings if getattr(stage, name) != getattr(default, name)}
    return mark(stage.command, pack(stamped_form(kind_of(stage), chosen)))


def command_of(mark: str) -> str:
    return mark.partition(":")[0]


def maker_of(mark: str) -> type[Stage] | None:
    return stage_class(command_of(mark), Stage) if command_of(mark) in STAGES else None


def stamp_of(record: Record) -> str:
    """A stamp that is no string counts as none here; its line is refused when it is read."""
    try:
        return str(read_stamp(record))
    except ValueError:
        return ""


def _survives(mark: str, next_stage: type[Stage]) -> bool:
    maker = maker_of(mark)
    field = maker.makes if maker else "tokens"
    replaced = field == next_stage.makes and not next_stage.refines
    return not replaced and field not in next_stage.invalidates


def surviving(marks: Sequence[str], next_stage: type[Stage]) -> list[str]:
    """The marks whose work is still in the record once that stage has run."""
    return [mark for mark in marks if mark != OWN_LABEL and _survives(mark, next_stage)]


@lru_cache(256)
def restamp(stamp: str, mark: str, own_label: bool) -> str:
    stage = stage_class(command_of(mark), Stage)
    marks = [*surviving(stamp.split(), stage), mark]
    if own_label or (OWN_LABEL in stamp.split() and _survives(OWN_LABEL, stage)):
        marks.append(OWN_LABEL)
    return " ".join(marks)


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
