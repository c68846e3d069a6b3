from pathlib import Path
from typing import Annotated

from rtk.cli import options, streams

EXAMPLES = """\b
Examples:
  rtk detect examples/news.jsonl | rtk report --html events.html
"""


def command(
    files: options.Files = None,
    terms: Annotated[int, options.count_option("--terms", "Terms to give for each event.")] = 8,
    html: Annotated[
        Path | None,
        options.file_option("--html", "Also write a page that works offline: timeline, search and articles."),
    ] = None,
    jobs: options.Jobs = None,
    fields: options.Fields = None,
    rejects: options.Rejects = None,
) -> None:
    """Summarise the events that detect found.

    Events come in order of first appearance. Records with no event are left out.

    Reads: `event`; and `id`, `time`, `title`, `text`, `tokens` and `weights` where present.

    Writes: one line an event: `event`, `size`, `first_time`, `last_time`, its heaviest `terms`, and the `headline`
    of its most central story.

    Streams: no.
    """
    from rtk.runtime.report import report

    streams.write(report(streams.source(files, fields, rejects, jobs), terms=terms, html=html))
