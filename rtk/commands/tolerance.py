from collections.abc import Iterator
from typing import Annotated

from rtk.commands import shared
from rtk.commands.base import Learner
from rtk.commands.options import Option, Setting


class Tolerance(Learner):
    """Add the terms that go with a document's own.

    A term's tolerance class is the terms that tend to occur with it. By default only short documents are
    expanded. That helps most with classes saved from an archive of articles on the same subjects.

    Reads: `tokens`; `time` for a --window of time.

    Adds: `upper`, each term that the upper approximation adds, with its strength in (0, 1]; with --paper or
    --lower also `lower`, the terms whose whole class the document holds.

    Streams: yes. --window holds back a window; --save, --list, and --paper with no window, the whole input.
    """

    examples = """
    rtk segment examples/news.jsonl | rtk tolerance | rtk weight | rtk detect
    rtk segment examples/news.jsonl | rtk tolerance --save classes.rtk >/dev/null
    rtk tolerance --load classes.rtk --list
    rtk segment --pos n examples/news.jsonl | rtk tolerance --paper --theta 3
    """

    paper: shared.Paper = False
    theta: Annotated[
        int | None, Setting("Documents that two terms must share. Default: 2, or 80 with --paper.", least=1)
    ] = None
    window: shared.Window = None
    lower: Annotated[bool, Option("Also add the lower approximation.")] = False
    listing: Annotated[
        bool, Option("Write the classes instead: `term`, `class` and, without --paper, `strengths`.", flags=("--list",))
    ] = False

    def run(self) -> Iterator[bytes]:
        from rtk.runtime.model import Model
        from rtk.runtime.preparing import prepare
        from rtk.runtime.registry import stage_class
        from rtk.tolerance import base

        storage, settings = self.storage(), self.settings()
        kind = stage_class("published-tolerance" if self.paper else "tolerance", base.Tolerance)
        with storage.opened(base.Tolerance, settings) as saved:
            model = saved or Model.of(kind(**settings), whole=bool(self.save or self.listing))
            model.stage.lower |= self.lower
            yield from prepare(self.source, storage, model, self.listing)
