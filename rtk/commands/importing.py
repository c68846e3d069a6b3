import re
from collections.abc import Iterator
from typing import Annotated

from rtk.commands.base import Filter
from rtk.commands.options import Names, Option
from rtk.core.choices import DateOrder, Format, Quotes
from rtk.errors import UsageError


class Import(Filter):
    """Turn tables, JSON and text files into records.

    It takes CSV, TSV, spreadsheets, ARFF, JSON in any layout, one document a line (also text<TAB>label, and
    fastText's lines), and folders of text files, where the folder's name is the label. It finds the encoding, the
    separator, the header row, and the usual column names in English and Chinese. Whatever it skips, leaves out
    or cannot read as a time, it reports in a line on standard error.

    Reads: any of those files.

    Adds: `id` (made up if there is none), `label`, `time` (as ISO 8601), `title`, `text`, and `values` with their
    names in `columns`, as far as the file has them. A value is a number, a string (nominal) or null (missing). Other
    columns are kept.

    Streams: no; it reads one whole file at a time.
    """

    examples = """
    rtk import examples/news.csv | rtk detect | rtk report
    rtk import --text 标题 examples/news.csv --fields id,text
    rtk import examples/loans.csv --fields label,values
    """
    arguments = ("files", "Files or folders. None, or -, is standard input.")

    text: Annotated[str | None, Option("The column that holds the text.", "NAME")] = None
    title: Annotated[str | None, Option("The column that holds the title.", "NAME")] = None
    time: Annotated[str | None, Option("The column that holds the time.", "NAME")] = None
    label: Annotated[str | None, Option("The column that holds the label.", "NAME")] = None
    id: Annotated[str | None, Option("The column that holds the id.", "NAME")] = None
    values: Annotated[
        Names,
        Option(
            "The attributes of a table. Default: if there is no text, all but ids and free text.", "A,B", commas=True
        ),
    ] = ()
    nominal: Annotated[Names, Option("Columns whose numbers are codes, and no amounts.", "A,B", commas=True)] = ()
    missing: Annotated[
        Names, Option("More words for a missing value, besides the likes of ? and NA.", "A,B", commas=True)
    ] = ()
    label_separator: Annotated[str | None, Option("Make a list of each label, divided at this: | for A|B.", "TEXT")] = (
        None
    )
    encoding: Annotated[str | None, Option("Such as gb18030. Default: detected.", "NAME")] = None
    format: Annotated[
        Format | None,
        Option("`lines` is a document a line, and `text` a document a file. Default: by name and content."),
    ] = None
    separator: Annotated[str | None, Option("What divides the cells, such as _!_ or \\t. Default: found.", "TEXT")] = (
        None
    )
    quotes: Annotated[
        Quotes | None, Option("`paired` quotes enclose a cell; `literal` ones are text. Default: by the content.")
    ] = None
    sheet: Annotated[str | None, Option("Default: each one with a known column.", "NAME")] = None
    header: Annotated[bool, Option("The table has none: its columns are 1, 2, 3 …")] = True
    date_order: Annotated[DateOrder | None, Option("How to read 01/02/2024, if the file does not settle it.")] = None

    def run(self) -> Iterator[bytes]:
        from rtk.io.importers.rows import Options
        from rtk.runtime.importing import imported

        if self.label_separator == "":
            raise UsageError("--label-separator must not be empty")
        named = {"text": self.text, "title": self.title, "time": self.time, "label": self.label, "id": self.id}
        columns = {field: column for field, column in named.items() if column is not None}
        options = Options(
            columns,
            list(self.values),
            list(self.nominal),
            [word.strip() for word in self.missing],
            label_separator=self.label_separator,
            encoding=self.encoding,
            format=self.format,
            sheet=self.sheet,
            header=self.header,
            date_order=self.date_order,
            separator=self._separator(),
            quotes=self.quotes,
        )
        return imported(self.source, options)

    def _separator(self) -> str | None:
        """With the escapes that a shell leaves as they are."""
        if self.separator is None:
            return None
        separator = re.sub(r"\\x([0-7][0-9a-fA-F])", lambda code: chr(int(code[1], 16)), self.separator)
        if not separator or re.search(r'["\r\n]', separator):
            raise UsageError("--separator must not be empty, nor hold a quote or a line break")
        if self.format not in (None, "csv", "tsv"):
            raise UsageError(f"--separator does not go with --format {self.format}")
        return separator.replace("\\t", "\t")
