"""Scorers, and the whole files that `tune` and `detect --retrospective` read."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path

from rtk import events
from rtk.core.documents import Documents
from rtk.core.stage import Stage
from rtk.errors import BadLineError, DataError
from rtk.events.detector import Detector
from rtk.events.retrospect import detect_in_retrospect, fixed_order
from rtk.events.scorer import Scorer
from rtk.events.tuning import Stream
from rtk.io.fields import name_reader
from rtk.io.merges import read_merge
from rtk.io.records import Record
from rtk.runtime import recipes
from rtk.runtime.model import load_model
from rtk.runtime.planner import TEXT_FIELDS, Plan, Planner
from rtk.runtime.source import Source
from rtk.runtime.steps import Step, segmented


def load_scorer(path: str | Path | None = None) -> Scorer:
    """The built-in one, unless a file is named."""
    return load_model(Path(path) if path else Path(events.__file__).with_name("builtin.scorer"), Scorer).stage


def in_retrospect(source: Source, plan: Plan) -> Iterator[Documents]:
    """All records as one batch, with their answers. At a bad line, that is all those before it."""
    detector = plan.steps[-1].stage
    assert isinstance(detector, Detector)
    batches: list[Documents] = []
    failure = None
    try:
        batches.extend(segmented(source, {"merges": _refuse_merge} | plan.readers(), plan.steps))
    except BadLineError as error:
        failure = error
    if batches:
        documents = _weighted(Documents.join(batches), plan.steps)
        detect_in_retrospect(detector, documents)
        yield documents
    if failure:
        raise failure


def _refuse_merge(record: Record) -> None:
    if read_merge(record):
        raise ValueError("--retrospective numbers its events afresh: add the merge to its output instead")


def labelled_streams(source: Source) -> Iterator[Stream]:
    """A stream for each file, prepared in both the ways that `detect` would prepare it."""
    for name, part in source.by_file():
        planner = Planner(part.first(*TEXT_FIELDS))
        live = planner.plan(recipes.for_detector(Detector(), planner, None))
        whole = recipes.for_retrospect(Detector(), planner, None)
        readers = whole.readers() | live.readers() | {"labels": name_reader("label")}
        documents = Documents.join(list(segmented(part, readers, live.steps)))
        if not any(documents.labels):
            raise DataError(f"{name}: no record has a `label`, which names its event")
        documents = replace(documents, records=[None] * len(documents), titles=[], texts=[])
        in_view = _weighted(documents, whole.steps)
        yield Stream(_weighted(documents, live.steps), in_view.take(fixed_order(in_view)))


def _weighted(documents: Documents, steps: Sequence[Step[Stage]]) -> Documents:
    """A copy, after the steps between segmenting and detecting."""
    documents = copy(documents)
    for step in steps[:-1]:
        if step.stage.command != "segment":
            step.run_on_all(documents)
    return documents
