"""The seeds of `track`, and the network that judges by them."""

from pathlib import Path

from rtk import events
from rtk.core.documents import Documents, Label
from rtk.core.stage import Stage
from rtk.errors import DataError
from rtk.events.tracker import TopicScorer
from rtk.io import fields
from rtk.io.readers import readers_for
from rtk.io.records import Record
from rtk.runtime import stamps
from rtk.runtime.model import Model, load_model
from rtk.runtime.planner import TEXT_FIELDS, Plan, Planner
from rtk.runtime.source import Source
from rtk.runtime.steps import Step, flow
from rtk.text.segmenter import Segmenter
from rtk.weighting.tfidf import Weighter

MOST_TOPICS = 5000

_read_label, _read_id = fields.name_reader("label"), fields.name_reader("id")


def load_topic_scorer() -> TopicScorer:
    return load_model(Path(events.__file__).with_name("topics.scorer"), TopicScorer).stage


def _read_name(record: Record) -> Label:
    if name := _read_label(record) or _read_id(record):
        return name
    raise ValueError("a seed needs a `label` or an `id`, to name its topic")


def read_seeds(source: Source, feeds_marks: list[str]) -> Documents:
    """With `labels` for the names of their topics, and weights that owe nothing to any other record."""
    planner = Planner(source.first(*TEXT_FIELDS))
    steps = planner.lacking([Step.learning(Segmenter())])
    marks = [*planner.marks, *(step.mark for step in steps)]
    _require_the_same_segmenting(marks, feeds_marks, source.paths[0])
    readers = readers_for({"weights"})
    if planner.holds != {"weights"}:
        steps.append(Step(Weighter(), "apply"))
        readers = Plan(steps, None, ignored=frozenset({"upper"})).readers()
    readers |= {"labels": _read_name, "times": fields.read_time}
    seeds = Documents.join(list(flow(source, readers, steps, lambda documents: documents)))
    if not len(seeds):
        raise DataError(f"{source.paths[0]}: no seeds")
    if len(set(seeds.labels)) > MOST_TOPICS:
        raise DataError(f"{source.paths[0]}: {len(set(seeds.labels))} topics, and the limit is {MOST_TOPICS}")
    seeds.weights = seeds.weights.keep(seeds.weights.data != 0)
    for name, size in zip(seeds.labels, seeds.weights.sizes.tolist()):
        if not size:
            raise DataError(f"{source.paths[0]}: a seed of the topic {name!r} has no words, or only stop words")
    return seeds


def marks_of(model: Model[Stage]) -> list[str]:
    """Of all the stages that a story passes before the model's own."""
    return [*model.stamp, *(step.mark for step in model.earlier)]


def _require_the_same_segmenting(seeds: list[str], feed: list[str], path: Path) -> None:
    ours, theirs = ([mark for mark in marks if stamps.command_of(mark) == "segment"] for marks in (seeds, feed))
    if ours and theirs and ours != theirs:
        raise DataError(f"{path}: the feed was cut into words otherwise: put both through the same `rtk segment`")
