"""Learning a classifier together with the stages before it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rtk.classifiers.base import Classifier
from rtk.core.documents import Documents
from rtk.core.stage import spans
from rtk.errors import DataError, counted
from rtk.io.lines import Chunk
from rtk.io.records import Record, amend
from rtk.runtime import stamps
from rtk.runtime.examples import Examples
from rtk.runtime.model import Model
from rtk.runtime.planner import Plan
from rtk.runtime.source import Source
from rtk.runtime.steps import segmented
from rtk.runtime.storage import Storage

_PREDICTED_AT_ONCE = 2048
_OPTIONAL_ANSWERS = {"runners_up", "explanation", "neighbours", "fold", "is_copy"}


def answered(documents: Documents) -> list[Record]:
    """What an earlier prediction left is dropped. A user's own `region` or `explanation` is not."""
    for record in documents.records:
        if "predicted" in record and "confidence" in record:
            amend([record], {}, _OPTIONAL_ANSWERS | ({"region", "costs"} if "costs" in record else set()))
    documents.answers.pop("lower", None)  # The fields of a stage that runs in-process are not written.
    return amend(documents.records, documents.answers)


def train(source: Source, storage: Storage, model: Model[Classifier], shard: bool) -> Iterator[bytes]:
    """A state keeps its records and learns from all of them again, so it equals one run on everything."""
    if model.path and model.examples is None:
        raise DataError(f"{model.path}: --save keeps no records to learn on from: start a new model with --state")
    width = len(model.stage.vocabulary) or None
    model.earlier, model.own = [step.unlearnt() for step in model.earlier], model.own.unlearnt()
    model.stage.shard = shard
    plan = Plan(model.steps, model.input_marks(), model.path is not None, lasting=True)
    readers = plan.readers(width, model.columns)
    examples, batches = Examples(), []
    earlier = Source(iter([Chunk(str(storage.path), 1, (model.examples or b"").splitlines())]))
    for documents in segmented(earlier, readers, plan.steps):
        examples.restore(documents)
        batches.append(documents)
    readers = examples.readers(readers) if storage.state else readers
    for documents in segmented(storage.followed(source, model), readers, plan.steps):
        yield source.encode(documents.records)
        if storage.state:
            examples.edit(documents)
        batches.append(replace(documents, records=[None] * len(documents)))
    documents = Documents.join(batches)
    if storage.state:
        examples.require_corrections()
        documents, model.examples = documents.take(examples.live()), examples.saved()
    _fit(model, documents)
    if storage.path:
        storage.write(model, source)
    if examples.replaced:
        source.notify(f"{counted(examples.replaced, 'known id')} replaced")


def cross_validate(source: Source, model: Model[Classifier], plan: Plan, count: int) -> Iterator[bytes]:
    """Every record, with the answers of a model that learnt from the other folds."""
    from rtk.runtime.folds import copy_readers, deal

    readers = copy_readers(model.stage.numeric) | replace(plan, leak_proof=True).readers(columns=model.columns)
    documents = Documents.join(list(segmented(source, readers, plan.steps)))
    folds, is_copy = deal(documents, count)
    if "wording" not in model.stage.reads():  # It was read only to find the copies.
        documents.titles = documents.texts = []
    for fold in source.track(range(count)):
        fresh = _unlearnt(model)
        fresh.stage.runners_up, fresh.stage.explain = model.stage.runners_up, model.stage.explain
        fresh.stage.columns = model.columns
        _fit(fresh, documents.take(np.flatnonzero((folds != fold) & ~is_copy)))
        rows = np.flatnonzero(folds == fold)
        for span in spans(0, len(rows), _PREDICTED_AT_ONCE):
            held = documents.take(rows[span])
            for step in fresh.steps:
                step.stage.apply(held)
            held.answers["fold"] = [fold + 1] * len(held)
            if is_copy.any():
                held.answers["is_copy"] = is_copy[rows[span]].tolist()
            answered(held)
    yield from source.encode_all(documents.records)


def _unlearnt(model: Model[Classifier]) -> Model[Classifier]:
    """The stages that learn, afresh, for documents that are already segmented."""
    return Model(model.own.unlearnt(), [step.unlearnt() for step in model.earlier if step.mode == "fit"])


def _fit(model: Model[Classifier], documents: Documents) -> None:
    if not len(documents):
        raise DataError("nothing to learn from: the input has no records")
    documents.learnt_from = [stamps.OWN_LABEL in stamp for stamp in documents.stamps]
    for step in model.earlier:
        if step.mode == "fit":
            step.run_on_all(documents)
    model.own.learn(documents)
