from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from rtk.commands import shared
from rtk.commands.base import Learner
from rtk.commands.options import File, Option, Setting, Stretch
from rtk.errors import DataError, UsageError


class Detect(Learner):
    """Group a stream of news stories into events.

    In one pass, each story joins the most similar event or opens a new one. Given text or tokens, it runs
    segment, tolerance and weight itself: the events are the same, and it is faster. With --load it only
    assigns stories to the model's events.

    Reads: `weights`, or else `tokens`, or else `text` and `title`; `time` where present.

    Adds: `event`, a number from 1 that is never reused, or null for no terms or no match; `new`, whether the story
    matched no earlier event; `similarity` to the best earlier event, from 0 to 1.

    Streams: yes, except --paper on text or tokens.
    """

    examples = """
    rtk detect examples/news.jsonl | rtk evaluate --table
    rtk detect --state feed.rtk --resume --fields id,event,new,title examples/news.jsonl
    """

    threshold: Annotated[
        float | None,
        Option("The similarity needed to join; higher gives more events. Default: 0.2, or 0.25 with --paper."),
    ] = None
    horizon: Annotated[
        Stretch,
        Setting("Retire an event after this many records, or this long (30d), without a story. Default: 50000."),
    ] = None
    paper: shared.Paper = False
    background: Annotated[File, Option("Tolerance classes from `rtk tolerance --save`.")] = None

    def run(self) -> Iterator[bytes]:
        from rtk.core.documents import Documents
        from rtk.events.detector import Detector
        from rtk.io.records import amend
        from rtk.runtime import recipes
        from rtk.runtime.model import load_model
        from rtk.runtime.planner import TEXT_FIELDS, Planner
        from rtk.runtime.steps import flow
        from rtk.tolerance.base import Tolerance

        def written(documents: Documents) -> bytes:
            answers = {name: documents.answers[name] for name in ("event", "new", "similarity")}
            return self.source.encode(amend(documents.records, answers))

        storage, detector = self.storage(), Detector(**self.settings())
        background = load_model(Path(self.background), Tolerance) if self.background else None
        with storage.opened(Detector, self.settings()) as saved:
            if saved and background and background.own.mark not in [step.mark for step in saved.earlier]:
                raise UsageError(f"--background conflicts with the model {saved.path}, which holds its own classes")
            planner = Planner(self.source.first(*TEXT_FIELDS))
            model = saved or recipes.for_detector(detector, planner, background)
            plan = planner.plan(model)
            if self.state and any(step.mode != "apply" and step not in plan.steps for step in model.earlier):
                raise DataError(f"{self.state}: the state runs the earlier stages itself: give it input as before")
            if self.threshold is not None:
                model.stage.threshold = self.threshold
            with storage.keeping(self.source, model) as source:
                yield from flow(source, plan.readers(), plan.steps, written)
