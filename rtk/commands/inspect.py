from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from rtk.commands.base import Command
from rtk.commands.options import Names, Option
from rtk.errors import UsageError


class Inspect(Command):
    """Show what a model or a state holds.

    It changes nothing, so it may look at a state that another command is using, as of its last checkpoint.

    Reads: one model file.

    Writes: one line on the model: its `command`, its `format`, its settings, the `stages` that it runs itself, and
    counts of what it has learnt. Then one line for each live event, topic, class, rule or selected term.

    Streams: no.
    """

    examples = """
    rtk detect --state feed.rtk examples/news.jsonl >/dev/null
    rtk inspect --table feed.rtk
    """
    arguments = ("model", "A file that --save or --state wrote.")

    table: Annotated[bool, Option("Write aligned text for people, not JSON.", in_python=False)] = False
    fields: Annotated[Names, Option("Of the lines after the first, write only these fields.", "A,B", commas=True)] = ()

    def run(self) -> Iterator[bytes]:
        from rtk.runtime.inspecting import inspected

        if len(self.source.paths) != 1 or self.source.paths[0] == Path("-"):
            raise UsageError("give one model file")
        return inspected(self.source.paths[0], self.fields or None, self.table)
