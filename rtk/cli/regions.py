from typing import Annotated

from typer import Option

from rtk.cli import options, streams

EXAMPLES = """\b
Examples:
  rtk regions --delta 0.25 --costs 0,2,6,8,1,0 --summary examples/fruit.jsonl
  rtk regions --delta 0.25 --state fruit.rtk examples/fruit.jsonl >/dev/null
  echo '{"op":"remove","id":7}' | rtk regions --state fruit.rtk --changes
  rtk segment examples/train.jsonl | rtk weight --save idf.rtk | rtk regions --fields id,label,region
"""


def command(
    files: options.Files = None,
    delta: options.Delta = None,
    scale: options.Scale = None,
    bounds: Annotated[
        str | None,
        Option(metavar="LOW:HIGH,…", help="Scale by these bounds, one pair for all columns or one for each."),
    ] = None,
    alpha: options.Alpha = None,
    beta: options.Beta = None,
    costs: options.Costs = None,
    changes: Annotated[
        bool,
        options.flag("--changes", "Write each object whose memberships change, with `cause`, `before` and `after`."),
    ] = False,
    summary: Annotated[
        bool,
        options.flag("--summary", "Write a line a class: region sizes, `accuracy`, `quality` and `cost`."),
    ] = False,
    state: options.State = None,
    resume: options.Resume = False,
    fields: options.Fields = None,
    rejects: options.Rejects = None,
) -> None:
    """Say how firmly each object belongs to its class.

    An object's neighbourhood is all objects within --delta of it: by Euclidean distance on `values`, or by
    1 − cosine on `weights`. A record adds an object, a known id replaces it, and {"op":"remove","id":…}
    removes it. The first run fixes the scale and the radius.

    Reads: `id`, `label`, and `weights` or `values`; `op`.

    Adds: to every live object, `neighbours` (itself included) and `isolated` (there is no other, so the rest is no
    evidence); `probability` and `region` for its own class; `lower_of` and `upper_of`, the classes whose
    approximations hold it.

    Streams: with --changes, once the scale and the radius are fixed. Otherwise it writes at the end.
    """
    from rtk.runtime.regions import regions

    output = regions(
        streams.source(files, fields, rejects),
        delta=delta,
        scale=scale,
        bounds=bounds,
        alpha=alpha,
        beta=beta,
        costs=costs,
        changes=changes,
        summary=summary,
        state=state,
        resume=resume,
    )
    streams.write(output)
