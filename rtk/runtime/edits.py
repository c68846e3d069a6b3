"""Input that edits a collection by id: a record adds or replaces, and {"op":"remove","id":…} removes."""

from collections.abc import Iterable

from rtk.core.documents import Label
from rtk.io import fields
from rtk.io.records import Reader, Record
from rtk.io.term_fields import NO_TERMS

_ABSENT = {
    "labels": None,
    "titles": "",
    "texts": "",
    "tokens": "",
    "title_length": 0,
    "upper": NO_TERMS,
    "weights": NO_TERMS,
    "values": (),
    "columns": (),
    "embeddings": (),
    "stamps": "",
    "ids": None,
}
"""What a removal has in place of a record's fields."""
_read_op = fields.typed("op", str, '"add" or "remove"', "add")
read_required_id = fields.name_reader("id", required=True)


def editing(readers: dict[str, Reader], read_id: Reader, known: Iterable[str]) -> dict[str, Reader]:
    """The readers, made to take removals, which have no label. Each record's id is read as `name`."""
    live: set[object] = set(known)

    def unless_removing(read: Reader, nothing: object) -> Reader:
        return lambda record: nothing if _removes(record) else read(record)

    def read_name(record: Record) -> object:
        if not _removes(record):
            added = read_id(record)
            live.add(added)
            return added
        name = read_required_id(record)
        assert isinstance(name, Label)
        if name not in live:
            raise ValueError(f"cannot remove the unknown id {name.written.decode()[:80]}")
        live.remove(name)
        return name

    # The name comes last: only a record that has passed every other check may change the set of live ones.
    return {column: unless_removing(read, _ABSENT[column]) for column, read in readers.items()} | {"name": read_name}


def _removes(record: Record) -> bool:
    if "op" not in record:
        return False
    if (operation := _read_op(record).lower()) not in ("add", "remove"):
        raise ValueError(f'`op` must be "add" or "remove", not {operation[:40]!r}')
    return bool(operation == "remove")
