from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from rtk import __version__
from rtk.commands import shared
from rtk.commands.base import Filter
from rtk.commands.options import File, Names, Option, path_of
from rtk.errors import DataError, UnmetError, UsageError


class Evaluate(Filter):
    """Score events or predictions against the labels.

    Records without a label, and the `copies` that `classify --folds` marks, are counted and left out. A labelled
    record with no event or prediction counts as missed. Any tool's output will do; scores whose fields are absent are
    left out.

    Reads: `label`; and `event`, `new` and `similarity`, or `predicted`, `region` and `costs`.

    Writes: one line. For events: `miss`, `false_alarm` and `cost` (0 is best); `bcubed_precision`, `_recall` and
    `_f1`; `bcubed_f1_alone`, the score to beat, which leaving every record alone would get; `pairwise_f1`; `nmi`;
    and `first_story_miss`, `_false_alarm`, `_cost` and `_min_cost`. For classes: `accuracy`, and `macro_` and
    `micro_` `precision`, `recall` and `f1`; with regions, `coverage`, `accepted_accuracy` and `decision_cost`. Last
    comes a `signature` of the version and settings.

    Streams: no.
    """

    examples = """
    rtk detect examples/news.jsonl | rtk evaluate --per-topic --table --require 'bcubed_f1>=0.8'
    rtk classify --folds 5 --method knn examples/train.jsonl >knn.jsonl
    rtk classify --folds 5 examples/train.jsonl | rtk evaluate --against knn.jsonl --confusion --table
    """

    task: Annotated[
        Literal["events", "classes"] | None, Option("Default: by `event` or `predicted`, whichever came last.")
    ] = None
    cost_miss: Annotated[float, Option("Events: the cost of a miss.")] = 1.0
    cost_false_alarm: Annotated[float, Option("Events: the cost of a false alarm.")] = 0.1
    p_target: Annotated[float, Option("Events: the prior of a target.", most=1)] = 0.02
    per_topic: Annotated[bool, Option("Events: add `per_topic`, a list of scores.")] = False
    per_class: Annotated[bool, Option("Classes: add `per_class`, a list of scores.")] = False
    confusion: Annotated[bool, Option("Classes: add the `confusion` matrix.")] = False
    bootstrap: Annotated[int, Option("Classes: resamples for 95% intervals.")] = 1000
    seed: Annotated[int, Option("Classes: the seed of the resampling.", most=2**32 - 1)] = 0
    against: Annotated[File, Option("Classes: another run on the same records, to compare with.")] = None
    costs: shared.Costs = None
    require: Annotated[Names, Option("Exit 1 unless this holds: 'macro_f1>=0.9'. May be repeated.", "TEST")] = ()
    plot: Annotated[
        File, Option("Draw the DET curve or the confusion matrix: .png, .svg or .pdf.", writes="a plot")
    ] = None
    table: Annotated[bool, Option("Write aligned text for people, not JSON.", in_python=False)] = False

    def run(self) -> Iterator[bytes]:
        from rtk.core.decision import Rule
        from rtk.evaluation.events import DetectionCosts
        from rtk.evaluation.requirements import Requirement
        from rtk.report import plots
        from rtk.report.table import as_table
        from rtk.runtime import scorecards
        from rtk.runtime.evaluating import paired, read_labelled, without_copies

        requirements, rule = list(map(Requirement.parse, self.require)), Rule.of(None, None, self.costs)
        if not (self.cost_miss > 0 and self.cost_false_alarm > 0 and 0 < self.p_target < 1):
            raise UsageError("--cost-miss and --cost-false-alarm must be above 0, and --p-target between 0 and 1")
        picture = path_of(self.plot)
        if picture and picture.suffix[1:].lower() not in plots.FORMATS:
            raise UsageError(f"--plot writes {', '.join(plots.FORMATS)}: name the file accordingly")
        columns, unlabelled = read_labelled(self.source)
        task = self.task or next(filter(None, columns["task"]), None)
        scores: scorecards.Scores = {"records": len(columns["label"]), "unlabelled": unlabelled}
        if leaked := sum(columns["own_label"]):
            scores["selected_with_own_label"] = leaked

        if task == "events":
            if self.per_class or self.confusion or self.against or self.costs:
                raise UsageError("--per-class, --confusion, --against and --costs are for classes, not events")
            costs = DetectionCosts(self.cost_miss, self.cost_false_alarm, self.p_target)
            scores |= scorecards.event_scores(columns, costs, self.per_topic, picture)
            settings = f"cmiss:{costs.miss:g}|cfa:{costs.false_alarm:g}|ptarget:{costs.p_target:g}"
        elif task == "classes":
            if self.per_topic:
                raise UsageError("--per-topic is for events; for classes there is --per-class")
            if self.against:
                columns["against"] = paired(columns, Path(self.against))
            if copies := sum(columns["is_copy"]):
                scores |= {"records": scores["records"] - copies, "copies": copies}
                columns = without_copies(columns)
            runs = [columns[name] for name in ("predicted", "against") if name in columns]
            scores |= scorecards.class_scores(
                columns["label"], runs, self.bootstrap, self.seed, self.per_class, self.confusion, picture
            )
            settings = f"bootstrap:{self.bootstrap}|seed:{self.seed}"
            losses = rule.losses if rule else next(filter(None, columns["costs"]), Rule.from_thresholds().losses)
            if decisions := scorecards.decision_scores(columns, losses):
                scores |= decisions
                settings += "|costs:" + ",".join(f"{loss:g}" for loss in losses)
        else:
            raise DataError(
                "nothing to evaluate: no record has `event` (from `rtk detect`) or `predicted` (`rtk classify`)"
            )

        scores = scorecards.rounded(scores) | {"signature": f"rtk:{__version__}|{task}|{settings}"}
        shortfalls = list(filter(None, [requirement.shortfall(scores) for requirement in requirements]))
        shown = {name: value for name, value in scores.items() if name in (self.source.fields or scores)}
        yield as_table(shown).encode() if self.table else self.source.encode([scores])
        if shortfalls:
            raise UnmetError("; ".join(shortfalls))
