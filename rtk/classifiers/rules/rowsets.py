"""Sets of rows as the bits of an integer, so that & intersects them and `bit_count` counts them."""

import numpy as np

from rtk.core.arrays import Array

Rows = int


def rows_of(marks: Array) -> Rows:
    return int.from_bytes(np.packbits(marks, bitorder="little").tobytes(), "little")


def marks_of(rows: Rows, count: int) -> Array:
    return np.unpackbits(words_of(rows, count).view(np.uint8), count=count, bitorder="little").view(bool)


def words_of(rows: Rows, count: int) -> Array:
    """The same bits as machine words, for work on many sets at once. `count` is that of all rows."""
    return np.frombuffer(rows.to_bytes((count + 63) // 64 * 8, "little"), "<u8")


def rows_in(words: Array) -> Rows:
    return int.from_bytes(words.tobytes(), "little")
