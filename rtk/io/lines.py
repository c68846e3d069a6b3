"""Whatever lines have arrived, from files and pipes."""

import fcntl
import io
import os
import select
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from rtk.errors import BadLineError
from rtk.io.compressed import READ_ERRORS, unpacked

CHUNK_BYTES = 1 << 20
MOST_BLOCKS, ENOUGH_LINES = 4, 600
LONGEST_LINE = 1 << 27
TOO_LONG = f"longer than the limit of {LONGEST_LINE >> 20} MiB"
STANDARD_INPUT = "standard input"
_SAMPLE_BYTES = 1 << 16
_SMALL_PIPE = 1 << 14
"""What a pipe holds where it cannot be widened."""
_IDLE_SECONDS, _REFILL_SECONDS = 0.25, 0.005


class Chunk(NamedTuple):
    """A chunk with no lines means that the reader is about to wait, so whatever is held should be written."""

    name: str
    number: int
    """Of its first line."""
    lines: list[bytes]
    overlong: bool = False
    """It is a piece of one line that is past the limit."""
    unfinished: bool = False
    """Its last line had no newline, so it may still be being written."""
    replayed: bool = False
    """It comes from a journal: a run that was cut short has already taken it."""

    @property
    def starts_source(self) -> bool:
        return self.number == 1 and bool(self.lines) and not self.replayed


def cut(chunk: Chunk, place: int) -> tuple[Chunk, Chunk]:
    """The lines before a place, and the rest."""
    before = chunk._replace(lines=chunk.lines[:place], unfinished=False)
    return before, chunk._replace(number=chunk.number + place, lines=chunk.lines[place:])


def read_chunks(paths: Sequence[str]) -> Iterator[Chunk]:
    for path in paths:
        name = STANDARD_INPUT if path == "-" else path
        try:
            yield from _split(name, read_blocks(path))
        except READ_ERRORS as error:
            raise BadLineError(f"{name}: {getattr(error, 'strerror', None) or error}") from None


def widen_pipe(descriptor: int) -> None:
    """A larger pipe makes larger batches, and lets neighbouring commands work side by side."""
    with suppress(OSError, AttributeError):
        fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, CHUNK_BYTES)


def read_blocks(path: str) -> Iterator[bytes]:
    """Bytes as they come, with an empty block before each wait."""
    if path.lower().endswith(".gz"):
        yield from unpacked(path)
        return
    with open(0 if path == "-" else path, "rb", buffering=0, closefd=path != "-") as file:
        widen_pipe(file.fileno())
        patience = 0.0
        while True:
            if not select.select([file], [], [], patience)[0]:
                patience = _IDLE_SECONDS
                yield b""
            elif block := _read_batch(file.fileno()):
                patience = 0.0
                yield block
            else:
                return


def _read_batch(descriptor: int) -> bytes:
    """Much of a stage's work is for each different term of a batch, so a batch of a few lines is costly.

    More is therefore read, but only from a writer that keeps the pipe full.
    """
    blocks = [os.read(descriptor, CHUNK_BYTES)]
    sample = blocks[0][:_SAMPLE_BYTES]
    bytes_a_line = len(sample) // (sample.count(b"\n") + 1)
    missing = min(max(ENOUGH_LINES * bytes_a_line, CHUNK_BYTES), MOST_BLOCKS * CHUNK_BYTES) - len(blocks[0])
    while missing >= _SMALL_PIPE and len(blocks[-1]) >= _SMALL_PIPE:
        if not select.select([descriptor], [], [], _REFILL_SECONDS)[0]:
            break
        blocks.append(os.read(descriptor, missing))
        missing -= len(blocks[-1])
    return b"".join(blocks)


def _split(name: str, blocks: Iterator[bytes]) -> Iterator[Chunk]:
    number, partial, overlong = 1, bytearray(), False
    for block in blocks:
        if not block:
            yield Chunk(name, number, [])
            continue
        first_end = block.find(b"\n")
        if overlong or len(partial) + (first_end if first_end >= 0 else len(block)) > LONGEST_LINE:
            head, newline, rest = block.partition(b"\n")
            yield Chunk(name, number, [bytes(partial) + head + newline], overlong=True)
            partial.clear()
            overlong, block, number = not newline, rest, number + len(newline)
        lines = io.BytesIO(block).readlines()
        unended = lines.pop() if lines and not block.endswith(b"\n") else b""
        if lines:
            lines[0] = bytes(partial) + lines[0]
            partial.clear()
            if b"\r" in block or b"\r" in lines[0]:
                lines = b"".join(lines).splitlines(keepends=True)
            yield Chunk(name, number, lines)
            number += len(lines)
        partial += unended
    if overlong:
        yield Chunk(name, number, [b"\n"], overlong=True)
    elif partial:
        yield Chunk(name, number, (bytes(partial) + b"\n").splitlines(keepends=True), unfinished=True)
