"""Where a command's records come from, and what becomes of bad ones."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, islice
from pathlib import Path
from typing import BinaryIO, Protocol, TypeVar

from rtk.core.documents import Documents
from rtk.errors import BadLineError, counted
from rtk.io.fields import to_documents
from rtk.io.files import write_all, writing
from rtk.io.lines import Chunk
from rtk.io.records import Reader, Record, Table, encode, parse_chunk, plainly_named
from rtk.runtime.workers import in_order

T = TypeVar("T")


class Tracker(Protocol):
    def __call__(self, parts: Sequence[T], /) -> Iterable[T]: ...


@dataclass
class Rejects:
    file: BinaryIO
    count: int = 0

    def add(self, lines: list[bytes]) -> None:
        """An overlong line comes in pieces, of which only the last ends it."""
        with writing(self.file.name):
            write_all(self.file.fileno(), b"".join(lines))
        self.count += sum(line.endswith((b"\n", b"\r")) for line in lines)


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

        def fitting(record: Record) -> None:
            if not record.keys() & names:
                raise ValueError

        held: list[Chunk] = []
        found: Record = {}
        for chunk in self.chunks:
            held += [chunk] if chunk.lines else []
            singles = (parse_chunk(chunk._replace(lines=[line]), {"": fitting}, False) for line in chunk.lines)
            stops = not self._goes_on(chunk)
            decisive = (one for one in singles if one.records or one.failure or (one.faults and stops))
            if table := next(decisive, None):
                found = plainly_named(table.records[0]) if table.records else {}
                break
        self.chunks = chain(held, self.chunks)
        return found

    def by_file(self) -> Iterator[tuple[str, "Source"]]:
        """A source for each file that has lines, with its name."""
        filled = (chunk for chunk in self.chunks if chunk.lines)
        for number, (name, chunks) in enumerate(groupby(filled, lambda chunk: chunk.name)):
            yield name, replace(self, chunks=chunks, append_rejects=number > 0)

    def _goes_on(self, chunk: Chunk) -> bool:
        """After a bad line. Those of a replayed chunk were set aside when it was first read."""
        return self.rejects is not None or chunk.replayed

    def batches(self, readers: Mapping[str, Reader]) -> Iterator[Documents]:
        return self.map(readers, lambda documents: documents)

    def map(
        self,
        readers: Mapping[str, Reader],
        work: Callable[[Documents], T],
        parallel: bool = False,
        meanwhile: Callable[[], object] | None = None,
    ) -> Iterator[T]:
        """The result of `work` on each batch. At a bad line it raises, after giving all that came before."""

        def process(chunk: Chunk) -> tuple[list[T], Table]:
            table = parse_chunk(chunk, readers, go_on=self._goes_on(chunk))
            trouble = Table([], {}, [] if chunk.replayed else table.faults, table.failure, table.failure_place)
            return [work(to_documents(table))] if table.records else [], trouble

        with self.rejecting() as rejects:
            for chunk, (results, table) in in_order(process, self.chunks, self.jobs if parallel else 1, meanwhile):
                yield from results
                if rejects:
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

    @contextmanager
    def rejecting(self) -> Iterator[Rejects | None]:
        if not self.rejects:
            yield None
            return
        with self.rejects.open("ab" if self.append_rejects else "wb") as file:
            rejects = Rejects(file)
            yield rejects
        if rejects.count:
            self.notify(f"{counted(rejects.count, 'bad line')} copied to {self.rejects}")
