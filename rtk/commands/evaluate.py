from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from rtk import __version__
from rtk.commands import shared
from rtk.commands.base import Filter
from rtk.commands.options import File, Names, Option, path_of
from rtk.errors import DataError, UnmetError, UsageError, counted

if TYPE_CHECKING:
    from rtk.core.decision import Rule
    from rtk.io.records import Reader
    from rtk.runtime.scorecards import Columns, Scores

_NOT_FOR = {
    "events": ("per_class", "confusion", "against", "costs", "seeds"),
    "classes": ("per_topic", "seeds"),
    "topics": ("per_class", "confusion", "against", "costs"),
}


class Evaluate(Filter):
    """Score events, predictions or tracked topics against the labels.

    Records without a label, and the `copies` that `classify --folds` marks, are counted and left out; for topics,
    a record without a label is about none. A labelled record with no event or prediction counts as missed. Merged
    events are one. Any tool's output will do; scores whose fields are absent are left out. See `man rtk-scores`.

    Reads: `label`, one or a list; and `event`, `new` and `similarity`, or `predicted`, `region` and `costs`, or
    `topics`; for --per-coverage, `confidence`.

    Writes: one line. For events: `miss`, `false_alarm` and `cost` (0 is best); `bcubed_precision`, `_recall` and
    `_f1`; `bcubed_f1_alone`, the score to beat, which leaving every record alone would get; `pairwise_f1`; `nmi`;
    and `first_story_miss`, `_false_alarm`, `_cost` and `_min_cost`. For classes and topics: `accuracy` (for lists and
    topics, `exact_match`), and `macro_` and `micro_` `precision`, `recall` and `f1`; with regions, `coverage`,
    `accepted_accuracy` and `decision_cost`. Last comes a `signature` of the version and settings.

    Streams: no.
    """

    examples = """
    rtk detect examples/news.jsonl | rtk evaluate --per-topic --table --require 'bcubed_f1>=0.8'
    rtk classify --folds 5 --method knn examples/train.jsonl >knn.jsonl
    rtk classify --folds 5 examples/train.jsonl | rtk evaluate --against knn.jsonl --confusion --table
    rtk classify --folds 5 examples/train.jsonl | rtk evaluate --per-coverage --table
    """

    task: Annotated[
        Literal["events", "classes", "topics"] | None,
        Option("Default: by `event`, `predicted` or `topics`, whichever came last."),
    ] = None
    cost_miss: Annotated[float, Option("Events: the cost of a miss.")] = 1.0
    cost_false_alarm: Annotated[float, Option("Events: the cost of a false alarm.")] = 0.1
    p_target: Annotated[float, Option("Events: the prior of a target.", most=1)] = 0.02
    per_topic: Annotated[bool, Option("Events and topics: add `per_topic`, a list of scores.")] = False
    per_class: Annotated[bool, Option("Classes: add `per_class`, a list of scores.")] = False
    per_coverage: Annotated[
        bool, Option("Add `per_coverage`: how much each --alpha would accept, and how much of that is right.")
    ] = False
    confusion: Annotated[bool, Option("Classes: add the `confusion` matrix.")] = False
    bootstrap: Annotated[int, Option("Classes: resamples for 95% intervals.")] = 1000
    seed: Annotated[int, Option("Classes: the seed of the resampling.", most=2**32 - 1)] = 0
    against: Annotated[File, Option("Classes: another run on the same records, to compare with.")] = None
    seeds: Annotated[
        File, Option("Topics: the file that `rtk track` was given. Default: every label counts as tracked.")
    ] = None
    costs: shared.Costs = None
    require: Annotated[Names, Option("Exit 1 unless this holds: 'macro_f1>=0.9'. May be repeated.", "TEST")] = ()
    plot: Annotated[
        File,
        Option("Draw the DET curve, the confusion matrix, or --per-coverage: .png, .svg or .pdf.", writes="a plot"),
    ] = None
    table: Annotated[bool, Option("Write aligned text for people, not JSON.", in_python=False)] = False

    def run(self) -> Iterator[bytes]:
        from rtk.core.decision import Rule
        from rtk.evaluation.requirements import Requirement
        from rtk.report import plots
        from rtk.report.table import as_table
        from rtk.runtime import scorecards
        from rtk.runtime.evaluating import read_confidence, read_run, read_seeds

        requirements = list(map(Requirement.parse, self.require))
        rule = None if self.costs is None else Rule.from_costs(self.costs)
        if not (self.cost_miss > 0 and self.cost_false_alarm > 0 and 0 < self.p_target < 1):
            raise UsageError("--cost-miss and --cost-false-alarm must be above 0, and --p-target between 0 and 1")
        if self.plot and Path(self.plot).suffix[1:].lower() not in plots.FORMATS:
            raise UsageError(f"--plot writes {', '.join(plots.FORMATS)}: name the file accordingly")
        seeds = read_seeds(self.source.other(Path(self.seeds))) if self.seeds else None
        more_readers: dict[str, Reader] = {"is_seed": seeds.includes} if seeds else {}
        if self.per_coverage:
            more_readers["confidence"] = read_confidence
        task, columns, unlabelled = read_run(self.source, self.task, more_readers)
        if not task:
            raise DataError(
                "nothing to evaluate: no record has `event` (from `rtk detect`), `predicted` (`rtk classify`) "
                "or `topics` (`rtk track`)"
            )
        for name in _NOT_FOR[task]:
            if getattr(self, name):
                raise UsageError(f"--{name.replace('_', '-')} is not for {task}")

        if task == "events":
            found, settings = self._events(columns)
        elif task == "classes":
            found, settings = self._classes(columns, rule)
        else:
            found, settings = self._topics(columns, seeds.topics if seeds else None)
        scores: Scores = {"records": len(columns["label"]), "unlabelled": unlabelled}
        if leaked := sum(columns["own_label"]):
            scores["selected_with_own_label"] = leaked
        scores = scorecards.rounded(scores | found) | {"signature": f"rtk:{__version__}|{task}|{settings}"}
        if self.plot and self.per_coverage:
            scorecards.draw(Path(self.plot), plots.coverage_plot, scores["per_coverage"])
        shortfalls = list(filter(None, [requirement.shortfall(scores) for requirement in requirements]))
        shown = {name: value for name, value in scores.items() if name in (self.source.fields or scores)}
        yield as_table(shown).encode() if self.table else self.source.encode([scores])
        if shortfalls:
            raise UnmetError("; ".join(shortfalls))

    @property
    def _usual_picture(self) -> Path | None:
        """Where to draw the DET curve or the confusion matrix."""
        return None if self.per_coverage else path_of(self.plot)

    def _events(self, columns: "Columns") -> "tuple[Scores, str]":
        from rtk.evaluation.events import DetectionCosts
        from rtk.runtime import scorecards

        if any(isinstance(label, frozenset) for label in columns["label"]):
            raise DataError("a record has a list as its `label`, but a story is in one event")
        costs = DetectionCosts(self.cost_miss, self.cost_false_alarm, self.p_target)
        scores = scorecards.event_scores(columns, costs, self.per_topic, self._usual_picture)
        if self.per_coverage:
            scores["per_coverage"] = scorecards.event_coverage(columns)
        return scores, f"cmiss:{costs.miss:g}|cfa:{costs.false_alarm:g}|ptarget:{costs.p_target:g}"

    def _classes(self, columns: "Columns", rule: "Rule | None") -> "tuple[Scores, str]":
        from rtk.core.decision import Rule
        from rtk.runtime import scorecards, set_scorecards
        from rtk.runtime.evaluating import paired, without

        scores: Scores = {}
        if self.against:
            columns["against"] = paired(columns, self.source.other(Path(self.against)))
        if copies := sum(columns["is_copy"]):  # They would count twice.
            columns = without(columns, "is_copy")
            scores = {"records": len(columns["label"]), "copies": copies}
        losses = rule.losses if rule else next(filter(None, columns["costs"]), Rule.from_thresholds().losses)
        if set_scorecards.has_lists(columns):
            if self.confusion or self._usual_picture:
                raise UsageError("lists of labels have no confusion matrix: use --per-class, or --per-coverage")
            scores |= set_scorecards.list_scores(columns, self.bootstrap, self.seed, self.per_class, losses)
            if self.per_coverage:
                scores["per_coverage"] = set_scorecards.list_coverage(columns)
        else:
            scores |= scorecards.class_scores(
                columns, self.bootstrap, self.seed, self.per_class, self.confusion, self._usual_picture
            )
            scores |= scorecards.decision_scores(columns, losses)
            if self.per_coverage:
                scores["per_coverage"] = scorecards.class_coverage(columns)
        settings = f"bootstrap:{self.bootstrap}|seed:{self.seed}"
        if "decision_cost" in scores:
            settings += "|costs:" + ",".join(f"{loss:g}" for loss in losses)
        return scores, settings

    def _topics(self, columns: "Columns", seeded: Collection[str] | None) -> "tuple[Scores, str]":
        """A topic that never matched leaves no trace in the output. So without the seeds, any label may be one."""
        from rtk.runtime import set_scorecards
        from rtk.runtime.evaluating import without

        if self._usual_picture:
            raise UsageError("for topics, --plot needs --per-coverage")
        scores: Scores = {}
        matched = set(set_scorecards.names_in(columns["topics"]))
        if seeded is None:
            tracked: Collection[str] = matched.union(set_scorecards.names_in(columns["label"]))
            if unmatched := len(tracked) - len(matched):
                self.source.notify(
                    f"{counted(unmatched, 'label')} that nothing matched scored 0: "
                    "if only some topics were tracked, give --seeds"
                )
        else:
            if strangers := matched.difference(seeded):
                raise DataError(f"{self.seeds}: no seed names the topic {min(strangers)[:80]!r}, which records have")
            tracked, seeds = seeded, sum(columns["is_seed"])
            columns = without(columns, "is_seed")
            scores = {"records": len(columns["label"]), "seeds": seeds}
        scores |= set_scorecards.topic_scores(columns, tracked, self.per_topic)
        if all(columns["topics"]):
            self.source.notify("every record has a topic: if `rtk track` had --matching, its misses are not counted")
        if self.per_coverage:
            scores["per_coverage"] = set_scorecards.topic_coverage(columns, tracked)
        return scores, f"tracked:{'labels' if seeded is None else 'seeds'}"
