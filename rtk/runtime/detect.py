"""The detect command."""

from collections.abc import Iterator
from pathlib import Path

from rtk.core.documents import Documents
from rtk.errors import DataError, UsageError
from rtk.events.detector import Detector
from rtk.io.records import Record, amend
from rtk.runtime import chain, stamps
from rtk.runtime.model import Model, agree, given, stage_class
from rtk.runtime.source import Source
from rtk.runtime.steps import Step, flow
from rtk.runtime.storage import PathLike, Storage
from rtk.text.segmenter import Segmenter


def detect(
    source: Source,
    *,
    threshold: float | None = None,
    horizon: str | int | None = None,
    paper: bool = False,
    background: PathLike | None = None,
    save: PathLike | None = None,
    load: PathLike | None = None,
    state: PathLike | None = None,
    resume: bool = False,
) -> Iterator[bytes]:
    """Add `event`, `new` and `similarity`, running any earlier stage that the records lack."""
    storage = Storage.of(source, save, load, state, resume)
    storage.protect(background)
    options = given(paper=paper, horizon=None if horizon is None else str(horizon))
    detector = Detector(**options)
    classes = Model.read(Path(background), "tolerance") if background else None
    with storage.opened("detect") as saved:
        if saved:
            agree(saved.stage, options, storage.path)
            if classes and classes.steps[0].mark not in [step.mark for step in saved.steps]:
                raise UsageError(f"--background conflicts with the model {storage.path}, which holds its own classes")
        first = source.first(*chain.TEXT_FIELDS)
        model = saved or Model(chain.marks_of(first), _steps(detector, first, classes))
        steps, marks = chain.remaining(model, first, storage.path)
        if storage.state and any(step.mode != "apply" and step not in steps for step in model.steps):
            raise DataError(f"{storage.state}: the state runs the earlier stages itself: give it input as before")
        if threshold is not None:
            model.decide("threshold", threshold, lasting=not saved)

        def written(documents: Documents) -> bytes:
            answers = {name: documents.answers[name] for name in ("event", "new", "similarity")}
            return source.encode(amend(documents.records, answers))

        with storage.keeping(model):
            yield from flow(source, chain.chain_readers(steps, marks, bool(saved)), steps, written)


def _steps(detector: Detector, first: Record, background: Model | None) -> list[Step]:
    done, marks, paper = chain.done_by_fields(first), chain.marks_of(first), detector.paper
    steps = []
    if "segment" not in done:
        steps.append(Step.learning(Segmenter(pos=["n"] if paper else [])))
    if paper and "tolerance" not in done and (steps or list(map(stamps.command_of, marks)) == ["segment"]):
        steps.append(Step.learning(stage_class("dictionary")()))
    if background:
        if "tolerance" in done:
            raise UsageError("--background needs text or tokens; in a pipeline, use `rtk tolerance --load`")
        found = marks + [step.mark for step in steps]
        if found and background.stamp and (cause := stamps.difference(found, background.stamp)):
            raise DataError(f"the input is prepared otherwise than the background's training data: {cause}")
        steps += background.steps
    elif "tolerance" not in done:
        steps.append(Step.learning(stage_class("published-tolerance" if paper else "tolerance")()))
    if "weight" not in done:
        steps.append(Step.learning(stage_class("weight")(paper=paper)))
    return [*steps, Step.learning(detector)]
