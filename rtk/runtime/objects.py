"""Taking additions, replacements and removals into the universe of `regions`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rtk.core.documents import Documents, Label
from rtk.core.stage import spans
from rtk.errors import BadLineError, DataError
from rtk.io import fields
from rtk.io.records import Reader, Record, encode, parse_record
from rtk.regions.memberships import Fields
from rtk.regions.registry import Registry
from rtk.runtime.model import Model
from rtk.runtime.planner import Plan
from rtk.runtime.source import Source
from rtk.runtime.storage import Storage

FEWEST_TO_FIX = 10
_OBJECTS_AT_ONCE = 20_000

_ABSENT = {"labels": None, "values": (), "weights": fields.NO_TERMS}
"""What a removal has in place of an object's fields."""
_read_op = fields.typed("op", str, '"add" or "remove"', "add")
_read_id = fields.name_reader("id", required=True)


def update(source: Source, storage: Storage, model: Model[Registry], changes: bool) -> Iterator[bytes]:
    """Apply the input to the model's universe, giving each object that it alters if `changes` are asked for."""
    registry = model.stage
    with storage.keeping(source, model, ready=lambda: registry.universe is not None) as source:
        for documents in _measured(source, _readers(model), registry, lasting=storage.state is not None):
            if changes:
                yield from written(source, registry.changes(documents))
            else:
                registry.learn(documents)


def _packed(documents: Documents) -> Documents:
    """Each record as one line, which takes far less room while it waits."""
    return replace(documents, records=encode(documents.records).splitlines())


def written(source: Source, objects: Iterable[tuple[bytes, Fields]]) -> Iterator[bytes]:
    def records() -> Iterator[Record]:
        for payload, added in objects:
            try:
                yield (parse_record(payload) or {}) | added
            except ValueError:
                raise DataError("damaged state file (a record is not JSON)") from None

    return source.encode_all(records())


def _readers(model: Model[Registry]) -> dict[str, Reader]:
    registry = model.stage
    live = set(registry.names)

    def removes(record: Record) -> bool:
        if (operation := _read_op(record).lower()) not in ("add", "remove"):
            raise ValueError(f'`op` must be "add" or "remove", not {operation[:40]!r}')
        return bool(operation == "remove")

    def unless_removing(read: Reader, nothing: object) -> Reader:
        return lambda record: nothing if "op" in record and removes(record) else read(record)

    def read_name(record: Record) -> Label:
        name = _read_id(record)
        assert name is not None
        if "op" not in record or not removes(record):
            live.add(name)
        elif name in live:
            live.remove(name)
        else:
            raise ValueError(f"cannot remove the unknown id {name.written.decode()[:80]}")
        return name

    width = len(registry.scaling.low) if registry.scaling else None
    readers = fields.readers_for(registry.reads() | {"label"}, width, model.columns)
    readers = {name: unless_removing(read, _ABSENT[name]) for name, read in readers.items()}
    check = Plan([model.own], None if registry.numeric else model.stamp, model.path is not None).readers()["stamps"]
    # The name comes last: only a record that has passed every other check may change the set of live ones.
    return {"stamps": check, "ids": _read_id, **readers, "name": read_name}


def _measured(source: Source, readers: dict[str, Reader], registry: Registry, lasting: bool) -> Iterator[Documents]:
    """The batches, once scale and radius are fixed. If the data must fix them, the first run is read whole."""
    batches = source.map(readers, _packed)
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
            if lasting:  # Part of a file must not fix the scale for good.
                raise DataError(str(error)) from None
            batches = _failing(error)
        if first := Documents.join(held):
            objects = sum(label is not None for label in first.labels)
            if by_data and lasting and objects < FEWEST_TO_FIX:
                raise DataError(
                    f"too few objects ({objects}) to fix the scale and radius of a state: "
                    f"give {FEWEST_TO_FIX} or more, or give --delta with --bounds or --scale none"
                )
            automatic = registry.delta is None
            registry.fix_geometry(first)
            if automatic:
                source.notify(f"chose the radius --delta {registry.delta}")
            yield from map(first.take, source.track(list(spans(0, len(first), _OBJECTS_AT_ONCE))))
    yield from batches


def _failing(error: BadLineError) -> Iterator[Documents]:
    yield from ()
    raise error
