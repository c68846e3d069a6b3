"""Learning a classifier together with the stages before it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rtk.classifiers import calibration
from rtk.classifiers.base import Classifier
from rtk.core.documents import Documents
from rtk.core.stage import spans
from rtk.errors import DataError
from rtk.io.fields import STAMP
from rtk.io.lines import Chunk
from rtk.io.records import Reader, Record, amend, encode, plainly_named
from rtk.runtime import stamps
from rtk.runtime.model import Model
from rtk.runtime.planner import Plan
from rtk.runtime.source import Source
from rtk.runtime.steps import warm_up
from rtk.runtime.storage import Storage

_PREDICTED_AT_ONCE = 2048
_OPTIONAL_ANSWERS = {"runners_up", "explanation", "neighbours", "fold"}
_TRAINING_FIELDS = ["id", "label", "title", "text", "tokens", "title_length", "upper", "weights", "values", STAMP]


def answered(documents: Documents) -> list[Record]:
    """What an earlier prediction left is dropped. A user's own `region` or `explanation` is not."""
    for record in documents.records:
        if "predicted" in record and "confidence" in record:
            amend([record], {}, _OPTIONAL_ANSWERS | ({"region", "costs"} if "costs" in record else set()))
    return amend(documents.records, documents.answers)


def train(source: Source, storage: Storage, model: Model[Classifier]) -> Iterator[bytes]:
    """A state keeps its records and learns from all of them again, so it equals one run on everything."""
    if model.path and model.examples is None:
        raise DataError(f"{model.path}: --save keeps no records to learn on from: start a new model with --state")
    width = len(model.stage.vocabulary) or None
    model.earlier, model.own = [step.unlearnt() for step in model.earlier], model.own.unlearnt()
    plan = Plan(model.steps, model.input_marks(), model.path is not None)
    readers = plan.readers(width)
    examples = [model.examples or b""]
    earlier = Source(iter([Chunk(str(storage.path), 1, examples[0].splitlines())]))
    batches = list(_segmented(earlier, readers, plan))
    for documents in _segmented(storage.followed(source, model), readers, plan):
        yield source.encode(documents.records)
        if storage.state:
            examples.append(encode(map(plainly_named, documents.records), _TRAINING_FIELDS))
        batches.append(replace(documents, records=[None] * len(documents)))
    _fit(model, Documents.join(batches))
    model.examples = b"".join(examples) if storage.state else None
    if storage.path:
        model.write(storage.path)


def cross_validate(source: Source, model: Model[Classifier], plan: Plan, count: int) -> Iterator[bytes]:
    """Every record, with the answers of a model that learnt from the other folds."""
    documents = Documents.join(list(_segmented(source, replace(plan, leak_proof=True).readers(), plan)))
    if len(documents) < count:
        raise DataError(f"nothing to cross-validate: {len(documents)} records cannot fill {count} folds")
    classes = documents.classes()[1]
    folds = calibration.stratified_folds(classes, count, seed=1)
    for fold in source.track(range(count)):
        if classes.any() and not np.ptp(classes[folds != fold]):
            raise DataError(f"without fold {fold + 1} only one class is left: give two classes two records each")
        fresh = _unlearnt(model)
        fresh.stage.runners_up, fresh.stage.explain = model.stage.runners_up, model.stage.explain
        _fit(fresh, documents.take(np.flatnonzero(folds != fold)))
        rows = np.flatnonzero(folds == fold)
        for span in spans(0, len(rows), _PREDICTED_AT_ONCE):
            held = documents.take(rows[span])
            for step in fresh.steps:
                step.stage.apply(held)
            held.answers["fold"] = [fold + 1] * len(held)
            answered(held)
    yield from source.encode_all(documents.records)


def _segmented(source: Source, readers: dict[str, Reader], plan: Plan) -> Iterator[Documents]:
    """Each batch, segmented if the plan begins with that."""
    first = plan.steps[0]

    def work(documents: Documents) -> Documents:
        if first.mode == "apply":
            first.stage.apply(documents)
        return documents

    return source.map(readers, work, parallel=first.mode == "apply", meanwhile=warm_up(plan.steps))


def _unlearnt(model: Model[Classifier]) -> Model[Classifier]:
    """The stages that learn, afresh, for documents that are already segmented."""
    return Model(model.own.unlearnt(), [step.unlearnt() for step in model.earlier if step.mode == "fit"])


def _fit(model: Model[Classifier], documents: Documents) -> None:
    if not len(documents):
        raise DataError("nothing to learn from: the input has no records")
    documents.learnt_from = [stamps.OWN_LABEL in stamp for stamp in documents.stamps]
    for step in model.earlier:
        if step.mode == "fit":
            step.learn(documents)
            step.stage.apply(documents)
    model.own.learn(documents)
