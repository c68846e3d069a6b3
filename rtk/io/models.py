"""Model files: a header, and then MessagePack. They hold data only, and are checked as they are read."""

import dataclasses
import struct
import zlib
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from rtk.core.arrays import Array
from rtk.core.documents import Label
from rtk.core.terms import Terms
from rtk.core.words import Words
from rtk.errors import DataError
from rtk.io.fields import to_label
from rtk.io.files import MODEL_MAGIC, replace_file
from rtk.io.ledger import Ledger

FORMAT = 2
MAGIC = MODEL_MAGIC
_HEADER = struct.Struct("<II")  # the format, and the CRC-32 of the rest
_DTYPES = {"<f8", "<f4", "<i8", "<i4", "<u8"}

T = TypeVar("T")


class SavedStage(msgspec.Struct):
    kind: str
    mark: str
    frozen: bool
    body: msgspec.Raw


class ModelFile(msgspec.Struct):
    command: str
    stamp: list[str]
    """How its input was prepared."""
    stages: list[SavedStage]
    ledger: Ledger
    examples: bytes | None = None
    unlabelled: bytes = b""
    example_tokens: Terms | None = None

    def __post_init__(self) -> None:
        _validate(self.example_tokens)


def _flatten(value: Label | Words | Array) -> object:
    if isinstance(value, Words):
        return value.strings()
    if isinstance(value, Label):
        return value.written
    array = np.ascontiguousarray(value, value.dtype.newbyteorder("<"))
    return (
        array.dtype.descr if array.dtype.names else array.dtype.str,
        array.shape,
        array.reshape(-1).view(np.uint8).data,
    )


def _revive(kind: type, value: Any) -> Label | Array:
    if kind is Label:
        msgspec.json.decode(value.decode(), type=msgspec.Raw)
        return to_label(value) or Label.of("", value)
    dtype, shape, data = value
    if isinstance(dtype, list):  # a table with named columns
        dtype = [(name, kind, *map(tuple, more)) for name, kind, *more in dtype]
    if not {column[1] for column in np.dtype(dtype).descr} <= _DTYPES:
        raise ValueError("unknown array type")
    return np.frombuffer(data, dtype).reshape(shape).copy()


def pack(value: object) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=_flatten)


def unpack(data: bytes | msgspec.Raw, kind: type[T], path: Path) -> T:
    try:
        value = msgspec.msgpack.decode(data, type=kind, dec_hook=_revive)
        _validate(value)
    except (msgspec.MsgspecError, ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise DataError(f"{path}: damaged model file ({error})") from None
    return value


def _validate(value: object) -> None:
    """Parts first, so that the whole can rely on them."""
    if dataclasses.is_dataclass(value):
        for part in dataclasses.fields(value):
            _validate(getattr(value, part.name))
        if hasattr(value, "validate"):
            value.validate()
    elif isinstance(value, list) and value and dataclasses.is_dataclass(value[0]):
        for item in value:
            _validate(item)


def write_model(path: Path, model: ModelFile) -> None:
    body = pack(model)
    replace_file(path, MAGIC, _HEADER.pack(FORMAT, zlib.crc32(body)), body)


def read_model(path: Path) -> tuple[int, ModelFile]:
    """The file's format, and its content as it was written."""
    with path.open("rb") as file:
        start = file.read(len(MAGIC) + _HEADER.size)
        if not start or not MAGIC.startswith(start[: len(MAGIC)]):
            raise DataError(f"{path}: not an rtk model file")
        body = file.read()
    version, checksum = _HEADER.unpack(start[len(MAGIC) :]) if body else (FORMAT, None)
    if version > FORMAT:
        raise DataError(f"{path}: written by a newer version of rtk (format {version}, not {FORMAT}): upgrade rtk")
    if checksum != zlib.crc32(body) or version < 1:
        raise DataError(f"{path}: truncated or damaged model file")
    return version, unpack(body, ModelFile, path)
