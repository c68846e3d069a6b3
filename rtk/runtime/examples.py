"""The training records that the state of a classifier keeps, and later corrections to them."""

from collections import defaultdict
from dataclasses import replace
from itertools import compress

import msgspec
import numpy as np

from rtk.core.documents import Documents
from rtk.core.stage import Stage, spans
from rtk.errors import DataError
from rtk.io import fields
from rtk.io.lines import Chunk
from rtk.io.records import Reader, encode, parse_record, plainly_named
from rtk.runtime.edits import editing
from rtk.runtime.model import Model
from rtk.runtime.source import Source
from rtk.runtime.steps import segmented

MANY_REWRITTEN = 10
_LINES_AT_ONCE = 4096

_KEPT = [
    *"id label title text tokens title_length upper weights values columns embedding embedding_model".split(),
    fields.STAMP,
]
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

    def restore(self, model: Model[Stage], readers: dict[str, Reader]) -> Documents:
        """Take back what the state held. Its tokens are not cut again, if it has them."""
        lines = (model.examples or b"").splitlines(keepends=True)
        source, tokens = lines_source(str(model.path), model.examples or b""), model.example_tokens
        readers = readers | {"name": _read_id}
        batches = source.batches(readers) if tokens else segmented(source, readers, model.steps)
        documents = Documents.join([replace(batch, records=[None] * len(batch)) for batch in batches])
        if len(documents) != len(lines) or (tokens and len(tokens) != len(lines)):
            raise DataError(f"{model.path}: damaged model file (its records do not fit together)")
        if tokens:
            documents.tokens = tokens.with_data(tokens.data > 0)
        for name, line in zip(documents.answers.pop("name"), lines):
            self._add(name, line, live=True)
        return documents

    def edit(self, documents: Documents) -> None:
        """A record without a label is a removal."""
        for name, label, line in zip(documents.answers.pop("name"), documents.labels, _lines(documents)):
            earlier = self._rows.pop(name, [])
            for row in earlier:
                self._live[row] = False
            if label is not None:
                self._arrived += 1
                self.replaced += bool(earlier)
                if earlier and all(_content(self._lines[row]) != _content(line) for row in earlier):
                    self._rewritten += 1
            self._add(name, line, live=label is not None)

    def keep(self, model: Model[Stage], documents: Documents) -> Documents:
        """Of all the documents that were taken in, those that are still live. The model gets them to save."""
        self._require_corrections()
        if not all(self._live):
            documents = documents.take(np.flatnonzero(self._live))
        model.examples = b"".join(compress(self._lines, self._live))
        if model.steps[0].stage.command == "segment":
            model.example_tokens = documents.tokens.with_data(documents.tokens.data.astype(np.float32))
        return documents

    def _require_corrections(self) -> None:
        """Files that each number their records from 1 would otherwise wipe each other out."""
        if self._rewritten >= max(MANY_REWRITTEN, self._arrived / 2):
            raise DataError(
                f"{self._rewritten} of {self._arrived} records have the id of another record, which they would "
                'replace: give new records new ids, or first send {"op":"remove","id":…} for the old ones'
            )

    def _add(self, name: str | None, line: bytes, live: bool) -> None:
        if live and name is not None:
            self._rows[name].append(len(self._lines))
        self._lines.append(line)
        self._live.append(live)


def lines_source(name: str, data: bytes, jobs: int = 1) -> Source:
    """Lines that a model keeps, to be read again."""
    lines = data.splitlines()
    parts = spans(0, len(lines), _LINES_AT_ONCE)
    return Source((Chunk(name, part.start + 1, lines[part]) for part in parts), jobs=jobs)


def _lines(documents: Documents) -> list[bytes]:
    return encode(map(plainly_named, documents.records), _KEPT).splitlines(keepends=True)


def _content(line: bytes) -> object:
    """The rawest form of the record, since later ones vary with how it was prepared."""
    record = parse_record(line) or {}
    written = (record[name] for name in ("text", "title", "values", "tokens", "weights") if name in record)
    return next(filter(None, map(msgspec.json.decode, written)), None)
