"""From records to a table, on standard output or in a file."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from rtk.errors import DataError, UsageError, counted
from rtk.io.columns import listed
from rtk.io.exporters.cells import LONGEST_CELL
from rtk.io.exporters.delimited import delimited
from rtk.io.exporters.table import Row, Table, to_row
from rtk.io.files import replace_file
from rtk.io.merges import read_merge
from rtk.io.records import Record
from rtk.runtime.source import Source

MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384
"""Of a sheet in Excel. The header is a row."""

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def exported(source: Source, output: Path | None) -> Iterator[bytes]:
    """Nothing is written before the last record is read, since that may bring a column, or a failure."""
    ending = output.suffix.lower() if output else ".csv"
    if ending not in (*_SEPARATORS, ".xlsx"):
        raise UsageError("--output writes .csv, .tsv or .xlsx: name the file accordingly")
    table = _read(source, must_fit=ending == ".xlsx")
    if ending == ".xlsx":
        from rtk.io.exporters.workbook import workbook

        parts = iter([workbook(table)])
    else:
        parts = delimited(table, _SEPARATORS[ending])
    if output:
        replace_file(output, *parts)
    else:
        yield from parts


def _read(source: Source, must_fit: bool) -> Table:
    table = Table(source.fields or ())
    merges_left_out = 0
    for documents in source.batches({"row": partial(_read_row, fields=source.fields)}):
        for row in documents.answers["row"]:
            if row is None:
                merges_left_out += 1
            else:
                table.add(row)
        if must_fit and (excess := _excess(table)):
            raise DataError(f"{excess}: write .csv, or export less")
    if excess := _excess(table):
        source.notify(f"{excess}, so it will not show all of this table")
    if merges_left_out:
        source.notify(f"left out, since --fields lacks `op` or `events`: {counted(merges_left_out, 'merge line')}")
    if table.long_texts:
        source.notify(
            f"a cell holds {LONGEST_CELL} characters, so further columns, which `rtk import` joins again, "
            f"have the rest of {counted(table.long_texts, 'text')}"
        )
    absent = [name for name in source.fields or () if not any(name in row for row in table.rows)]
    if absent and table.rows:
        source.notify(f"left empty, for being in no record: {listed(absent)}")
    return table


def _read_row(record: Record, fields: Sequence[str] | None) -> Row | None:
    """None for a merge that would lose its own fields, and so pass for a story."""
    row = to_row(record, fields)
    keeps_its_fields = "op" in row and "events" in row
    return None if not keeps_its_fields and read_merge(record) else row


def _excess(table: Table) -> str | None:
    if len(table.rows) >= MOST_ROWS:
        return f"Excel takes at most {MOST_ROWS - 1} records"
    if len(table.header()) > MOST_COLUMNS:
        return f"Excel takes at most {MOST_COLUMNS} columns"
    return None
