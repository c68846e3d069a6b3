from typing import Annotated, Literal

from typer import Option

from rtk.cli import options, streams

EXAMPLES = """\b
Examples:
  rtk classify --save model.rtk examples/train.jsonl >/dev/null
  rtk classify --load model.rtk --explain --runners-up 1 examples/test.jsonl
  rtk classify --load model.rtk --alpha 0.9 --beta 0.3 examples/test.jsonl | rtk evaluate --table
  rtk classify --folds 5 --method soft-set --select nmifs --features 200 examples/train.jsonl | rtk evaluate
"""


def command(
    files: options.Files = None,
    method: Annotated[
        Literal["linear", "soft-set", "knn", "neighborhood"] | None,
        Option(help="Default: linear for text, knn for `values`, soft-set with --paper."),
    ] = None,
    paper: options.Paper = False,
    select: Annotated[
        Literal["chi2-star", "chi2", "nmifs", "ig", "df"] | None,
        Option(help="Select features first. Default: none, or chi2-star with --features."),
    ] = None,
    features: Annotated[int | None, options.count_option("--features", "Terms to select. Default: 2800.")] = None,
    neighbours: Annotated[
        int | None, options.count_option("--neighbours", "For knn. Default: 35 for text, 5 for `values`.")
    ] = None,
    delta: options.Delta = None,
    scale: options.Scale = None,
    folds: Annotated[
        int | None,
        options.count_option("--folds", "Cross-validate: predict each record by a model of the other folds.", 2),
    ] = None,
    runners_up: Annotated[int, options.count_option("--runners-up", "Add this many next-best classes.", 0)] = 0,
    explain: Annotated[bool, options.flag("--explain", "Add the terms that did most for the prediction.")] = False,
    alpha: options.Alpha = None,
    beta: options.Beta = None,
    costs: options.Costs = None,
    save: options.Save = None,
    load: options.Load = None,
    state: options.State = None,
    resume: options.Resume = False,
    jobs: options.Jobs = None,
    fields: options.Fields = None,
    rejects: options.Rejects = None,
) -> None:
    """Learn classes from labelled records, or predict them.

    Given text or tokens, it runs the earlier stages itself and keeps them in its model. --save and --state
    learn, and pass the records on unchanged. A state keeps its training records, so later runs need only the
    new ones. --load and --folds predict.

    Reads: `weights`, or else `values`, `tokens`, or `text` and `title`; to learn, also `label`.

    Adds: `predicted`, or null if no term is known; `confidence`, a calibrated probability; with --alpha, --beta or
    --costs, `region` (positive to accept, boundary to defer, negative to reject) and the `costs` behind it; as
    asked, `runners_up`, `explanation` and `fold`; for neighborhood, the count of `neighbours`.

    Streams: with --load.
    """
    from rtk.runtime.classify import classify

    output = classify(
        streams.source(files, fields, rejects, jobs),
        method=method,
        paper=paper,
        select=select,
        features=features,
        neighbours=neighbours,
        delta=delta,
        scale=scale,
        folds=folds,
        runners_up=runners_up,
        explain=explain,
        alpha=alpha,
        beta=beta,
        costs=costs,
        save=save,
        load=load,
        state=state,
        resume=resume,
    )
    streams.write(output)
