"""Which importer reads a file."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from rtk.core.choices import Format
from rtk.errors import DataError
from rtk.io.encodings import WESTERN, encoding_of, to_text
from rtk.io.files import read_bytes
from rtk.io.importers import arff, articles, delimited, json_layouts, plain, tables
from rtk.io.importers.folders import readable
from rtk.io.importers.rows import Options, Row

_FORMATS: dict[str, Format] = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "xlsx"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    ".csv": "csv",
    ".arff": "arff",
}
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[{"\]])')
_PAGE_START = re.compile(r"(?i)\s*(<(!doctype html|html|head|meta|body|style|table|\?xml)\b|MIME-Version:)")
_FENCE = re.compile(r"```\w*\s*")  # around data pasted from a chat or a notebook


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _unfenced(lines: list[str]) -> list[str]:
    """Only a fence around the whole file goes. One further in is part of some document."""
    filled = [place for place, line in enumerate(lines) if line.strip()]
    if len(filled) > 1 and all(_FENCE.fullmatch(lines[place]) for place in (filled[0], filled[-1])):
        lines[filled[0]] = lines[filled[-1]] = "\n"
    return lines


def file_rows(path: Path, options: Options, in_folder: bool) -> Iterator[Row]:
    """Errors name the line but not the file. A text file in a folder is one document."""
    data, suffix = read_bytes(path), _suffix(path)
    if data.startswith(_WORKBOOK_STARTS):
        from rtk.io.importers.workbooks import workbook_rows

        return workbook_rows(data, options)
    kind = options.format or ("csv" if options.separator else _FORMATS.get(suffix))
    if kind is None and in_folder and suffix != ".tsv":
        kind = "text"
    text = _decoded(data, options, in_folder)
    del data
    if kind == "text":
        return iter([articles.document_row(text, readable(path, options.encoding))])
    if kind in (None, "xlsx", "csv") and not options.format and _PAGE_START.match(text):
        raise DataError(
            "it is HTML or XML, whatever its name: open it in a spreadsheet and save it as xlsx or CSV, "
            "or take it for one document with --format text"
        )
    lines = _unfenced(io.StringIO(text, newline="").readlines())
    if kind == "json" or (kind is None and _JSON_START.match(text)):
        return json_layouts.json_rows(lines, options)
    if kind == "arff" or (kind is None and arff.START.match(text)):
        return arff.arff_rows(lines, options)
    if kind == "lines":
        return plain.unlabelled_rows(lines)
    if kind == "fasttext":
        return plain.fasttext_rows(lines)
    return _table_or_lines(lines, kind, suffix, options)


def _table_or_lines(lines: list[str], kind: Format | None, suffix: str, options: Options) -> Iterator[Row]:
    layout = delimited.find_layout(lines, options)
    columns_named = options.columns or options.values or options.nominal
    headed = layout.known and (suffix == ".tsv" or (layout.columns > 1 and layout.regular))
    said_to_be_a_table = kind or columns_named or not options.header
    looks_like_a_table = headed or (suffix == ".tsv" and layout.columns > 2)
    if not said_to_be_a_table and not looks_like_a_table:
        if articles.has_head(lines):
            return articles.article_rows(lines, options.notices)
        return plain.line_rows(lines, options)
    if kind == "xlsx" and not layout.known and any(map(str.strip, lines)):  # Some sites export TSV under this name.
        raise DataError("not a readable spreadsheet")
    separator = options.separator or ("\t" if kind == "tsv" else layout.separator)
    grid = delimited.split_lines(lines, separator, options.quotes)
    if options.separator and not layout.known and not columns_named and (rows := plain.headless_rows(grid, options)):
        return rows
    return tables.table_rows(grid, options)


def _decoded(data: bytes, options: Options, in_folder: bool) -> str:
    if options.encoding:  # A broken byte then spoils only its own row.
        text = to_text(data, options.encoding, "surrogateescape")
    else:
        encoding = encoding_of(data, options.folder_encodings if in_folder else ())
        if encoding == WESTERN:
            options.notices.add(f"read as {WESTERN}; if it is another encoding, name that with --encoding")
        text = to_text(data, encoding)
    return text.removesuffix("\x1a")
