from rtk.cli import options, streams

EXAMPLES = """\b
Examples:
  rtk segment examples/news.jsonl | rtk weight | rtk detect
  rtk segment examples/train.jsonl | rtk weight --save idf.rtk >/dev/null
  rtk segment examples/test.jsonl | rtk weight --load idf.rtk
"""


def command(
    files: options.Files = None,
    paper: options.Paper = False,
    window: options.Window = None,
    save: options.Save = None,
    load: options.Load = None,
    state: options.State = None,
    resume: options.Resume = False,
    jobs: options.Jobs = None,
    fields: options.Fields = None,
    rejects: options.Rejects = None,
) -> None:
    """Weigh terms by incremental TF-IDF.

    Document frequencies are updated record by record. By default, terms in the title and the lead weigh more.

    Reads: `tokens`, and `title_length` and `upper` where present; `time` for a --window of time.

    Adds: `weights`, from term to weight, of unit length.

    Streams: yes. --window holds back a window; --save, and --paper with no window, the whole input.
    """
    from rtk.runtime.prepare import weight

    source = streams.source(files, fields, rejects, jobs)
    streams.write(weight(source, paper=paper, window=window, save=save, load=load, state=state, resume=resume))
