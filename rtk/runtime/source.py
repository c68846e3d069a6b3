"""Where a command's records come from, and what becomes of bad ones."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

from rtk.errors import BadLineError
from rtk.io.lines import Chunk, cut, read_chunks
from rtk.io.merges import merge_line
from rtk.io.records import Fault, Reader, Record, Table, encode, parse_chunk, plainly_named
from rtk.io.rejects import Rejects
from rtk.runtime.replies import Replies
from rtk.runtime.workers import in_order

if TYPE_CHECKING:
    from rtk.core.documents import Documents

T = TypeVar("T")


class Tracker(Protocol):
    def __call__(self, parts: Sequence[T], /) -> Iterable[T]: ...


@dataclass
class Source:
    chunks: Iterator[Chunk]
    paths: Sequence[Path] = ()
    fields: Sequence[str] | None = None
    """The only fields to write, if given."""
    rejects: Path | None = None
    jobs: int = 1
    notify: Callable[[str], None] = field(default=lambda message: None)
    own_process: bool = False
    """Whether rtk may take over the handling of signals."""
    track: Tracker = iter
    """Shows progress through the parts of a long piece of work."""
    append_rejects: bool = False
    sync_output: Callable[[], None] = field(default=lambda: None)
    """Makes sure that what was written is on the disk."""
    after_chunk: Callable[[int], object] = field(default=lambda lines: None)
    """Told how many lines of a chunk were taken, once their results have been written."""
    write: Callable[[bytes], None] = field(default=lambda data: None)
    """Adds to the command's output at once. Only the command line has this."""
    replies: Replies | None = None
    in_memory: Mapping[str, Iterator[Chunk]] = field(default_factory=dict)
    """Records that a Python program gave in place of a file, by the name that stands for them."""

    @property
    def is_piped(self) -> bool:
        """Whether it is anything but files, which can be read again."""
        files = [Path("/dev/stdin") if str(path) == "-" else path for path in self.paths]
        return not files or any(path.exists() and not path.is_file() for path in files)

    def encode(self, records: Iterable[Mapping[str, object]]) -> bytes:
        return encode(records, self.fields)

    def encode_all(self, records: Iterable[Mapping[str, object]]) -> Iterator[bytes]:
        """In pieces, so that the whole output is never in memory."""
        remaining = iter(records)
        while piece := list(islice(remaining, 4096)):
            yield self.encode(piece)

    def first(self, *names: str) -> Record:
        """The first record that has one of these fields, left in place. It is empty if there is none."""
        from rtk.io.fields import missing
        from rtk.io.readers import readers_for

        def fitting(record: Record) -> None:
            is_edit = self.replies and "op" in record  # Its reply cannot wait for a record.
            if not record.keys() & names and not is_edit:
                raise missing("text" if "text" in names else names[0], record)
            if self.replies:  # A bad line must not decide how all later ones are read.
                for read in readers_for(record.keys() & {"tokens", "weights"}).values():
                    read(record)

        held: list[Chunk] = []
        found: Record = {}
        for chunk in self.chunks:
            stops = not self._goes_on(chunk)
            singles = (parse_chunk(chunk._replace(lines=[line]), {"": fitting}, False) for line in chunk.lines)
            decisive = (
                (place, one)
                for place, one in enumerate(singles)
                if (one.records or one.failure or (one.faults and stops))
                and (self.replies or not merge_line(chunk.lines[place]))
            )
            place, table = next(decisive, (len(chunk.lines), None))
            if self.replies:  # The bad lines so far are answered at once, since the next line may wait for that.
                passed, chunk = cut(chunk, place)
                self.replies.expect(passed, parse_chunk(passed, {"": fitting}, True))
            held += [chunk] if chunk.lines else []
            if table:
                found = plainly_named(table.records[0]) if table.records else {}
                break
        self.chunks = chain(held, self.chunks)
        return found

    def other(self, path: Path) -> "Source":
        """For a second input, which an option names. A bad line there always stops the command."""
        chunks = self.in_memory.get(str(path)) or read_chunks([str(path)])
        return Source(chunks, [path], jobs=self.jobs, notify=self.notify)

    def by_file(self) -> Iterator[tuple[str, "Source"]]:
        """A source for each file that has lines, with its name."""
        filled = (chunk for chunk in self.chunks if chunk.lines)
        for number, (name, chunks) in enumerate(groupby(filled, lambda chunk: chunk.name)):
            yield name, replace(self, chunks=chunks, append_rejects=number > 0)

    def _goes_on(self, chunk: Chunk) -> bool:
        """After a bad line. Those of a replayed chunk were set aside when it was first read."""
        return self.rejects is not None or self.replies is not None or chunk.replayed

    def batches(self, readers: Mapping[str, Reader]) -> Iterator["Documents"]:
        return self.map(readers, lambda documents: documents)

    def map(
        self,
        readers: Mapping[str, Reader],
        work: Callable[["Documents"], T],
        parallel: bool = False,
        meanwhile: Callable[[], object] | None = None,
        on_merge: Callable[[Record], T] | None = None,
    ) -> Iterator[T]:
        """The result of `work` on each batch. At a bad line it raises, after giving all that came before.

        `on_merge` is called in this process, once all earlier results were taken. It may refuse with a ValueError.
        """
        from rtk.io.batches import to_documents  # It loads numpy, which `import` does without.

        def process(chunk: Chunk) -> tuple[list[T], Table]:
            table = parse_chunk(chunk, readers, go_on=self._goes_on(chunk))
            trouble = replace(table, records=[], columns={}, faults=[] if chunk.replayed else table.faults)
            return [work(to_documents(table))] if table.records else [], trouble

        workers = self.jobs - 1 if parallel else 0
        with self.rejecting() as rejects:
            for chunk, (results, table) in in_order(process, self.chunks, workers, meanwhile):
                if on_merge and len(chunk.lines) == 1 and (merge := merge_line(chunk.lines[0])):
                    results, table = _merged(on_merge, merge, chunk)
                if self.replies:
                    self.replies.expect(chunk, table)
                yield from results
                if self.replies:
                    self.replies.require_all_given()
                elif rejects:
                    rejects.add([chunk.lines[fault.place] for fault in table.faults])
                elif table.faults:
                    place, cause = table.faults[0]
                    self.after_chunk(place)
                    raise BadLineError(f"{chunk.name}: line {chunk.number + place}: {cause}")
                if table.failure:
                    self.after_chunk(table.failure_place)
                    raise table.failure
                half_written = chunk.unfinished and table.faults
                self.after_chunk(len(chunk.lines) - 1 if half_written else len(chunk.lines))

    def rejecting(self) -> AbstractContextManager[Rejects | None]:
        return Rejects(self.rejects, self.append_rejects, self.notify).opened() if self.rejects else nullcontext()


def _merged(on_merge: Callable[[Record], T], merge: Record, chunk: Chunk) -> tuple[list[T], Table]:
    try:
        return [on_merge(merge)], Table([], {})
    except ValueError as error:
        return [], Table([], {}, [] if chunk.replayed else [Fault(0, str(error))])
