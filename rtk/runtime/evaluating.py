"""Reading what evaluate scores: the answers and labels of a run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Annotated, NamedTuple

import msgspec

from rtk.core.decision import Losses
from rtk.core.documents import Label
from rtk.core.merging import united
from rtk.errors import DataError
from rtk.io import fields
from rtk.io.merges import read_merge, with_merges_apart
from rtk.io.records import Reader, Record
from rtk.runtime import stamps
from rtk.runtime.scorecards import Columns, distinct
from rtk.runtime.source import Source

Labels = Label | frozenset[Label] | None
_Probability = Annotated[float, msgspec.Meta(ge=0, le=1)]

_TASKS = {"event": "events", "predicted": "classes", "topics": "topics"}
_decode_list = msgspec.json.Decoder(list[msgspec.Raw]).decode
_decode_region = msgspec.json.Decoder(str | dict[str, str]).decode
_read_losses = fields.typed("costs", Losses, "the six losses that `rtk classify` wrote", None)
_read_topics = fields.typed("topics", dict[str, _Probability], "an object of topics and confidences from 0 to 1")
_read_confidence = fields.typed(
    "confidence", _Probability | dict[str, _Probability], "a number from 0 to 1, or one for each label", None
)
_read_id = fields.name_reader("id", any_type=True)


def _is_object(record: Record, name: str) -> bool:
    return name in record and bytes(record[name]).startswith(b"{")


def _last_answer(record: Record) -> str | None:
    """A feed may have `topics` of its own, which are then no object."""
    names = (name for name in reversed(record) if name in _TASKS)
    return next((_TASKS[name] for name in names if name != "topics" or _is_object(record, name)), None)


def _read_labels(name: str, record: Record) -> Labels:
    written = bytes(record.get(name, b"null"))
    is_list = written.startswith(b"[")
    parts = list(map(bytes, _decode_list(written))) if is_list else [written]
    if any(part.startswith((b"[", b"{")) for part in parts):
        raise ValueError(f"`{name}` must be a string or a number, or a list of those")
    return frozenset(filter(None, map(fields.to_label, parts))) if is_list else fields.to_label(written)


def _read_region(record: Record) -> object:
    """It may well be the user's own field, with another meaning."""
    try:
        return _decode_region(record["region"]) if "region" in record else None
    except msgspec.ValidationError:
        return None


def read_confidence(record: Record) -> object:
    """Topics have theirs in `topics`."""
    return None if _last_answer(record) == "topics" else _read_confidence(record)


def _readers(task: str | None) -> dict[str, Reader]:
    def task_of(record: Record) -> str | None:
        return task or _last_answer(record)

    def read_label(record: Record) -> Labels:
        label = _read_labels("label", record)
        if isinstance(label, frozenset) and task_of(record) == "events":
            raise ValueError("`label` must be one string or number, not a list: a story is in one event")
        return label

    def read_topics(record: Record) -> object:
        return _read_topics(record) if "topics" in record and task_of(record) == "topics" else None

    return {
        "task": _last_answer,
        "own_label": lambda record: stamps.OWN_LABEL in stamps.stamp_of(record),
        "is_copy": lambda record: "fold" in record and bytes(record.get("is_copy", b"")) == b"true",
        "id": _read_id,
        "label": read_label,
        "event": fields.name_reader("event", any_type=True),
        "new": fields.typed("new", bool, "true or false", None),
        "similarity": fields.typed("similarity", float, "a number", None),
        "predicted": partial(_read_labels, "predicted"),
        "topics": read_topics,
        "region": _read_region,
        "costs": lambda record: "region" in record and _read_losses(record),
    }


class Run(NamedTuple):
    task: str | None
    columns: Columns
    """Of the labelled records; for topics, of all."""
    unlabelled: int


def read_run(source: Source, task: str | None = None, more: dict[str, Reader] | None = None) -> Run:
    """The task is by the first labelled record that has an answer, unless it is given."""
    readers = _readers(task) | (more or {})
    columns: Columns = {name: [] for name in readers}
    merges: list[list[int]] = []

    def note_merge(line: Record) -> Mapping[str, Sequence[object]]:
        merges.append(read_merge(line) or [])
        return {}

    source = replace(source, chunks=with_merges_apart(source.chunks))
    for batch in source.map(readers, lambda documents: documents.answers, on_merge=note_merge):
        for name, values in batch.items():
            columns[name] += values
    is_labelled = [label is not None for label in columns["label"]]
    if not any(is_labelled):
        cause = "no record has a `label`" if is_labelled else "the input has no records"
        raise DataError(f"nothing to evaluate: {cause}")
    if merges:
        survivors = {str(number): fields.to_label(b"%d" % survivor) for number, survivor in united(merges).items()}
        columns["event"] = [survivors.get(event, event) for event in columns["event"]]
    task = task or next(filter(None, compress(columns["task"], is_labelled)), None)
    return Run(task, columns if task == "topics" else _only(columns, is_labelled), is_labelled.count(False))


def _only(columns: Columns, is_kept: list[bool]) -> Columns:
    return {name: list(compress(values, is_kept)) for name, values in columns.items()}


def without(columns: Columns, flag: str) -> Columns:
    """Less the records for which this column is true."""
    return _only(columns, [not is_flagged for is_flagged in columns[flag]])


def paired(ours: Columns, source: Source) -> list[Labels]:
    """The other run's prediction for each of our records: by id if all have their own, else by position."""
    path, theirs = source.paths[0], read_run(source, "classes").columns
    if not any(theirs["task"]):
        raise DataError(f"{path}: no record has `predicted`")
    rows = list(range(len(theirs["id"])))
    if all(len(distinct(run["id"])) == len(run["id"]) for run in (ours, theirs)):
        by_id = dict(zip(theirs["id"], rows))
        rows = [by_id[name] for name in ours["id"] if name in by_id]
    if len(theirs["id"]) != len(ours["id"]) or [theirs["label"][row] for row in rows] != ours["label"]:
        raise DataError(f"{path}: a paired comparison needs the same records, with the same labels, in both runs")
    return [theirs["predicted"][row] for row in rows]


class Seeds(NamedTuple):
    topics: set[Label]
    includes: Callable[[Record], bool]
    """Whether a record of the feed is itself a seed."""


def read_seeds(source: Source) -> Seeds:
    """The file of `rtk track --seeds`."""

    def read_names(record: Record) -> frozenset[Label]:
        if not (names := _read_labels("label", record) or _read_id(record)):
            raise ValueError("a seed needs a `label` or an `id` to name its topic")
        return names if isinstance(names, frozenset) else frozenset([names])

    def identity(record: Record) -> object:
        """An id alone will not do, since both files may number their records from 1."""
        return _read_id(record), _read_labels("label", record)

    def wording(record: Record) -> object:
        return _read_id(record), fields.read_title(record), fields.read_optional_text(record)

    def includes(record: Record) -> bool:
        if fields.read_title(record) or fields.read_optional_text(record):
            return wording(record) in known
        return _read_id(record) is not None and identity(record) in known

    topics: set[Label] = set()
    known: set[object] = set()
    readers = {"names": read_names, "identity": identity, "wording": wording}
    for batch in source.batches(readers):
        topics.update(*batch.answers["names"])
        known.update(batch.answers["identity"], batch.answers["wording"])
    if not topics:
        raise DataError(f"{source.paths[0]}: no seeds")
    return Seeds(topics, includes)
