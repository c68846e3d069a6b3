"""Learning a classifier together with the stages before it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from rtk.classifiers.base import Classifier
from rtk.core.documents import Documents, LabelSet, members_of
from rtk.core.stage import spans
from rtk.errors import DataError, counted
from rtk.io import fields
from rtk.io.records import Reader, Record, amend
from rtk.runtime import stamps
from rtk.runtime.examples import Examples, lines_source
from rtk.runtime.model import Model
from rtk.runtime.planner import Plan
from rtk.runtime.source import Source
from rtk.runtime.steps import flow, passed_on, segmented
from rtk.runtime.storage import Storage
from rtk.runtime.unlabelled import Sample

_PREDICTED_AT_ONCE = 2048
_OPTIONAL_ANSWERS = {"runners_up", "explanation", "neighbours", "fold", "is_copy"}


def _answered(documents: Documents) -> list[Record]:
    """What an earlier prediction left is dropped. A user's own `region` or `explanation` is not."""
    for record in documents.records:
        if "predicted" in record and "confidence" in record:
            decision = {"region", "costs"} if "costs" in record else set()
            amend([record], {}, stale=_OPTIONAL_ANSWERS | decision)
    documents.answers.pop("lower", None)  # The fields of a stage that runs in-process are not written.
    return amend(documents.records, documents.answers)


def predict(source: Source, model: Model[Classifier], plan: Plan) -> Iterator[bytes]:
    classifier = model.stage
    readers = replace(plan, lasting=True).readers()
    if classifier.embedding and classifier.uses_embeddings:
        readers["embeddings"] = fields.embedding_reader(classifier.embedding)
    return flow(source, readers, plan.steps, lambda batch: source.encode(_answered(batch)), passed_on)


def train(
    source: Source, storage: Storage, model: Model[Classifier], shard: bool, unlabelled: Path | None
) -> Iterator[bytes]:
    """A state keeps its records and learns from all of them again, so it equals one run on everything."""
    if model.path and model.examples is None:
        raise DataError(f"{model.path}: --save keeps no records to learn on from: start a new model with --state")
    known = Plan(model.steps, None).values_readers()  # A state's columns outlast what it has learnt.
    model.earlier, model.own = [step.unlearnt() for step in model.earlier], model.own.unlearnt()
    model.stage.shard = shard
    plan = Plan(model.steps, model.input_marks(), model.path is not None, lasting=True)
    plain = plan.readers() | known
    readers = _teaching(plain, model.stage, has_unlabelled=bool(unlabelled or model.unlabelled))
    examples = Examples()
    batches = [examples.restore(model, readers)] if model.examples else []
    readers = examples.readers(readers) if storage.state else readers
    for documents in segmented(storage.followed(_settling(source, model.stage), model), readers, plan.steps):
        yield source.encode(documents.records)
        if storage.state:
            examples.edit(documents)
        batches.append(replace(documents, records=[None] * len(documents)))
    documents, sample = Documents.join(batches), Sample(model.unlabelled)
    batches.clear()
    if storage.state:
        documents = examples.keep(model, documents)
    others = _unlabelled(sample, unlabelled, source, plan, plain, documents)
    model.unlabelled = sample.saved() if storage.state else b""
    _fit(model, documents, others)
    if storage.path:
        storage.write(model, source)
    if examples.replaced:
        source.notify(f"{counted(examples.replaced, 'known id')} replaced")
    if model.stage.embedding and not model.stage.uses_embeddings:
        source.notify("held-out records did not favour `embedding`, so the model does without it")
    if (unlabelled or model.unlabelled) and not model.stage.uses_unlabelled:
        source.notify("held-out records did not favour the unlabelled ones, so the model does without them")


