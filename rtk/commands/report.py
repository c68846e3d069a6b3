from collections.abc import Iterator
from typing import Annotated, Literal

from rtk.commands.base import ParallelFilter
from rtk.commands.options import File, Option, path_of


class Report(ParallelFilter):
    """Summarise the events that detect found, or say what is new and growing in a period.

    Events come in order of first appearance, unless sorted. Records with no event are left out. A line such as
    {"op":"merge","events":[3,7]}, anywhere in the input, makes those events one. A few dates that lie far from the
    others count neither for an event's range nor as the latest story.

    Reads: `event`; and `id`, `time`, `title`, `text`, `tokens`, `weights`, `new`, `duplicate_of`, `url` and `source`
    where present.

    Writes: one line an event: `event`, `size`, `first_time`, `last_time`, its heaviest `terms`, the `headline` of its
    most central story, and `distinct`, its size without copies. With a period, only the events that have stories in
    it, with the terms and the headline of those; also `recent`, how many they are; `growth`, the distinct ones less
    those of the equally long period before; and `new`, whether the event began in the period.

    Streams: no.
    """

    examples = """
    rtk detect examples/news.jsonl | rtk report --html events.html
    rtk detect examples/news.jsonl | rtk report --since 3d --sort growth --top 5 --table
    """

    since: Annotated[
        str | None, Option("The period's start: a time, or a duration (24h, 7d) back from the latest story.", "TIME")
    ] = None
    until: Annotated[str | None, Option("The period's end, likewise. A date means the end of that day.", "TIME")] = None
    sort: Annotated[
        Literal["size", "growth", "latest", "first"] | None,
        Option("The order of events. Without a period, growth is that of the last 24 hours."),
    ] = None
    top: Annotated[int | None, Option("Only so many events: the largest, unless sorted otherwise.", least=1)] = None
    min_size: Annotated[int, Option("Only events of this size or more.", least=1)] = 1
    terms: Annotated[int, Option("Terms to give for each event.", least=1)] = 8
    table: Annotated[bool, Option("Write aligned text for people, not JSON.", in_python=False)] = False
    html: Annotated[
        File,
        Option("Also write these events and their articles as a page that works offline.", writes="a web page"),
    ] = None

    def run(self) -> Iterator[bytes]:
        from rtk.runtime.reporting import Choice, read_bound, report

        since, until = read_bound("--since", self.since), read_bound("--until", self.until)
        choice = Choice(since, until, self.sort, self.top, self.min_size)
        return report(self.source, choice, self.terms, path_of(self.html), self.table)
