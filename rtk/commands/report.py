from collections.abc import Iterator
from typing import Annotated

from rtk.commands.base import ParallelFilter
from rtk.commands.options import File, Option, path_of


class Report(ParallelFilter):
    """Summarise the events that detect found.

    Events come in order of first appearance. Records with no event are left out.

    Reads: `event`; and `id`, `time`, `title`, `text`, `tokens` and `weights` where present.

    Writes: one line an event: `event`, `size`, `first_time`, `last_time`, its heaviest `terms`, and the `headline`
    of its most central story.

    Streams: no.
    """

    examples = """
    rtk detect examples/news.jsonl | rtk report --html events.html
    """

    terms: Annotated[int, Option("Terms to give for each event.", least=1)] = 8
    html: Annotated[
        File, Option("Also write a page that works offline: timeline, search and articles.", writes="a web page")
    ] = None

    def run(self) -> Iterator[bytes]:
        from rtk.runtime.reporting import report

        return report(self.source, self.terms, path_of(self.html))
