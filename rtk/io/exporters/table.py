"""Records of differing fields as one table."""

from collections.abc import Iterator, Sequence

from rtk.io.exporters.cells import LONGEST_CELL, Cell, continuation, parts_of, to_cell
from rtk.io.records import Record

Row = dict[str, Cell]


def to_row(record: Record, fields: Sequence[str] | None) -> Row:
    return {name: to_cell(name, written) for name, written in record.items() if fields is None or name in fields}


class Table:
    """A column for each field, in order of first appearance. A text too long for a cell goes on in further columns."""

    def __init__(self, fields: Sequence[str] = ()) -> None:
        self.rows: list[Row] = []
        self.continuations = dict.fromkeys(fields, 0)
        """For each field, how many further columns it needs."""
        self.long_texts = 0

    def add(self, row: Row) -> None:
        for name, cell in list(row.items()):
            self.continuations.setdefault(name, 0)
            if isinstance(cell, str) and 2 * len(cell) >= LONGEST_CELL:
                row[name], *rest = parts_of(cell)
                row |= {continuation(name, number): part for number, part in enumerate(rest, 1)}
                self.continuations[name] = max(self.continuations[name], len(rest))
                self.long_texts += bool(rest)
        self.rows.append(row)

    def header(self) -> list[str]:
        names = []
        for name, count in self.continuations.items():
            names += [name, *(continuation(name, number) for number in range(1, count + 1))]
        return list(dict.fromkeys(names))

    def body(self) -> Iterator[list[Cell]]:
        names = self.header()
        return ([row.get(name) for name in names] for row in self.rows)
