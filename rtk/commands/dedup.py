from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rtk.commands.base import Learner
from rtk.commands.options import Option, Setting
from rtk.errors import DataError

if TYPE_CHECKING:
    from rtk.copies.marker import CopyMarker
    from rtk.core.documents import Documents
    from rtk.io.records import Record


class Dedup(Learner):
    """Mark reposts and other copies.

    A copy may have another title, header, footer or ending, and other markup or punctuation. Two notices from one
    template, with other names or numbers, are not copies. With --load it marks only the copies of the model's records.

    Reads: `text` and `title`; `id` where present.

    Adds: `duplicate_of`, the id of the first copy, or null. A record with no id is named by its number in the stream.

    Streams: yes.
    """

    examples = """
    rtk dedup examples/news.jsonl | rtk detect | rtk report
    rtk dedup --drop --state seen.rtk examples/news.jsonl
    """

    drop: Annotated[bool, Option("Leave the copies out.")] = False
    horizon: Annotated[
        int | None,
        Setting("Remember this many texts; fewer if they average over 500 characters. Default: 100000.", least=1),
    ] = None

    def run(self) -> Iterator[bytes]:
        from rtk.copies.marker import CopyMarker, Sketcher
        from rtk.io.readers import readers_for
        from rtk.runtime.model import Model
        from rtk.runtime.steps import Step, flow, passed_on

        storage, settings = self.storage(), self.settings()
        with storage.opened(CopyMarker, settings) as saved:
            if saved:
                _require_whole_ids(saved.stage, storage.path)
            model = saved or Model.of(CopyMarker(**settings))
            steps = [Step.learning(Sketcher()), model.own]
            readers = readers_for({"text"}) | {"names": _written_id}
            with storage.keeping(self.source, model) as source:
                yield from flow(source, readers, steps, self._written, passed_on)

    def _written(self, documents: "Documents") -> bytes:
        from msgspec import Raw

        from rtk.io.records import amend

        firsts = documents.answers["duplicate_of"]
        records = amend(documents.records, {"duplicate_of": [Raw(first) if first else None for first in firsts]})
        return self.source.encode([record for record, first in zip(records, firsts) if not (self.drop and first)])


def _written_id(record: "Record") -> bytes:
    written = bytes(record.get("id", b""))
    return b"" if written in (b"null", b'""') else written


def _require_whole_ids(marker: "CopyMarker", file: Path | None) -> None:
    """They are written out as they are, and the marker knows nothing of JSON."""
    import msgspec

    try:
        for first, _ in marker.texts:
            msgspec.json.decode(first.decode(), type=msgspec.Raw)
    except (ValueError, RecursionError):
        raise DataError(f"{file}: damaged model file (ids)") from None
