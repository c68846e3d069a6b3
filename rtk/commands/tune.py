from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from rtk.commands import shared
from rtk.commands.base import Command
from rtk.commands.options import File, Option
from rtk.errors import DataError, UsageError, counted


class Tune(Command):
    """Teach detect your own idea of an event.

    Give it a stretch of your feed, in order, in which the stories of one event share a `label`. Label the
    one-off stories too, each with a label of its own, and leave out only the label of a record that you cannot
    place. A few hundred labels are enough. Each file is one stream. Judge the result on other days than these.

    Reads: what detect reads, and `label`.

    Writes: a scorer for `rtk detect --scorer`, and nothing on standard output.

    Streams: no.
    """

    examples = """
    rtk tune examples/news.jsonl --save ours.rtk
    rtk detect --scorer ours.rtk examples/news.jsonl | rtk evaluate --table
    """

    save: Annotated[File, Option("The scorer to write. Required.", writes=shared.MODEL)] = None
    scorer: Annotated[File, Option("The scorer to go on from, in place of the built-in one.")] = None
    afresh: Annotated[
        bool, Option("Learn from nothing, not from the built-in scorer. That takes thousands of labels.")
    ] = False
    jobs: shared.Jobs = None
    rejects: shared.Rejects = None

    def run(self) -> Iterator[bytes]:
        from rtk.events.tuning import tune
        from rtk.runtime.detecting import labelled_streams, load_scorer
        from rtk.runtime.model import Model

        if self.save is None:
            raise UsageError("give --save, with the file for the scorer")
        if self.afresh and self.scorer:
            raise UsageError("give only one of --afresh and --scorer")
        start = None if self.afresh else load_scorer(self.scorer)
        streams = list(labelled_streams(self.source))
        if not streams:
            raise DataError("nothing to learn from: the input has no records")
        if len(streams) < len(set(self.source.paths)):
            self.source.notify(f"{counted(len(set(self.source.paths)) - len(streams), 'empty file')} left out")
        Model.of(tune(streams, start, self.source.track)).write(Path(self.save))
        yield from ()
