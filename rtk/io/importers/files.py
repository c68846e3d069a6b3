"""Which importer reads a file, and which files a folder holds."""

import io
import os
import re
from collections.abc import Iterator
from pathlib import Path

from rtk.core.choices import Format
from rtk.errors import DataError
from rtk.io.files import read_bytes, to_text
from rtk.io.importers import delimited, json_layouts, plain, tables, workbooks
from rtk.io.importers.rows import Options, Row

_FORMATS: dict[str, Format] = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "xlsx"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    ".csv": "csv",
}
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FENCE = re.compile(r"```\w*\s*")  # around data pasted from a chat or a notebook
_SPLITS = {"train", "training", "test", "testing", "dev", "val", "valid", "训练集", "测试集", "验证集"}
_CLUTTER = re.compile(r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini", re.IGNORECASE)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def readable(name: object) -> str:
    """A file name as text. Archives made on Chinese Windows leave names in GB18030."""
    raw = os.fsencode(str(name))
    return str(name) if str(name).isprintable() else to_text(raw)


def files_under(path: Path) -> list[tuple[Path, str | None]]:
    """Each file with its label: the outermost folder below `path` that is not a split such as train or test.

    Loose files have the name of `path` itself, or none if class folders stand beside them.
    """
    found, visited = [], {path.resolve()}
    for folder, folders, names in os.walk(path, onerror=_unreadable, followlinks=True):
        fresh = {Path(folder, name).resolve(): name for name in folders if not _CLUTTER.fullmatch(name)}
        folders[:] = sorted(name for place, name in fresh.items() if place not in visited)
        visited |= fresh.keys()
        below = Path(folder).relative_to(path).parts or (() if folders else (Path(os.path.abspath(path)).name,))
        label = next((readable(name) for name in below if name.lower() not in _SPLITS), None)
        found += [(Path(folder, name), label) for name in sorted(names) if not _CLUTTER.fullmatch(name)]
    return found


def _unreadable(error: OSError) -> None:
    raise DataError(f"{error.filename}: {error.strerror}")


def _unfenced(lines: list[str]) -> list[str]:
    """Only a fence around the whole file goes. One further in is part of some document."""
    filled = [place for place, line in enumerate(lines) if line.strip()]
    if len(filled) > 1 and all(_FENCE.fullmatch(lines[place]) for place in (filled[0], filled[-1])):
        lines[filled[0]] = lines[filled[-1]] = "\n"
    return lines


def rows_of(path: Path, options: Options, in_folder: bool) -> Iterator[Row]:
    """Errors name the line but not the file. A text file in a folder is one document."""
    data, suffix = read_bytes(path), _suffix(path)
    kind = options.format or _FORMATS.get(suffix) or ("text" if in_folder and suffix != ".tsv" else None)
    if data.startswith(_WORKBOOK_STARTS):
        return workbooks.workbook_rows(data, options)
    # In an encoding that the user named, a broken byte spoils only its own row.
    text = to_text(data, options.encoding, "surrogateescape" if options.encoding else "strict").removesuffix("\x1a")
    if kind == "text":
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        return iter([Row("line 1", {"text": text, "source": readable(path)}, readable(path), named=True)])
    lines = _unfenced(io.StringIO(text, newline="").readlines())
    if kind == "json" or (kind is None and re.match(r'\s*(\{\s*["}]|\[\s*[{"\]])', text)):
        return json_layouts.json_rows(lines, options)
    if kind == "lines":
        return plain.unlabelled_rows(lines)
    layout = delimited.find_layout(lines, options)
    asked_for = options.columns or options.values or not options.header
    headed = layout.known and (suffix == ".tsv" or (layout.columns > 1 and layout.regular))
    if kind is None and not asked_for and not headed and not (suffix == ".tsv" and layout.columns > 2):
        return plain.line_rows(lines)
    if kind == "xlsx" and not layout.known and text.strip():  # Some sites export tab-separated text under this name.
        raise DataError("not a readable spreadsheet")
    return tables.table_rows(delimited.split_lines(lines, "\t" if kind == "tsv" else layout.separator), options)
