"""Reading what evaluate scores: the answers and labels of a run."""

from itertools import compress
from pathlib import Path

from rtk.core.decision import Losses
from rtk.core.documents import Label
from rtk.errors import DataError
from rtk.io import fields
from rtk.io.lines import read_chunks
from rtk.io.records import Reader, Record
from rtk.runtime import stamps
from rtk.runtime.scorecards import Columns, distinct
from rtk.runtime.source import Source

_TASKS = {"event": "events", "predicted": "classes"}
_read_losses = fields.typed("costs", Losses, "the six losses that `rtk classify` wrote", None)


def _last_answer(record: Record) -> str | None:
    return next((_TASKS[name] for name in reversed(record) if name in _TASKS), None)


_READERS: dict[str, Reader] = {
    "task": _last_answer,
    "own_label": lambda record: stamps.OWN_LABEL in stamps.stamp_of(record),
    "is_copy": lambda record: "fold" in record and bytes(record.get("is_copy", b"")) == b"true",
    "id": fields.name_reader("id", any_type=True),
    "label": fields.name_reader("label"),
    "event": fields.name_reader("event", any_type=True),
    "new": fields.typed("new", bool, "true or false", None),
    "similarity": fields.typed("similarity", float, "a number", None),
    "predicted": fields.name_reader("predicted"),
    "region": lambda record: fields.to_label(bytes(record.get("region", b"null"))),
    "costs": lambda record: "region" in record and _read_losses(record),
}


def read_labelled(source: Source) -> tuple[Columns, int]:
    """The columns of the labelled records, and the count of the others."""
    columns: Columns = {name: [] for name in _READERS}
    total = 0
    for batch in source.batches(_READERS):
        total += len(batch)
        for name, values in batch.answers.items():
            columns[name] += [value for value, label in zip(values, batch.answers["label"]) if label is not None]
    if not columns["label"]:
        raise DataError(f"nothing to evaluate: {'no record has a `label`' if total else 'the input has no records'}")
    return columns, total - len(columns["label"])


def without_copies(columns: Columns) -> Columns:
    """Less the records that `classify --folds` found to repeat another. They would count twice."""
    kept = [not is_copy for is_copy in columns["is_copy"]]
    return {name: list(compress(values, kept)) for name, values in columns.items()}


def paired(ours: Columns, path: Path) -> list[Label | None]:
    """The other run's prediction for each of our records: by id if all have their own, else by position."""
    theirs, _ = read_labelled(Source(read_chunks([str(path)])))
    if not any(theirs["task"]):
        raise DataError(f"{path}: no record has `predicted`")
    rows = list(range(len(theirs["id"])))
    if all(len(distinct(run["id"])) == len(run["id"]) for run in (ours, theirs)):
        by_id = dict(zip(theirs["id"], rows))
        rows = [by_id[name] for name in ours["id"] if name in by_id]
    if len(theirs["id"]) != len(ours["id"]) or [theirs["label"][row] for row in rows] != ours["label"]:
        raise DataError(f"{path}: a paired comparison needs the same records, with the same labels, in both runs")
    return [theirs["predicted"][row] for row in rows]
