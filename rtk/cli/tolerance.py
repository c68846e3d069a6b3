from typing import Annotated

from rtk.cli import options, streams

EXAMPLES = """\b
Examples:
  rtk segment examples/news.jsonl | rtk tolerance | rtk weight | rtk detect
  rtk segment examples/news.jsonl | rtk tolerance --save classes.rtk >/dev/null
  rtk tolerance --load classes.rtk --list
  rtk segment --pos n examples/news.jsonl | rtk tolerance --paper --theta 3
"""


def command(
    files: options.Files = None,
    paper: options.Paper = False,
    theta: Annotated[
        int | None,
        options.count_option("--theta", "Documents that two terms must share. Default: 2, or 80 with --paper."),
    ] = None,
    window: options.Window = None,
    lower: Annotated[bool, options.flag("--lower", "Also add the lower approximation.")] = False,
    listing: Annotated[
        bool,
        options.flag("--list", "Write the classes instead: `term`, `class` and, without --paper, `strengths`."),
    ] = False,
    save: options.Save = None,
    load: options.Load = None,
    state: options.State = None,
    resume: options.Resume = False,
    jobs: options.Jobs = None,
    fields: options.Fields = None,
    rejects: options.Rejects = None,
) -> None:
    """Add the terms that go with a document's own.

    A term's tolerance class is the terms that tend to occur with it. By default only short documents are
    expanded. That helps most with classes saved from an archive of articles on the same subjects.

    Reads: `tokens`; `time` for a --window of time.

    Adds: `upper`, each term that the upper approximation adds, with its strength in (0, 1]; with --paper or
    --lower also `lower`, the terms whose whole class the document holds.

    Streams: yes. --window holds back a window; --save, --list, and --paper with no window, the whole input.
    """
    from rtk.runtime.prepare import tolerance

    output = tolerance(
        streams.source(files, fields, rejects, jobs),
        paper=paper,
        theta=theta,
        window=window,
        lower=lower,
        listing=listing,
        save=save,
        load=load,
        state=state,
        resume=resume,
    )
    streams.write(output)