def cross_validate(
    source: Source, model: Model[Classifier], plan: Plan, count: int, seed: int, unlabelled: Path | None
) -> Iterator[bytes]:
    """Every record, with the answers of a model that learnt from the other folds."""
    from rtk.runtime.folds import copy_readers, deal

    plain = copy_readers(model.stage.numeric) | replace(plan, leak_proof=True).readers()
    readers = _teaching(plain, model.stage, has_unlabelled=bool(unlabelled))
    documents = Documents.join(list(segmented(_settling(source, model.stage), readers, plan.steps)))
    folds, is_copy = deal(documents, count, seed)
    others = _unlabelled(Sample(), unlabelled, source, plan, plain, documents)
    if any(isinstance(label, LabelSet) for label in documents.labels):  # Then every fold must answer with lists.
        documents.labels = [LabelSet.holding(members_of(label), b"[]") for label in documents.labels]
    if "wording" not in model.stage.reads():  # It was read only to find the copies.
        documents.titles = documents.texts = others.titles = others.texts = []
    for fold in source.track(range(count)):
        fresh = _unlearnt(model)
        fresh.stage.runners_up, fresh.stage.explain = model.stage.runners_up, model.stage.explain
        _fit(fresh, documents.take(np.flatnonzero((folds != fold) & ~is_copy)), replace(others))
        rows = np.flatnonzero(folds == fold)
        for span in spans(0, len(rows), _PREDICTED_AT_ONCE):
            held = documents.take(rows[span])
            for step in fresh.steps:
                step.stage.apply(held)
            held.answers["fold"] = [fold + 1] * len(held)
            if is_copy.any():
                held.answers["is_copy"] = is_copy[rows[span]].tolist()
            _answered(held)
    yield from source.encode_all(documents.records)


def _teaching(plain: dict[str, Reader], classifier: Classifier, has_unlabelled: bool) -> dict[str, Reader]:
    """The readers for labelled records."""
    why_no_lists = ""
    if not classifier.takes_lists:
        why_no_lists = f"--method {classifier.method} has the classes compete for a record: use --method linear"
    elif has_unlabelled:
        why_no_lists = "--unlabelled deals each of its records to one class: leave it out"
    readers = plain | {"labels": fields.labels_reader(why_no_lists)}
    if classifier.embedding:
        readers["embeddings"] = fields.embedding_reader(classifier.embedding)
    elif "embedding" in classifier.settings and not classifier.numeric:
        readers["labels"] = fields.without_embedding(readers["labels"])
    return readers


def _settling(source: Source, classifier: Classifier) -> Source:
    """The first record settles the kind of embedding, which workers could not tell each other."""
    return replace(source, jobs=1) if classifier.embedding and not classifier.embedding.length else source


def _unlabelled(
    sample: Sample, path: Path | None, source: Source, plan: Plan, readers: dict[str, Reader], labelled: Documents
) -> Documents:
    """The sample, with the file's records added to it, segmented and without the copies of labelled records."""
    readers = {column: read for column, read in readers.items() if column != "labels"}
    if path:
        sample.read(path, source, readers)
    if not sample.saved() or not len(labelled):
        return Documents()
    from rtk.runtime.folds import without_copies

    lines = lines_source("unlabelled records", sample.saved(), source.jobs)
    others = Documents.join(list(segmented(lines, readers, plan.steps)))
    return without_copies(others, labelled)


def _unlearnt(model: Model[Classifier]) -> Model[Classifier]:
    """The stages that learn, afresh, for documents that are already segmented."""
    return Model(model.own.unlearnt(), [step.unlearnt() for step in model.earlier if step.mode == "fit"])


def _fit(model: Model[Classifier], documents: Documents, unlabelled: Documents) -> None:
    if not len(documents):
        raise DataError("nothing to learn from: the input has no records")
    documents.learnt_from = [stamps.OWN_LABEL in stamp for stamp in documents.stamps]
    for step in model.earlier:
        if step.mode == "fit":
            step.run_on_all(documents)
            if len(unlabelled):
                step.stage.apply(unlabelled)
    model.stage.unlabelled = unlabelled
    model.own.learn(documents)
