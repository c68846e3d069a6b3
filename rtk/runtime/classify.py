"""The classify command: learning, applying and cross-validating."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

from rtk.classifiers.base import Method
from rtk.core.decision import Rule
from rtk.core.distance import ScaleName
from rtk.core.documents import Documents
from rtk.errors import DataError, UsageError
from rtk.io.fields import STAMP
from rtk.io.lines import Chunk
from rtk.io.records import Reader, Record, amend, encode, plainly_named
from rtk.runtime import chain, stamps, training
from rtk.runtime.model import Model, agree, given, stage_class
from rtk.runtime.source import Source
from rtk.runtime.steps import Step, flow, warm_up
from rtk.runtime.storage import PathLike, Storage
from rtk.text.segmenter import Segmenter

_ANSWERS = {"runners_up", "explanation", "neighbours", "fold"}
_TRAINING_FIELDS = ["id", "label", "title", "text", "tokens", "title_length", "upper", "weights", "values", STAMP]


def classify(
    source: Source,
    *,
    method: Method | None = None,
    paper: bool = False,
    select: Literal["chi2-star", "chi2", "nmifs", "ig", "df"] | None = None,
    features: int | None = None,
    neighbours: int | None = None,
    delta: float | None = None,
    scale: ScaleName | None = None,
    folds: int | None = None,
    runners_up: int = 0,
    explain: bool = False,
    alpha: float | None = None,
    beta: float | None = None,
    costs: str | None = None,
    save: PathLike | None = None,
    load: PathLike | None = None,
    state: PathLike | None = None,
    resume: bool = False,
) -> Iterator[bytes]:
    """Learn with `save` or `state`; add `predicted` and `confidence` with `load` or `folds`."""
    storage = Storage.of(source, save, load, state, resume)
    if bool(storage.path) == bool(folds):
        raise UsageError("give one of --save or --state to learn, --load to predict, or --folds to cross-validate")
    options = given(method=method, paper=paper, neighbours=neighbours, delta=delta, scale=scale)
    selection = given(method=select, top=features)
    with storage.opened("classify") as saved:
        if saved:
            agree(saved.stage, options, storage.path)
            if any(getattr(saved.find("select-features"), name, None) != value for name, value in selection.items()):
                raise UsageError(f"--select or --features conflicts with the model {storage.path}")
        first = source.first("values", *chain.TEXT_FIELDS)
        model = saved or _new_model(first, options, selection)
        classifier = model.stage
        if rule := Rule.of(alpha, beta, costs, classifier.rule):
            model.decide("rule", rule, lasting=not saved)
        classifier.runners_up, classifier.explain = runners_up, explain
        steps, marks = (model.steps, []) if classifier.numeric else chain.remaining(model, first, storage.path)
        if storage.load:
            readers = chain.chain_readers(steps, marks, True, len(classifier.vocabulary))
            yield from flow(source, readers, steps, lambda documents: source.encode(_answered(documents)))
        elif folds:
            readers = chain.chain_readers(steps, marks, False, leak_proof=True)
            documents = Documents.join(list(_prepared(source, readers, steps)))
            for held in training.out_of_fold(steps, documents, folds, source.track):
                _answered(held)
            yield from source.encode_all(documents.records)
        else:
            yield from _train(storage, model, bool(saved))


def _new_model(first: Record, options: dict[str, Any], selection: dict[str, Any]) -> Model:
    numeric = "values" in first and "weights" not in first
    options = {"method": "soft-set" if "paper" in options else "knn" if numeric else "linear"} | options
    kind = stage_class(options["method"])
    for name in options:
        if name not in kind.settings:
            raise UsageError(f"--{name} does not go with --method {options['method']}")
    if selection and (numeric or ("weights" in first and "tokens" not in first)):
        raise UsageError("--select and --features need text or tokens")
    if numeric:
        return Model([], [Step(kind(numeric=True, **options), "fit")])
    done, marks = chain.done_by_fields(first), chain.marks_of(first)
    stages = [] if "segment" in done else [Segmenter()]
    if selection:
        stages.append(stage_class("selection")(**selection))
    # An IDF that was learnt on the fly would be another one at prediction, so the model gets its own.
    weighter = stage_class("weight")
    if selection or "weight" not in done or ("tokens" in first and Step.learning(weighter()).mark in marks):
        stages.append(weighter(paper="paper" in options))
    commands = [*map(stamps.command_of, marks), *(stage.command for stage in stages)]
    if options["method"] == "linear" and commands and "select-features" not in commands:
        options["characters"] = "text" if "segment" in commands and first.keys() & {"title", "text"} else "terms"
    return Model(marks, [Step.learning(stage, whole=True) for stage in [*stages, kind(**options)]])


def _answered(documents: Documents) -> list[Record]:
    """What an earlier prediction left is dropped. A user's own `region` or `explanation` is not."""
    for record in documents.records:
        if "predicted" in record and "confidence" in record:
            amend([record], {}, _ANSWERS | ({"region", "costs"} if "costs" in record else set()))
    return amend(documents.records, documents.answers)


def _prepared(source: Source, readers: dict[str, Reader], steps: list[Step]) -> Iterator[Documents]:
    """Each batch, segmented if the chain begins with that."""

    def work(documents: Documents) -> Documents:
        if steps[0].mode == "apply":
            steps[0].stage.apply(documents)
        return documents

    return source.map(readers, work, parallel=steps[0].mode == "apply", meanwhile=warm_up(steps))


def _train(storage: Storage, model: Model, resumed: bool) -> Iterator[bytes]:
    """A state keeps its records and learns from all of them again, so it equals one run on everything."""
    source = storage.source
    if resumed and model.examples is None:
        raise DataError(f"{storage.path}: --save keeps no records to learn on from: start a new model with --state")
    width = len(model.stage.vocabulary) or None
    model.steps = list(map(training.unlearnt, model.steps))
    readers = chain.chain_readers(model.steps, chain.input_marks(model), resumed, width)
    examples = [model.examples or b""]
    earlier = Source(iter([Chunk(str(storage.path), 1, examples[0].splitlines())]))
    batches = list(_prepared(earlier, readers, model.steps))
    storage.follow(model)
    for documents in _prepared(source, readers, model.steps):
        yield source.encode(documents.records)
        if storage.state:
            examples.append(encode(map(plainly_named, documents.records), _TRAINING_FIELDS))
        batches.append(replace(documents, records=[None] * len(documents)))
    training.fit(model.steps, Documents.join(batches))
    model.examples = b"".join(examples) if storage.state else None
    if storage.path:
        model.write(storage.path)
