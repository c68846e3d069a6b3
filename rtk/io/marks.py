"""A mark is a short digest of a line, by which a state knows the line when it is sent again."""

import codecs
import hashlib
import zlib
from contextlib import suppress
from dataclasses import dataclass

import msgspec

MARK_BYTES = 8

_decode = msgspec.json.Decoder().decode
_encode_sorted = msgspec.json.Encoder(order="sorted").encode


def mark_of(line: bytes, verbatim: bool) -> bytes:
    """Empty for a blank line. Unless `verbatim`, spacing, escapes and the order of fields make no difference."""
    content = line.removeprefix(codecs.BOM_UTF8).strip()
    if not content:
        return b""
    if not verbatim:
        with suppress(msgspec.MsgspecError, ValueError, RecursionError):
            content = _encode_sorted(_decode(content))
    return hashlib.sha1(content).digest()[:MARK_BYTES]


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
