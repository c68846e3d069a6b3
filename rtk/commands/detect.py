from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rtk.commands import shared
from rtk.commands.base import Learner
from rtk.commands.options import File, Option, Setting, Stretch
from rtk.errors import UsageError

if TYPE_CHECKING:
    from rtk.core.documents import Documents
    from rtk.events.base import Detection
    from rtk.io.records import Record

_REGIONS = (b'"positive"', b'"boundary"', b'"negative"')


class Detect(Learner):
    """Group a stream of news stories into events.

    In one pass, each story joins the most similar event or opens a new one. Similarity is learnt from labelled
    feeds; `rtk tune` adapts it to yours. Given text or tokens, it runs segment, tolerance and weight itself: the
    events are the same, and it is faster. With --load it only assigns stories to the model's events.

    The input line {"op":"merge","events":[3,7]} joins two events for good. It is passed on with `event`, the number
    that later stories get, and report and evaluate apply it to the earlier ones.

    Reads: `weights` and `upper`, or else `tokens`, or else `text` and `title`; `time` where present.

    Adds: `event`, a number from 1 that is never reused, or null for no terms or no match; `new`, whether the story
    matched no earlier event; `similarity` to the best earlier event (in retrospect, to any other), from 0 to 1;
    except with --paper, `confidence`, the probability that `event` and `new` are right; with --alpha, --beta or
    --costs, `region` (positive to accept the answer, boundary to review it, negative to distrust it).

    Streams: yes, except --retrospective, and --paper on text or tokens.
    """

    examples = """
    rtk detect examples/news.jsonl | rtk evaluate --table
    rtk detect --state feed.rtk --resume --fields id,event,new,title examples/news.jsonl
    rtk detect --retrospective --alpha 0.9 --fields id,event,confidence,region examples/news.jsonl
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
    retrospective: Annotated[bool, Option("Read all the input first. Its order then makes no difference.")] = False
    scorer: Annotated[File, Option("A scorer from `rtk tune`, in place of the built-in one.")] = None
    alpha: shared.Alpha = None
    beta: shared.Beta = None
    costs: shared.Costs = None

    def run(self) -> Iterator[bytes]:
        from rtk.events.base import Detection
        from rtk.runtime import recipes
        from rtk.runtime.model import load_model
        from rtk.runtime.one_pass import one_pass
        from rtk.runtime.planner import TEXT_FIELDS, Planner
        from rtk.runtime.registry import stage_class
        from rtk.tolerance.base import Tolerance

        storage, settings = self.storage(), self.settings()
        if self.retrospective and storage.path:
            raise UsageError("--retrospective keeps no model, so it does not go with --save, --load or --state")
        background = load_model(Path(self.background), Tolerance) if self.background else None
        with storage.opened(Detection, settings) as saved:
            fresh = stage_class("published-detect" if self.paper else "detect", Detection)(**settings)
            if saved and background and background.own.mark not in [step.mark for step in saved.earlier]:
                raise UsageError(f"--background conflicts with the model {saved.path}, which holds its own classes")
            self._decide(saved.stage if saved else fresh)
            planner = Planner(self.source.first(*TEXT_FIELDS))
            if self.retrospective:
                from rtk.runtime.detecting import in_retrospect

                for documents in in_retrospect(self.source, recipes.for_retrospect(fresh, planner, background)):
                    yield from self.source.encode_all(_answered(documents))
                return
            model = saved or recipes.for_detector(fresh, planner, background)
            yield from one_pass(self.source, storage, model, planner, self._written, partial(self._merged, model.stage))

    def _written(self, documents: "Documents") -> bytes:
        return self.source.encode(_answered(documents))

    def _merged(self, detector: "Detection", line: "Record") -> bytes:
        from rtk.io.merges import read_merge
        from rtk.io.records import encode

        if self.load:
            raise ValueError("--load changes no model: to merge events for good, give --state")
        return encode([line | {"event": detector.merge_events(read_merge(line) or [])}])

    def _decide(self, detector: "Detection") -> None:
        """Set the options that a run may choose for itself."""
        if self.threshold is not None:
            detector.threshold = self.threshold
        if detector.paper:
            if self.retrospective or self.scorer or (self.alpha, self.beta, self.costs) != (None, None, None):
                raise UsageError("--retrospective, --scorer, --alpha, --beta and --costs do not go with --paper")
            return
        from rtk.core.decision import Rule
        from rtk.events.detector import Detector
        from rtk.runtime.detecting import load_scorer

        assert isinstance(detector, Detector)
        detector.builtin = load_scorer()
        detector.scorer = load_scorer(self.scorer) if self.scorer else detector.scorer
        detector.rule = Rule.of(self.alpha, self.beta, self.costs, detector.rule) or detector.rule


def _answered(documents: "Documents") -> "list[Record]":
    """The records with their answers, and without the `confidence` and `region` that went with an earlier answer."""
    from rtk.io.records import amend

    for record in documents.records:
        if "confidence" in record:
            if bytes(record.get("region", b"")) in _REGIONS:
                del record["region"]
            if "event" in record:
                del record["confidence"]
    return amend(documents.records, documents.answers)
