"""`tokens` and `weights` as rtk writes them, read and written a batch at a time.

They are most of what flows through a pipeline, and a Python object for each term and number costs more than the
stages themselves. Each reader gives None for any other form, which then goes through the JSON library.
"""

from itertools import pairwise
from typing import NamedTuple

import msgspec
import numpy as np

from rtk.core.arrays import DECIMALS, Array
from rtk.core.numbering import BREAK, number_spans, words_at_each_byte
from rtk.core.sparse import offsets
from rtk.core.terms import Terms
from rtk.core.words import Words, as_words
from rtk.io.records import Record

_ZERO = b"0.000000"
"""Every weight is written in this shape, which is one machine word."""
_AFTER_TERM = b":" + _ZERO + b","
_ESCAPED_BREAK = msgspec.json.encode(BREAK)[1:-1]
_ZERO_WORD = np.frombuffer(_ZERO, "<u8")[0]
_PLACE_VALUES = np.array([10**6, 0, 10**5, 10**4, 10**3, 100, 10, 1], np.float32)
_MILLION = 10**DECIMALS
# The two halves of such a word, for each count of thousandths and of further millionths.
_FIRST_DIGITS = np.frombuffer(b"".join(b"%d.%03d\0\0\0" % divmod(number, 1000) for number in range(1001)), "<u8")
_LAST_DIGITS = np.frombuffer(b"".join(b"\0\0\0\0\0%03d" % number for number in range(1000)), "<u8")


class _Items(NamedTuple):
    """The items of many lists or objects in one text. Each is a string, something of a fixed size, and a comma."""

    text: bytes
    opening: Array
    closing: Array
    """The places of the quotes."""
    indptr: Array

    def terms(self, data: Array) -> Terms:
        indices, distinct = number_spans(self.text, self.opening + 1, self.closing - self.opening, "utf-8", '"')
        vocabulary = Words.ended_by('"', distinct)
        return Terms(self.indptr, indices, data, len(vocabulary), vocabulary)


def _items(records: list[Record], name: str, bracket: bytes, gap: int) -> _Items | None:
    """`gap` is the count of bytes between two strings. The fields are valid JSON, so that leaves little to check."""
    fields = [memoryview(record.get(name, b"")) for record in records]
    if not all(field[:1] == bracket for field in fields):
        return None
    rows = [field[1:-1] for field in fields]
    text = b",".join([*filter(None, rows), b""])
    if b"\\" in text:
        return None
    quotes = np.flatnonzero(np.frombuffer(text, np.uint8) == ord('"'))
    opening, closing = quotes[::2], quotes[1::2]
    if not np.array_equal(np.append(0, closing + 1 + gap), np.append(opening, len(text))):
        return None
    bounds = offsets([len(row) + len(",") if row else 0 for row in rows])
    return _Items(text, opening, closing, np.searchsorted(opening, bounds))


def read_tokens(records: list[Record]) -> Terms | None:
    items = _items(records, "tokens", b"[", gap=1)
    return items.terms(np.zeros(len(items.opening), bool)) if items else None


def read_weights(records: list[Record]) -> Terms | None:
    items = _items(records, "weights", b"{", gap=len(_AFTER_TERM))
    if not items:
        return None
    numbers = words_at_each_byte(items.text)[items.closing + len('":')]
    digits = (numbers ^ _ZERO_WORD).view(np.uint8).reshape(-1, len(_ZERO))  # The point becomes a 0.
    if digits.max(initial=0) > 9 or digits[:, 1].any():
        return None
    millionths = digits.astype(np.float32) @ _PLACE_VALUES
    weights = items.terms(millionths.astype(float) / _MILLION)
    return None if weights.has_repeats() else weights


def written_weights(weights: Terms) -> list[msgspec.Raw]:
    """They must lie between 0 and 1."""
    millionths = np.rint(weights.data * _MILLION)
    text, bounds = _items_with_zeros(weights)
    thousandths, rest = np.divmod(millionths.astype(np.int32), 1000)
    number_starts = bounds[1:] - len(_ZERO) - len(",")
    words_at_each_byte(text)[number_starts] = _FIRST_DIGITS.take(thousandths) | _LAST_DIGITS.take(rest)
    view = memoryview(text)
    rows = (view[start:stop] for start, stop in pairwise(bounds[weights.indptr].tolist()))
    return [msgspec.Raw(b"".join([b"{", row[:-1], b"}"])) for row in rows]


def _written_lines(words: Words) -> bytes:
    """Each as a JSON string on a line. They are escaped as one text, and then taken apart."""
    escaped = msgspec.json.encode(words.text())[1:-1]
    unambiguous = escaped.replace(b"\\\\", b"\0")  # The letters after a backslash may look like an escape.
    lines = b'"' + unambiguous.replace(_ESCAPED_BREAK, b'"\n"').replace(b"\0", b"\\\\")
    return lines.removesuffix(b'"')


def _items_with_zeros(weights: Terms) -> tuple[bytearray, Array]:
    """`"term":0.000000,` for each entry, and the bounds between them."""
    lines = _written_lines(as_words(weights.vocabulary))
    items = lines.replace(b"\n", _AFTER_TERM + b"\n").split(b"\n")
    line_ends = np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n"))
    sizes = np.diff(line_ends, prepend=-1) - 1 + len(_AFTER_TERM)
    text = bytearray().join(np.fromiter(items, object, len(items)).take(weights.indices).tolist())
    return text, offsets(sizes.take(weights.indices))
