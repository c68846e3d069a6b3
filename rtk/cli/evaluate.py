from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from rtk.cli import options, streams

EXAMPLES = """\b
Examples:
  rtk detect examples/news.jsonl | rtk evaluate --per-topic --table --require 'bcubed_f1>=0.8'
  rtk classify --folds 5 --method knn examples/train.jsonl >knn.jsonl
  rtk classify --folds 5 examples/train.jsonl | rtk evaluate --against knn.jsonl --confusion --table
"""


def command(
    files: options.Files = None,
    task: Annotated[
        Literal["events", "classes"] | None,
        Option(help="Default: by `event` or `predicted`, whichever came last."),
    ] = None,
    cost_miss: Annotated[float, options.number_option("--cost-miss", "Events: the cost of a miss.")] = 1.0,
    cost_false_alarm: Annotated[
        float, options.number_option("--cost-false-alarm", "Events: the cost of a false alarm.")
    ] = 0.1,
    p_target: Annotated[float, options.number_option("--p-target", "Events: the prior of a target.", 1)] = 0.02,
    per_topic: Annotated[bool, options.flag("--per-topic", "Events: add `per_topic`, a list of scores.")] = False,
    per_class: Annotated[bool, options.flag("--per-class", "Classes: add `per_class`, a list of scores.")] = False,
    confusion: Annotated[bool, options.flag("--confusion", "Classes: add the `confusion` matrix.")] = False,
    bootstrap: Annotated[int, options.count_option("--bootstrap", "Classes: resamples for 95% intervals.", 0)] = 1000,
    seed: Annotated[int, Option(metavar="N", min=0, max=2**32 - 1, help="Classes: the seed of the resampling.")] = 0,
    against: Annotated[
        Path | None,
        options.file_option("--against", "Classes: another run on the same records, to compare with."),
    ] = None,
    costs: options.Costs = None,
    require: Annotated[
        list[str] | None,
        Option(metavar="TEST", help="Exit 1 unless this holds: 'macro_f1>=0.9'. May be repeated."),
    ] = None,
    plot: Annotated[
        Path | None,
        options.file_option("--plot", "Draw the DET curve or the confusion matrix: .png, .svg or .pdf."),
    ] = None,
    table: Annotated[bool, options.flag("--table", "Write aligned text for people, not JSON.")] = False,
    fields: options.Fields = None,
    rejects: options.Rejects = None,
) -> None:
    """Score events or predictions against the labels.

    Records without a label are counted and left out. A labelled record with no event or prediction counts as
    missed. Any tool's output will do; scores whose fields are absent are left out.

    Reads: `label`; and `event`, `new` and `similarity`, or `predicted`, `region` and `costs`.

    Writes: one line. For events: `miss`, `false_alarm` and `cost` (0 is best), `bcubed_precision`, `_recall` and
    `_f1`, and `first_story_miss`, `_false_alarm`, `_cost` and `_min_cost`. For classes: `accuracy`, and `macro_` and
    `micro_` `precision`, `recall` and `f1`; with regions, `coverage`, `accepted_accuracy` and `decision_cost`. Last
    comes a `signature` of the version and settings.

    Streams: no.
    """
    from rtk.runtime.evaluate import evaluate

    output = evaluate(
        streams.source(files, fields, rejects),
        task=task,
        cost_miss=cost_miss,
        cost_false_alarm=cost_false_alarm,
        p_target=p_target,
        per_topic=per_topic,
        per_class=per_class,
        confusion=confusion,
        bootstrap=bootstrap,
        seed=seed,
        against=against,
        costs=costs,
        require=require or (),
        plot=plot,
        table=table,
    )
    streams.write(output)
