"""Running one preparing stage as a command of its own."""

from collections.abc import Iterator
from dataclasses import replace

from rtk.core.documents import Documents
from rtk.core.stage import Stage
from rtk.errors import UsageError
from rtk.io.batches import write_prepared
from rtk.io.fields import STAMP
from rtk.io.records import Record, amend
from rtk.runtime import stamps
from rtk.runtime.model import Model
from rtk.runtime.planner import Plan
from rtk.runtime.source import Source
from rtk.runtime.steps import flow, passed_on
from rtk.runtime.storage import Storage


def prepare(source: Source, storage: Storage, model: Model[Stage], listing: bool = False) -> Iterator[bytes]:
    """The records with the stage's field and mark; or with `listing`, what the stage has learnt from them."""
    step, stage = model.own, model.stage
    if step.mode == "fit" and step.window:
        raise UsageError("--window does not go with --save or --list, which learn from the whole input")
    if listing and storage.state:
        raise UsageError("to list what a state has learnt, give it to --load")
    reads_input = not listing or step.mode != "apply"
    on_table = stage.makes == "values"  # Its `columns` say how a row was prepared, so it needs no mark.
    if reads_input and storage.path and not model.path and not on_table:
        model.stamp = stamps.surviving(stamps.stamp_of(source.first("tokens")).split(), type(stage))
    marks = model.stamp if storage.path and not on_table else None
    ignored = frozenset({"id"} if listing and not storage.path else ())  # Ids only tell a model's own records later.
    readers = Plan([step], marks, model.path is not None, ignored=ignored).readers()

    def written(documents: Documents) -> bytes:
        if on_table:
            return source.encode(_reduced(documents))
        records = write_prepared(documents, stage)
        own_labels = documents.learnt_from or [False] * len(documents)
        marks = [stamps.restamp(stamp, step.mark, own) for stamp, own in zip(documents.stamps, own_labels)]
        return source.encode(amend(records, {STAMP: marks}))

    with storage.keeping(source, model) as source:
        if not listing:
            yield from flow(source, readers, [step], written, passed_on)
            return
        if reads_input:
            step.learn(
                Documents.join([replace(batch, records=[None] * len(batch)) for batch in source.batches(readers)])
            )
        yield from source.encode_all(stage.listing())


def _reduced(documents: Documents) -> list[Record]:
    """The stamp only notes a record whose own label had a say in the choice of columns."""
    records = amend(documents.records, {"values": documents.values, "columns": documents.columns})
    for record, stamp, own in zip(records, documents.stamps, documents.learnt_from):
        if own and stamps.OWN_LABEL not in stamp.split():
            record[STAMP] = f"{stamp} {stamps.OWN_LABEL}".lstrip()
    return records
