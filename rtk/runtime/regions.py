"""The regions command."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from rtk.core.decision import Rule
from rtk.core.distance import ScaleName
from rtk.core.documents import Documents, Label
from rtk.core.stage import spans
from rtk.errors import BadLineError, DataError, UsageError
from rtk.io import fields
from rtk.io.records import Reader, Record, encode, parse_record
from rtk.regions.registry import Registry
from rtk.runtime import chain, stamps
from rtk.runtime.model import Model, agree, given
from rtk.runtime.source import Source
from rtk.runtime.steps import Step
from rtk.runtime.storage import PathLike, Storage

FEWEST_TO_FIX = 10
_OBJECTS_AT_ONCE = 20_000

_ABSENT = {"labels": None, "values": (), "weights": fields.NO_TERMS}
"""What a removal has in place of an object's fields."""
_read_op = fields.typed("op", str, '"add" or "remove"', "add")
_read_id = fields.name_reader("id", required=True)


def regions(
    source: Source,
    *,
    delta: float | None = None,
    scale: ScaleName | None = None,
    bounds: str | None = None,
    alpha: float | None = None,
    beta: float | None = None,
    costs: str | None = None,
    changes: bool = False,
    summary: bool = False,
    state: PathLike | None = None,
    resume: bool = False,
) -> Iterator[bytes]:
    """Apply additions, replacements and removals; give every live object, the changes, or a summary."""
    if changes and summary:
        raise UsageError("give --changes or --summary, not both")
    if bounds and scale == "none":
        raise UsageError("--bounds does not go with --scale none")
    storage = Storage.of(source, None, None, state, resume)
    options = given(delta=delta, scale=scale, bounds=bounds)
    with storage.opened("regions") as model:
        resumed = model is not None
        if model:
            agree(model.stage, options, storage.path)
        else:
            first = source.first("values", *chain.TEXT_FIELDS)
            numeric = "weights" not in first and ("values" in first or not first)
            model = Model(chain.marks_of(first), [Step(Registry(numeric=numeric, **options), "stream")])
        registry: Registry = model.stage
        if rule := Rule.of(alpha, beta, costs, registry.rule):
            model.decide("rule", rule, lasting=not resumed)
        batches = source.map(_readers(registry, model.stamp), _packed)
        try:
            with storage.keeping(model, ready=lambda: registry.universe is not None):
                for documents in _measured(batches, registry, storage):
                    if changes:
                        yield from _written(source, registry.changes(documents))
                    else:
                        registry.learn(documents)
        except BadLineError:
            if not changes and not summary:
                yield from _written(source, registry.objects())
            raise
        if registry.replaced:
            source.notify(f"{registry.replaced} known id{'s' * (registry.replaced > 1)} replaced")
        if not changes:
            yield from (source.encode_all(registry.summary()) if summary else _written(source, registry.objects()))


def _packed(documents: Documents) -> Documents:
    """Each record as one line, which takes far less room while it waits."""
    return replace(documents, records=encode(documents.records).splitlines())


def _written(source: Source, objects: Iterable[tuple[bytes, dict[str, Any]]]) -> Iterator[bytes]:
    def records() -> Iterator[Record]:
        for payload, added in objects:
            try:
                yield (parse_record(payload) or {}) | added
            except ValueError:
                raise DataError("damaged state file (a record is not JSON)") from None

    return source.encode_all(records())


def _readers(registry: Registry, stamp: list[str]) -> dict[str, Reader]:
    live = set(registry.names)

    def removes(record: Record) -> bool:
        if "op" not in record:
            return False
        if (operation := _read_op(record).lower()) not in ("add", "remove"):
            raise ValueError(f'`op` must be "add" or "remove", not {operation[:40]!r}')
        return bool(operation == "remove")

    def unless_removing(read: Reader, nothing: Any) -> Reader:
        return lambda record: nothing if "op" in record and removes(record) else read(record)

    def read_name(record: Record) -> Label:
        name: Label = _read_id(record)
        if not removes(record):
            live.add(name)
        elif name in live:
            live.remove(name)
        else:
            raise ValueError(f"cannot remove the unknown id {name.written.decode()[:80]}")
        return name

    readers = fields.readers_for(registry.reads() | {"label"}, len(registry.scaling.low) if registry.scaling else None)
    readers = {name: unless_removing(read, _ABSENT[name]) for name, read in readers.items()}
    check = stamps.stamp_reader(None, None if registry.numeric else stamp, "the first objects")
    # The name comes last: only a record that has passed every other check may change the set of live ones.
    return {"stamps": check, "ids": _read_id, **readers, "name": read_name}


def _measured(batches: Iterator[Documents], registry: Registry, storage: Storage) -> Iterator[Documents]:
    """The batches, once scale and radius are fixed. If the data must fix them, the first run is read whole."""
    if registry.universe is None:
        scaled_by_data = registry.numeric and registry.scale == "minmax" and not registry.bounds
        by_data = scaled_by_data or registry.delta is None
        held = []
        try:
            for documents in batches:
                held.append(documents)
                if not by_data:
                    break
        except BadLineError as error:
            if storage.state:  # Part of a file must not fix the scale for good.
                raise DataError(str(error)) from None
            batches = _failing(error)
        if first := Documents.join(held):
            objects = sum(label is not None for label in first.labels)
            if by_data and storage.state and objects < FEWEST_TO_FIX:
                raise DataError(
                    f"too few objects ({objects}) to fix the scale and radius of a state: "
                    f"give {FEWEST_TO_FIX} or more, or give --delta with --bounds or --scale none"
                )
            automatic = registry.delta is None
            registry.fix_geometry(first)
            if automatic:
                storage.source.notify(f"chose the radius --delta {registry.delta}")
            yield from map(first.take, storage.source.track(list(spans(0, len(first), _OBJECTS_AT_ONCE))))
    yield from batches


def _failing(error: BadLineError) -> Iterator[Documents]:
    yield from ()
    raise error
