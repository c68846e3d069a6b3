from pathlib import Path
from typing import Annotated

from typer import Option

from rtk.cli import options, streams

EXAMPLES = """\b
Examples:
  rtk detect examples/news.jsonl | rtk evaluate --table
  rtk detect --state feed.rtk --resume --fields id,event,new,title examples/news.jsonl
"""


def command(
    files: options.Files = None,
    threshold: Annotated[
        float | None,
        options.number_option(
            "--threshold",
            "The similarity needed to join; higher gives more events. Default: 0.2, or 0.25 with --paper.",
        ),
    ] = None,
    horizon: Annotated[
        str | None,
        Option(
            metavar="N|TIME",
            help="Retire an event after this many records, or this long (30d), without a story. Default: 50000.",
        ),
    ] = None,
    paper: options.Paper = False,
    background: Annotated[
        Path | None, options.file_option("--background", "Tolerance classes from `rtk tolerance --save`.")
    ] = None,
    save: options.Save = None,
    load: options.Load = None,
    state: options.State = None,
    resume: options.Resume = False,
    jobs: options.Jobs = None,
    fields: options.Fields = None,
    rejects: options.Rejects = None,
) -> None:
    """Group a stream of news stories into events.

    In one pass, each story joins the most similar event or opens a new one. Given text or tokens, it runs
    segment, tolerance and weight itself: the events are the same, and it is faster. With --load it only
    assigns stories to the model's events.

    Reads: `weights`, or else `tokens`, or else `text` and `title`; `time` where present.

    Adds: `event`, a number from 1 that is never reused, or null for no terms or no match; `new`, whether the story
    matched no earlier event; `similarity` to the best earlier event, from 0 to 1.

    Streams: yes, except --paper on text or tokens.
    """
    from rtk.runtime.detect import detect

    output = detect(
        streams.source(files, fields, rejects, jobs),
        threshold=threshold,
        horizon=horizon,
        paper=paper,
        background=background,
        save=save,
        load=load,
        state=state,
        resume=resume,
    )
    streams.write(output)
