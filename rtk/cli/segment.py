from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from rtk.cli import options, streams

EXAMPLES = """\b
Examples:
  rtk segment examples/news.jsonl | rtk weight | rtk detect
  rtk segment --pos n --dict examples/words.txt --fields id,tokens examples/news.jsonl
"""


def command(
    files: options.Files = None,
    engine: Annotated[
        Literal["rjieba", "jieba"],
        Option(help="jieba is the reference; rjieba is the same algorithm, compiled."),
    ] = "rjieba",
    pos: Annotated[
        str | None,
        Option(metavar="TAGS", help="Keep only words whose tag starts so, as in n or n,v. Latin words are nouns."),
    ] = None,
    stopwords: Annotated[
        list[Path] | None,
        options.file_option("--stopwords", "More words to drop, one a line. May be repeated."),
    ] = None,
    no_builtin_stopwords: Annotated[
        bool,
        options.flag("--no-builtin-stopwords", "Keep the words of the built-in Chinese and English list."),
    ] = False,
    dictionary: Annotated[
        list[Path] | None,
        options.file_option("--dict", "Words to keep whole, as lines of WORD [FREQUENCY] [TAG]. May be repeated."),
    ] = None,
    jobs: options.Jobs = None,
    fields: options.Fields = None,
    rejects: options.Rejects = None,
) -> None:
    """Cut text into words.

    Tokens are lower-case simplified Chinese and Latin words, without punctuation and stop words. Full-width
    forms, HTML entities, invisible characters and wrapped lines make no difference to them.

    Reads: `text` and `title`.

    Adds: `tokens`, in reading order with the title first; `title_length`, how many of them are the title's.

    Streams: yes.
    """
    from rtk.runtime.prepare import segment

    output = segment(
        streams.source(files, fields, rejects, jobs),
        engine=engine,
        pos=options.listed(pos),
        stopwords=stopwords or (),
        builtin_stopwords=not no_builtin_stopwords,
        dictionary=dictionary or (),
    )
    streams.write(output)
