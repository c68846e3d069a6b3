from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from rtk.commands import shared
from rtk.commands.base import Command
from rtk.commands.options import File, Option
from rtk.errors import UsageError


class Merge(Command):
    """Add up models that were learnt on shards.

    The result gives the same output as one model learnt on all the records. It merges the models of weight, of
    select-features (except nmifs), and of classify --method soft-set on `values` or on `weights` from one IDF
    model. Others are refused, with the reason.

    Reads: model files.

    Writes: one model file.

    Streams: no.
    """

    examples = """
    rtk segment examples/train.jsonl | rtk weight --save one.rtk >/dev/null
    rtk segment examples/test.jsonl | rtk weight --save two.rtk >/dev/null
    rtk merge one.rtk two.rtk --save idf.rtk
    """
    arguments = ("models", "Models of one command, learnt with the same options.")

    save: Annotated[
        File, Option("The model to write. Required.", flags=("--save", "--output", "-o"), writes=shared.MODEL)
    ] = None

    def run(self) -> Iterator[bytes]:
        from rtk.runtime.merging import merged

        if self.save is None or not self.source.paths or Path("-") in self.source.paths:
            raise UsageError("give the models to merge, and --save")
        merged(self.source.paths).write(Path(self.save))
        yield from ()
