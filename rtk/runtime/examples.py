"""The training records that the state of a classifier keeps, and later corrections to them."""

from collections import defaultdict

import msgspec
import numpy as np

from rtk.core.arrays import Array
from rtk.core.documents import Documents
from rtk.errors import DataError
from rtk.io import fields
from rtk.io.records import Reader, encode, parse_record, plainly_named
from rtk.runtime.edits import editing

MANY_REWRITTEN = 10

_KEPT = [*"id label title text tokens title_length upper weights values columns".split(), fields.STAMP]
_read_id = fields.name_reader("id", any_type=True)


class Examples:
    """A row for each record that was taken in, a removal included. Those that are `live` are to be learnt from."""

    def __init__(self) -> None:
        self._lines: list[bytes] = []
        self._live: list[bool] = []
        self._rows: dict[str, list[int]] = defaultdict(list)
        """By id. A state of format 1 may have several for one."""
        self._arrived = self._rewritten = self.replaced = 0

    def readers(self, plain: dict[str, Reader]) -> dict[str, Reader]:
        """For the records that are to come."""
        return editing(plain, _read_id, self._rows)

    def restore(self, documents: Documents) -> None:
        """Take back what the state held."""
        for record, line in zip(documents.records, _lines(documents)):
            self._add(_read_id(record), line, live=True)

    def edit(self, documents: Documents) -> None:
        """A record without a label is a removal."""
        for name, label, line in zip(documents.answers.pop("name"), documents.labels, _lines(documents)):
            earlier = self._rows.pop(name, [])
            for row in earlier:
                self._live[row] = False
            if label is not None:
                self._arrived += 1
                self.replaced += bool(earlier)
                self._rewritten += bool(earlier) and all(
                    _content(self._lines[row]) != _content(line) for row in earlier
                )
            self._add(name, line, live=label is not None)

    def require_corrections(self) -> None:
        """Files that each number their records from 1 would otherwise wipe each other out."""
        if self._rewritten >= max(MANY_REWRITTEN, self._arrived / 2):
            raise DataError(
                f"{self._rewritten} of {self._arrived} records have the id of another record, which they would "
                'replace: give new records new ids, or first send {"op":"remove","id":…} for the old ones'
            )

    def live(self) -> Array:
        return np.flatnonzero(self._live)

    def saved(self) -> bytes:
        return b"".join(self._lines[row] for row in self.live().tolist())

    def _add(self, name: str | None, line: bytes, live: bool) -> None:
        if live and name is not None:
            self._rows[name].append(len(self._lines))
        self._lines.append(line)
        self._live.append(live)


def _lines(documents: Documents) -> list[bytes]:
    return encode(map(plainly_named, documents.records), _KEPT).splitlines(keepends=True)


def _content(line: bytes) -> object:
    """The rawest form of the record, since later ones vary with how it was prepared."""
    record = parse_record(line) or {}
    written = (record[name] for name in ("text", "title", "values", "tokens", "weights") if name in record)
    return next(filter(None, map(msgspec.json.decode, written)), None)
