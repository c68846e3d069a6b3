"""A document a line, with or without a label."""

import re
from collections.abc import Iterator

from rtk.errors import DataError
from rtk.io.importers.delimited import split_lines
from rtk.io.importers.rows import Row

_AS_TABLE = "for a table with no header, name its columns as in --no-header --text 1 --label 2"


def line_rows(lines: list[str]) -> Iterator[Row]:
    """Where most lines have a tab, one side of it is the label."""
    filled = [line for line in lines if line.strip()]
    if sum("\t" in line.strip() for line in filled) * 2 > len(filled):
        return _labelled_rows(lines)
    endings = [re.search(r'[,;]"?(\w{1,20})"?\s*$', line[-30:]) for line in filled]
    if len(filled) > 3 and all(endings) and len({found[1] for found in endings if found}) < 0.9 * len(filled):
        raise DataError(f"every line ends like a table's row: {_AS_TABLE}, or else use --format lines")
    return unlabelled_rows(lines)


def unlabelled_rows(lines: list[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield Row(f"line {number}", {"text": line.strip()}, line, named=True)


def _label_is_first(first: list[str], second: list[str]) -> bool:
    """The label is the side with fewer different values; failing that, the far shorter one, or the second."""
    if len(set(first)) != len(set(second)):
        return len(set(first)) < len(set(second))
    left, right = "".join(first), "".join(second)
    if right.isascii() and not left.isascii():
        return False
    return len(left) * 2 < len(right.encode(errors="replace"))


def _labelled_rows(lines: list[str]) -> Iterator[Row]:
    rows = [line for line in split_lines(lines, "\t") if line.filled]
    first, second = ([line.cells[side] for line in rows if len(line.cells) > 1] for side in (0, 1))
    names = ("label", "text") if _label_is_first(first, second) else ("text", "label")
    for line in rows:
        if len(line.cells) < 2 or "".join(line.cells[2:]).strip():
            yield Row(line.place, {}, line.text, f"not one text and one label with a tab between them: {_AS_TABLE}")
        else:
            yield Row(line.place, dict(zip(names, map(str.strip, line.cells))), line.text, named=True)
