"""Which importer reads a file, and which files a folder holds."""

import io
import os
import re
from collections.abc import Iterator
from pathlib import Path

from rtk.errors import DataError
from rtk.io.files import read_bytes, to_text
from rtk.io.importers import tables, texts
from rtk.io.importers.rows import Format, Options, Row

_FORMATS: dict[str, Format] = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "xlsx"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    ".csv": "csv",
}
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FENCE = re.compile(r"```\w*\s*")  # around data pasted from a chat or a notebook
_CLUTTER = re.compile(r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini", re.IGNORECASE)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def readable(name: object) -> str:
    """A file name as text. Archives made on Chinese Windows leave names in GB18030."""
    raw = os.fsencode(str(name))
    return str(name) if str(name).isprintable() else to_text(raw)


def files_under(path: Path) -> list[tuple[Path, str | None]]:
    """Each file with the label that its folder gives it. Loose files beside the class folders get none."""
    found = []
    for folder, folders, names in os.walk(path, onerror=_unreadable, followlinks=True):
        folders[:] = sorted(name for name in folders if not _CLUTTER.fullmatch(name))
        label = None if folders and Path(folder) == path else readable(Path(os.path.abspath(folder)).name)
        found += [(Path(folder, name), label) for name in sorted(names) if not _CLUTTER.fullmatch(name)]
    return found


def _unreadable(error: OSError) -> None:
    raise DataError(f"{error.filename}: {error.strerror}")


def rows_of(path: Path, options: Options, in_folder: bool) -> Iterator[Row]:
    """Errors name the line but not the file. A text file in a folder is one document."""
    data, suffix = read_bytes(path), _suffix(path)
    kind = options.format or _FORMATS.get(suffix) or ("text" if in_folder and suffix != ".tsv" else None)
    if data.startswith(_WORKBOOK_STARTS):
        return tables.workbook_rows(data, options)
    text = to_text(data, options.encoding).removesuffix("\x1a")
    if kind == "text":
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        return iter([Row("line 1", {"text": text, "source": readable(path)}, named=True)])
    lines = ["\n" if _FENCE.fullmatch(line) else line for line in io.StringIO(text, newline="")]
    if kind == "json" or (kind is None and re.match(r'\s*(\{\s*["}]|\[\s*[{"\]])', text)):
        return texts.json_rows(lines, options)
    if kind == "lines":
        return texts.plain_rows(lines)
    separator, known, columns = tables.find_separator(lines, options)
    plain_text = (known == 0 or columns < 2) and options.header and not options.columns and not options.values
    if kind is None and plain_text and not (suffix == ".tsv" and (known or columns > 2)):
        return texts.line_rows(lines)
    if kind == "xlsx" and not known and text.strip():  # Some sites export tab-separated text under this name.
        raise DataError("not a readable spreadsheet")
    return tables.delimited_rows(lines, "\t" if kind == "tsv" else separator, options)
