"""Taking additions, replacements and removals into the universe of `regions`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from rtk.core.documents import Documents
from rtk.core.stage import spans
from rtk.errors import BadLineError, DataError
from rtk.io import fields
from rtk.io.readers import readers_for
from rtk.io.records import Reader, Record, encode, parse_record
from rtk.regions.memberships import Fields
from rtk.regions.registry import Registry
from rtk.runtime.edits import editing, read_required_id
from rtk.runtime.model import Model
from rtk.runtime.planner import Plan
from rtk.runtime.source import Source
from rtk.runtime.storage import Storage

FEWEST_TO_FIX = 10
_OBJECTS_AT_ONCE = 20_000


def update(source: Source, storage: Storage, model: Model[Registry], changes: bool) -> Iterator[bytes]:
    """Apply the input to the model's universe, giving each object that it alters if `changes` are asked for."""
    registry, lasting = model.stage, storage.state is not None
    with storage.keeping(source, model, ready=lambda: registry.universe is not None) as source:
        for documents in _measured(source, model, lasting):
            if changes:
                yield from written(source, registry.changes(documents))
            else:
                registry.learn(documents)


def _prepared(model: Model[Registry], documents: Documents) -> Documents:
    """Each record is packed as one line, which takes far less room while it waits."""
    for step in model.earlier:
        step.stage.stream(documents)
    return replace(documents, records=encode(documents.records).splitlines())


def written(source: Source, objects: Iterable[tuple[bytes, Fields]]) -> Iterator[bytes]:
    def records() -> Iterator[Record]:
        for payload, added in objects:
            try:
                yield (parse_record(payload) or {}) | added
            except ValueError:
                raise DataError("damaged state file (a record is not JSON)") from None

    return source.encode_all(records())


def _readers(model: Model[Registry], lasting: bool) -> dict[str, Reader]:
    registry = model.stage
    marks = model.input_marks() if registry.by == "weights" else None
    # A state of format 1 may have been fed by `weight --state`, which is sound, and bears the same mark.
    plan = Plan(model.steps, marks, model.path is not None, lasting=lasting and not model.path)
    readers = plan.readers()
    if registry.by == "embedding":
        readers["embeddings"] = partial(_read_direction, fields.embedding_reader(registry.embedding))
    readers = {"ids": read_required_id} | readers_for({"label"}) | readers
    return editing(readers, read_required_id, registry.names)


def _read_direction(read: Callable[[Record], Any], record: Record) -> object:
    if not any(embedding := read(record)):
        raise ValueError("`embedding` is all zeros, so it has no direction to measure by")
    return embedding


def _measured(source: Source, model: Model[Registry], lasting: bool) -> Iterator[Documents]:
    """The batches, once scale and radius are fixed. If the data must fix them, the first run is read whole."""
    registry = model.stage
    batches = source.map(_readers(model, lasting), partial(_prepared, model))
    if registry.universe is None:
        held: list[Documents] = []
        try:
            for documents in batches:
                held.append(documents)
                if not registry.geometry_needs_data:
                    break
        except BadLineError as error:
            if lasting:  # Part of a file must not fix the scale for good.
                raise DataError(str(error)) from None
            yield from _fixing_geometry(source, registry, Documents.join(held), lasting)
            raise
        yield from _fixing_geometry(source, registry, Documents.join(held), lasting)
    yield from batches


def _fixing_geometry(source: Source, registry: Registry, first: Documents, lasting: bool) -> Iterator[Documents]:
    """The first documents in parts, once they have fixed the scale and the radius."""
    if not len(first):
        return
    objects = sum(label is not None for label in first.labels)
    if registry.geometry_needs_data and lasting and objects < FEWEST_TO_FIX:
        raise DataError(
            f"too few objects ({objects}) to fix the scale and radius of a state: "
            f"give {FEWEST_TO_FIX} or more, or give --delta with --bounds or --scale none"
        )
    chooses_radius = registry.delta is None
    registry.fix_geometry(first)
    if chooses_radius:
        source.notify(f"chose the radius --delta {registry.delta}")
    yield from map(first.take, source.track(list(spans(0, len(first), _OBJECTS_AT_ONCE))))
