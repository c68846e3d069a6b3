"""Readers for the fields that commands use, each with its checks and its advice."""

import math
from array import array
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import msgspec

from rtk.core.documents import EmbeddingKind, Label, LabelSet
from rtk.io.names import usual_name
from rtk.io.records import Reader, Record
from rtk.io.times import PartialTimeError, epoch_seconds, parse_time

STAMP = "prepared"
LARGEST_NUMBER = 1e60
LARGEST_IN_EMBEDDING = 1e15

_any = msgspec.json.decode
_MAKERS = {
    "embedding": "rtk embed",
    "event": "rtk detect",
    "tokens": "rtk segment",
    "weights": "rtk segment | rtk weight",
    "values": "rtk import --values",
}


def missing(name: str, record: Record) -> ValueError:
    names = [other for other in record if other.isprintable()][:20]
    advice = f"; `{_MAKERS[name]}` adds it" if name in _MAKERS else ""
    if name in ("text", "label", "id"):
        advice = f"; name it with `rtk import --{name} {usual_name(name, names) or 'FIELD'}`"
    return ValueError(f"no `{name}` field (found: {', '.join(names) or 'none'}){advice}")


def typed(name: str, kind: Any, described: str, default: object = ...) -> Callable[[Record], Any]:
    """Reads a field of the given type. With a default, the field may be absent or null."""
    decode = msgspec.json.Decoder(kind if default is ... else kind | None).decode

    def read(record: Record) -> Any:
        if name not in record:
            if default is ...:
                raise missing(name, record)
            return default
        try:
            value = decode(record[name])
        except msgspec.ValidationError as error:
            raise ValueError(f"`{name}` must be {described}: {error}") from None
        return default if value is None else value

    return read


@lru_cache(1 << 12)
def to_label(written: bytes) -> Label | None:
    """Null and blank text are no label. A number is named by its digits, so 1, 1.0 and "1" are one label."""
    if written[:1] == b'"':
        name = _any(written).strip()
    else:
        name = "" if written == b"null" else written.decode().removesuffix(".0")
    return Label.of(name, written) if name else None


def name_reader(name: str, required: bool = False, any_type: bool = False) -> Callable[[Record], Label | None]:
    def read(record: Record) -> Label | None:
        written = bytes(record.get(name, b"null"))
        if written[:1] in b"[{" and not any_type:
            raise ValueError(f"`{name}` must be one string or number, not a list or an object")
        label = to_label(written)
        if label is None and required:
            raise ValueError(f"`{name}` is empty") if name in record else missing(name, record)
        return label

    return read


read_one_label = name_reader("label", required=True)


@lru_cache(1 << 12)
def to_label_set(written: bytes) -> LabelSet:
    members = []
    for item in map(bytes, _any(written, type=list[msgspec.Raw])):
        if item[:1] in b"[{" or (label := to_label(item)) is None:
            raise ValueError("each label in the list `label` must be a string or a number, and not empty")
        members.append(label)
    return LabelSet.holding(members, written)


def labels_reader(why_no_lists: str = "") -> Reader:
    """Reads one label, or else a list of them, unless there is a reason to refuse that."""

    def read(record: Record) -> Label | None:
        written = bytes(record.get("label", b""))
        if not written.startswith(b"["):
            return read_one_label(record)
        if why_no_lists:
            raise ValueError(f"`label` is a list, but {why_no_lists}")
        return to_label_set(written)

    return read


def _wording(name: str) -> Callable[[Record], str]:
    """Text that may be absent. A spreadsheet's number counts as its digits."""
    decode = typed(name, str | float, "a string", "")

    def read(record: Record) -> str:
        value = decode(record)
        return value if isinstance(value, str) else bytes(record[name]).decode()

    return read


read_title, read_optional_text = _wording("title"), _wording("text")
read_stamp = typed(STAMP, str, "the stamp that rtk wrote", "")
_read_time = typed("time", str | int | float, "a date or a number", "")
_read_embedding = typed("embedding", list[float], "a list of numbers")
_read_embedding_model = typed("embedding_model", str, "a string", "")


def read_text(record: Record) -> str:
    if "text" not in record and ("title" not in record or _has_body(tuple(record))):
        raise missing("text", record)
    return read_optional_text(record)


@lru_cache(256)
def _has_body(names: tuple[str, ...]) -> bool:
    return usual_name("text", list(names)) is not None


def read_time(record: Record) -> float:
    written = _read_time(record)
    try:
        moment = parse_time(str(written), number=not isinstance(written, str))
    except PartialTimeError:
        return math.nan
    return epoch_seconds(moment) if moment else math.nan


def embedding_reader(kind: EmbeddingKind) -> Reader:
    """For the column `embeddings`. If `kind` is still open, the first good record fills it in.

    Workers would each fill in their own copy, so read one record before they start. Only a model that is named on
    both sides can be told from another.
    """

    def read(record: Record) -> Sequence[float]:
        numbers, model = _read_embedding(record), _read_embedding_model(record)
        if not numbers or math.hypot(*numbers) > LARGEST_IN_EMBEDDING:
            raise ValueError(f"`embedding` must hold at least one number, and none beyond {LARGEST_IN_EMBEDDING:g}")
        if not kind.length:
            kind.length, kind.model = len(numbers), model
        if model and kind.model and model != kind.model:
            raise ValueError(f"`embedding_model` is {model[:80]!r} where {kind.model[:80]!r} was expected")
        if len(numbers) != kind.length:
            raise ValueError(f"`embedding` has {len(numbers)} numbers where {kind.length} were expected")
        return array("f", numbers)

    return read


def without_embedding(read: Reader) -> Reader:
    """The reader, made to refuse a record whose embedding would be passed over."""

    def checked(record: Record) -> object:
        if "embedding" in record and bytes(record["embedding"]).startswith(b"["):
            raise ValueError("it has an `embedding`, but the first training record has none: give one to all or none")
        return read(record)

    return checked
