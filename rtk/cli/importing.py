from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from rtk.cli import options, streams

EXAMPLES = """\b
Examples:
  rtk import examples/news.csv | rtk detect | rtk report
  rtk import --text 标题 examples/news.csv --fields id,text
"""


def _column(field: str) -> Any:
    return Option(f"--{field}", metavar="NAME", help=f"The column that holds the {field}.")


def command(
    files: Annotated[list[Path] | None, Argument(help="Files or folders. None, or -, is standard input.")] = None,
    text: Annotated[str | None, _column("text")] = None,
    title: Annotated[str | None, _column("title")] = None,
    time: Annotated[str | None, _column("time")] = None,
    label: Annotated[str | None, _column("label")] = None,
    id: Annotated[str | None, _column("id")] = None,
    values: Annotated[
        str | None,
        Option("--values", metavar="A,B", help="The numeric columns. Default: every numeric one, if there is no text."),
    ] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="Such as gb18030. Default: detected.")] = None,
    format: Annotated[
        Literal["csv", "tsv", "xlsx", "json", "lines", "text"] | None,
        Option(help="`lines` is a document a line, and `text` a document a file. Default: by name and content."),
    ] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="Default: each one with a known column.")] = None,
    no_header: Annotated[bool, options.flag("--no-header", "The table has none: its columns are 1, 2, 3 …")] = False,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None,
        Option(help="How to read 01/02/2024, if the file does not settle it."),
    ] = None,
    fields: options.Fields = None,
    rejects: options.Rejects = None,
) -> None:
    """Turn tables, JSON and text files into records.

    It takes CSV, TSV, spreadsheets, JSON in any layout, one document a line (also text<TAB>label), and
    folders of text files, where the folder's name is the label. It finds the encoding, the separator, the
    header row, and the usual column names in English and Chinese.

    Reads: any of those files.

    Adds: `id` (made up if there is none), `label`, `time` (as ISO 8601), `title`, `text` and `values`, as far as
    the file has them. Other columns are kept.

    Streams: no; it reads one whole file at a time.
    """
    from rtk.runtime.importing import import_files

    output = import_files(
        streams.source(files, fields, rejects),
        text=text,
        title=title,
        time=time,
        label=label,
        id=id,
        values=options.listed(values),
        encoding=encoding,
        format=format,
        sheet=sheet,
        header=not no_header,
        date_order=date_order,
    )
    streams.write(output)
