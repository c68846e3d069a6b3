"""The unlabelled records that a classifier learns from: a bounded sample, chosen by content."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from rtk.io.fields import STAMP
from rtk.io.records import Reader, encode, plainly_named
from rtk.runtime.source import Source

MOST_RECORDS, MOST_BYTES = 50_000, 20 << 20
"""More would cost time and memory, and add little."""

_KEPT = ["title", "text", "tokens", "title_length", "upper", "weights", STAMP]


class Sample:
    """The distinct records with the lowest hashes. So it does not depend on their order, or on the run that gave them.

    It keeps no `label`, so none can be learnt from.
    """

    def __init__(self, saved: bytes = b"") -> None:
        self._lines: dict[bytes, bytes] = {}
        self._add(saved)

    def read(self, path: Path, like: Source, readers: Mapping[str, Reader]) -> None:
        """Add the records of a file. Its bad lines fare as those of the other source."""
        source = replace(like.other(path), rejects=like.rejects, append_rejects=True)
        is_cut = False
        for documents in source.batches(readers):
            is_cut |= self._add(encode(map(plainly_named, documents.records), _KEPT))
        if is_cut:
            like.notify(f"{path}: learning from a sample of {len(self._lines)} unlabelled records")

    def saved(self) -> bytes:
        return b"".join(self._lines.values())

    def _add(self, lines: bytes) -> bool:
        """Says whether any had to be left out."""
        found = self._lines | {hashlib.sha1(line).digest(): line for line in lines.splitlines(keepends=True)}
        self._lines, size = {}, 0
        for digest in sorted(found)[:MOST_RECORDS]:
            if size < MOST_BYTES:
                self._lines[digest] = found[digest]
                size += len(found[digest])
        return len(self._lines) < len(found)
