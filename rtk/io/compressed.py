"""Reading gzip files, and how far any compressed file may expand."""

import gzip
import io
import zlib
from collections.abc import Iterator

BLOCK_BYTES = 1 << 20
LARGEST_RATIO = 100
"""Text shrinks to a tenth at best, unless it is one thing over and over."""
ALLOWED_AT_ANY_RATIO = 64 << 20
LARGEST_UNPACKED = 1 << 30
"""For a file that is held in memory whole."""

TOO_DENSE = f"expands more than the limit of {LARGEST_RATIO} times"
TOO_LARGE = f"expands to more than the limit of {LARGEST_UNPACKED >> 30} GiB"
USE_ZCAT = "if that is meant, pipe it through zcat"
READ_ERRORS = (OSError, EOFError, zlib.error)


class _CountingFile(io.FileIO):
    """A named pipe cannot tell its position."""

    taken = 0

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        self.taken += len(data)
        return data


def unpacked(path: str) -> Iterator[bytes]:
    """Blocks of the content; of a damaged file too, all that can be read.

    What expands too far is held back, so that the refusal does not wait for the work on it.
    """
    held = bytearray()
    with _CountingFile(path) as file, gzip.open(file) as packed:
        ended = False
        while not ended:
            size, taken = len(held), file.taken
            try:
                while len(held) < size + BLOCK_BYTES and not ended:
                    part = packed.read1(BLOCK_BYTES)
                    held += part
                    ended = not part
            except READ_ERRORS:
                yield from _blocks(held)
                raise
            if ended or len(held) - size <= LARGEST_RATIO * (file.taken - taken):
                yield from _blocks(held)
                held = bytearray()
            elif len(held) > ALLOWED_AT_ANY_RATIO:
                raise gzip.BadGzipFile(f"{TOO_DENSE}: {USE_ZCAT}")


def _blocks(data: bytearray) -> Iterator[bytes]:
    size = 2 * BLOCK_BYTES  # An ordinary block is a little over its size, and stays whole.
    return (bytes(data[start : start + size]) for start in range(0, len(data), size))
