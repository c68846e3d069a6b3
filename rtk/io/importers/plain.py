"""A document a line, with or without a label."""

import re
from collections.abc import Iterator
from dataclasses import replace

from rtk.errors import DataError
from rtk.io.importers.cells import looks_numeric
from rtk.io.importers.delimited import split_lines
from rtk.io.importers.rows import Options, Row
from rtk.io.importers.tables import NO_HEADER, Line, table_rows

_AS_TABLE = f"for a table with no header, {NO_HEADER}"
_FEWEST_DIVIDED_ONCE = 10
_FASTTEXT_MARK = "__label__"
_FASTTEXT_LABEL = re.compile(rf"(?<!\S){_FASTTEXT_MARK}([^\s,]+)(?:\s*,(?!\S)|,)?")
_ODD_SEPARATOR = re.compile(r"[_|!#$@^~:*=&%]{2,}|[|\x01\x1f]")


def line_rows(lines: list[str], options: Options) -> Iterator[Row]:
    """Where most lines have a tab, one side of it is the label."""
    filled = [stripped for line in lines if (stripped := line.strip())]
    if sum(_FASTTEXT_MARK in line for line in filled) * 2 > len(filled):
        return fasttext_rows(lines)
    if sum("\t" in line for line in filled) * 2 > len(filled):
        return _labelled_rows(lines, options)
    if separator := _separator_in(filled):
        raise DataError(f"every line is divided by {separator!r}: name it with --separator, or use --format lines")
    endings = [re.search(r'[,;]"?(\w{1,20})"?\s*$', line[-30:]) for line in filled]
    if len(filled) > 3 and all(endings) and len({found[1] for found in endings if found}) < 0.9 * len(filled):
        raise DataError(f"every line ends like a table's row: {_AS_TABLE}, or else use --format lines")
    return unlabelled_rows(lines)


def _separator_in(lines: list[str]) -> str | None:
    """Signs that stand equally often inside every line. Once in each of a few lines may be a habit of writing."""
    if len(lines) < 3:
        return None
    for signs in dict.fromkeys(_ODD_SEPARATOR.findall(lines[0][:10_000])):
        count = lines[0].count(signs)
        if any(line.count(signs) != count or line.startswith(signs) for line in lines):
            continue
        # Those at the end divide nothing. They count above, since a table's last cell may be empty.
        inside = [line.rstrip(signs + " ").count(signs) for line in lines]
        if inside.count(0) * 2 < len(lines) and (max(inside) > 1 or len(lines) >= _FEWEST_DIVIDED_ONCE):
            return str(signs)
    return None


def fasttext_rows(lines: list[str]) -> Iterator[Row]:
    """Labels may stand anywhere in the line. Several make a list."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            labels = list(dict.fromkeys(_FASTTEXT_LABEL.findall(line)))
            cells = {
                "label": labels if len(labels) > 1 else "".join(labels),
                "text": _FASTTEXT_LABEL.sub("", line).strip(),
            }
            yield Row(f"line {number}", cells, line, named=True)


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


def _labelled_rows(lines: list[str], options: Options) -> Iterator[Row]:
    rows = [line for line in split_lines(lines, "\t", options.quotes) if line.filled]
    pairs = [line.cells for line in rows if len(line.cells) > 1]
    first, second = [cells[0] for cells in pairs], [cells[1] for cells in pairs]
    names = ("label", "text") if _label_is_first(first, second) else ("text", "label")
    for line in rows:
        if line.fault or len(line.cells) < 2 or "".join(line.cells[2:]).strip():
            cause = f"not one text and one label with a tab between them: {_AS_TABLE}"
            yield Row(line.place, {}, line.text, line.fault or cause)
        else:
            yield Row(line.place, dict(zip(names, map(str.strip, line.cells))), line.text, named=True)


def headless_rows(lines: list[Line], options: Options) -> Iterator[Row] | None:
    """If the first row is like the others: the text is the wordiest column, and the label one that repeats."""
    rows = [line.cells for line in lines if line.filled and len(line.cells) > 1][:1000]
    columns = {str(number): cells for number, cells in enumerate(zip(*rows), 1)}
    numeric = [name for name, cells in columns.items() if all(map(looks_numeric, cells))]
    repeating = [name for name, cells in columns.items() if all(cells) and len(set(cells)) <= 0.7 * len(cells)]
    worded = [name for name in columns if name not in numeric + repeating]
    first_is_data = numeric or any(columns[name][0] in columns[name][1:] for name in repeating)
    mostly_numbers = len(numeric) > 2 * len(worded) + 2
    if not worded or mostly_numbers or (options.header and not first_is_data):
        return None
    # Keywords may run longer than a headline, but some rows have none.
    filled = [name for name in columns if name not in numeric and all(columns[name])] or worded
    found = {"text": max(filled, key=lambda name: sum(map(len, set(columns[name]))))}
    # A code often stands beside the name of its class.
    labels = [name for name in repeating if len(set(columns[name])) > 1 and name != found["text"]]
    labels = [name for name in labels if name not in numeric] or labels
    if len(labels) == 1:
        found["label"] = labels[0]
    taken = " ".join(f"--{field} {name}" for field, name in found.items())
    options.notices.add(f"found no header, and read the table as with --no-header {taken}")
    fields = {name: field for field, name in found.items()}
    return (
        Row(
            row.place,
            {fields.get(name, name): cell for name, cell in row.cells.items()},
            row.original,
            row.fault,
            named=True,
        )
        for row in table_rows(lines, replace(options, columns=found, header=False))
    )
