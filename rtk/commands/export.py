from collections.abc import Iterator
from typing import Annotated

from rtk.commands.base import Filter
from rtk.commands.options import File, Option, path_of


class Export(Filter):
    """Write records as a table that Excel opens.

    Chinese stays intact. Long ids, leading zeros and text such as =1+1 stay text, and no formula in the data runs.
    Times become dates, `terms` a plain list, and other lists and objects their JSON. `rtk import` reads the table back.

    Reads: any records.

    Writes: CSV, or the file that --output names: a row for each record, and a column for each field, or for each of
    --fields in that order. After a failure there is no table, and an older file stays as it was.

    Streams: no.
    """

    examples = """
    rtk detect examples/news.jsonl | rtk report | rtk export --output events.xlsx
    rtk detect examples/news.jsonl | rtk export --fields event,time,title >stories.csv
    """

    output: Annotated[File, Option("Write this file, as its ending says: .csv, .tsv or .xlsx.", writes="a table")] = (
        None
    )

    def run(self) -> Iterator[bytes]:
        from rtk.runtime.exporting import exported

        return exported(self.source, path_of(self.output))
