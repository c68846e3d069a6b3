"""A mark is a short digest of a line, by which a state knows the line when it is sent again."""

import codecs
import hashlib
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass

import msgspec

MARK_BYTES = 8

_SIX_DECIMALS = re.compile(rb'(?<=":)[01]\.\d{6}(?=[,}])')
_decode = msgspec.json.Decoder().decode
_encode_sorted = msgspec.json.Encoder(order="sorted").encode


def mark_of(line: bytes, verbatim: bool) -> bytes:
    """Empty for a blank line. Unless `verbatim`, spacing, escapes and the order of fields make no difference."""
    content = line.removeprefix(codecs.BOM_UTF8).strip()
    if not content:
        return b""
    if verbatim:
        content = _with_short_weights(content)
    else:
        with suppress(msgspec.MsgspecError, ValueError, RecursionError):
            content = _encode_sorted(_decode(content))
    return hashlib.sha1(content).digest()[:MARK_BYTES]


def _with_short_weights(line: bytes) -> bytes:
    """As `weight` spelt them when the marks of format 1 were made."""
    if b'"prepared":' not in line:
        return line
    before, name, rest = line.partition(b',"weights":{')
    return before + name + _SIX_DECIMALS.sub(lambda number: _encode_sorted(float(number[0])), rest)


@dataclass
class Stretch:
    """Records that came one after another, summed up in a few bytes."""

    records: int = 0
    checksum: int = 0
    first: bytes = b""

    def extend(self, marks: bytes) -> None:
        self.records += len(marks) // MARK_BYTES
        self.checksum = zlib.crc32(marks, self.checksum)
        self.first = self.first or marks[:MARK_BYTES]
