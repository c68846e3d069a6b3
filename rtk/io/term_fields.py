"""Readers for the fields of terms: `tokens`, `upper` and `weights`."""

import struct
from typing import Annotated

import msgspec

from rtk.core.numbering import joined
from rtk.core.terms import Terms
from rtk.io import term_columns
from rtk.io.fields import LARGEST_NUMBER, typed
from rtk.io.records import ColumnReader, Reader, Record

NO_TERMS = ("", b"")
"""Empty `weights`, as their reader gives them."""

_BYTES_A_NEW_TOKEN = 18
"""A generous guess, with the repeats between them."""
_START_BYTES = 200
_ENOUGH_TO_JUDGE = 16
"""Records. Fewer may have their weights in another order and still begin with their first token."""

_read_token_list = typed("tokens", list[str], "a list of strings")
_read_written_weights = typed("weights", dict[str, msgspec.Raw], "an object")


def _read_tokens(record: Record) -> str:
    return joined(_read_token_list(record))


def first_tokens_reader(distinct: int) -> Reader:
    """For a stage that looks no further than this many different tokens. It may read on beyond those."""

    def shortened(record: Record) -> Record:
        written = bytes(record.get("tokens", b""))
        start = written[: written.find(b'","', distinct * _BYTES_A_NEW_TOKEN) + 1]
        parts = start.split(b'"')
        ends_with_a_token = b"\\" not in start and len(parts) % 2 == 1  # A comma may be a token too.
        is_enough = ends_with_a_token and len(set(parts[1::2])) >= distinct
        return {"tokens": start + b"]"} if is_enough else record

    return ColumnReader(
        lambda record: _read_tokens(shortened(record)),
        lambda records: term_columns.read_tokens(list(map(shortened, records))),
    )


def _number_map(name: str, low: float, high: float, default: object = ...) -> Reader:
    kind = dict[str, Annotated[float, msgspec.Meta(ge=low, le=high)]]
    decode = typed(name, kind, "an object of terms and numbers", default)

    def read(record: Record) -> tuple[str, bytes]:
        """The terms and the numbers, each packed while they are still in the processor's cache."""
        numbers = decode(record)
        return joined(numbers), struct.pack(f"{len(numbers)}d", *numbers.values())

    return read


_read_weights_as_given = _number_map("weights", -LARGEST_NUMBER, LARGEST_NUMBER)


def _in_reading_order(record: Record) -> Record:
    """`detect` goes by the order of the terms, which a tool such as `jq -S` changes. The tokens still have it."""
    if "tokens" not in record:
        return record
    try:
        tokens, weights = _read_token_list(record), _read_written_weights(record)
    except ValueError:  # Only a command that reads the field may refuse it.
        return record
    own = {token: weights[token] for token in tokens if token in weights}
    return {"weights": msgspec.json.encode(own | weights)}


def _begins_with_its_first_token(record: Record) -> bool:
    tokens = bytes(memoryview(record.get("tokens", b""))[:_START_BYTES])
    weights = bytes(memoryview(record.get("weights", b""))[:_START_BYTES])
    return weights.startswith(tokens[1 : tokens.find(b'"', 2) + 1], 1)


def _read_weights(record: Record) -> object:
    return _read_weights_as_given(_in_reading_order(record))


def _read_all_weights(records: list[Record]) -> Terms | None:
    is_in_order = len(records) >= _ENOUGH_TO_JUDGE and all(map(_begins_with_its_first_token, records))
    return term_columns.read_weights(records if is_in_order else list(map(_in_reading_order, records)))


read_tokens = ColumnReader(_read_tokens, term_columns.read_tokens)
read_upper = _number_map("upper", 0, 1, {})
read_weights = ColumnReader(_read_weights, _read_all_weights)
