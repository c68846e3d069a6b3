"""Records from files and folders of any kind."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rtk.errors import BadLineError, DataError, UpstreamError
from rtk.io.files import display_name
from rtk.io.importers.convert import Converter
from rtk.io.importers.files import file_rows
from rtk.io.importers.folders import files_under, readable
from rtk.io.importers.notices import Notices
from rtk.io.importers.rows import Options, Row
from rtk.io.records import check_limits, encode
from rtk.io.rejects import Rejects
from rtk.runtime.source import Source

_RECORDS_AT_ONCE = 1024


def imported(source: Source, options: Options) -> Iterator[bytes]:
    with source.rejecting() as rejects:
        for top in source.paths:
            options.notices = Notices()
            options.notices.file = display_name(top)
            for path, label in files_under(top, options) if top.is_dir() else [(top, None)]:
                options.notices.file = name = readable(display_name(path), options.encoding)
                held: list[bytes] = []
                try:
                    for line in _lines(path, path != top, label, options, source.fields, rejects):
                        held.append(line)
                        if len(held) == _RECORDS_AT_ONCE:
                            yield b"".join(held)
                            held = []
                except DataError as error:
                    yield b"".join(held)
                    if isinstance(error, UpstreamError):
                        raise
                    raise DataError(f"{name}: {error}") from None
                yield b"".join(held)
            for notice in options.notices.lines():
                source.notify(notice)


def _lines(
    path: Path,
    in_folder: bool,
    label: str | None,
    options: Options,
    fields: Sequence[str] | None,
    rejects: Rejects | None,
) -> Iterator[bytes]:
    name = readable(path, options.encoding)
    rows: list[Row] = []
    failure = None
    try:
        rows.extend(file_rows(path, options, in_folder))
    except DataError as error:
        if in_folder and rejects and not rows:
            rejects.add([f"{name}\n".encode()])
        else:
            failure = error
    converter = Converter(name, rows, options)
    if complaint := converter.survey.unmatched():
        raise DataError(complaint)
    for number, row in enumerate(rows):
        try:
            record = converter.record(row, number, label)
            check_limits(line := encode([record]))
        except ValueError as error:
            if not rejects:
                cause = f"not {options.encoding}" if isinstance(error, UnicodeError) else error
                raise BadLineError(f"{row.place}: {cause}") from None
            rejects.add([row.original.removesuffix("\n").encode(errors="surrogateescape") + b"\n"])
        else:
            yield encode([record], fields) if fields and not row.is_merge else line
    if failure:
        raise failure
    converter.survey.report_unused()
