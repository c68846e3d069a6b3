from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from rtk.cli import options, streams

EXAMPLES = """\b
Examples:
  rtk segment examples/train.jsonl | rtk select-features --top 10 --list
  rtk segment examples/train.jsonl | rtk select-features --method nmifs --top 200 --save features.rtk >/dev/null
  rtk segment examples/test.jsonl | rtk select-features --load features.rtk | rtk weight
"""


def command(
    files: options.Files = None,
    method: Annotated[
        Literal["chi2-star", "chi2", "nmifs", "ig", "df", "dictionary"] | None,
        Option(help="How to rank terms. Default: chi2-star."),
    ] = None,
    top: Annotated[
        int | None, options.count_option("--top", "Terms to keep. Default: 2800, or a whole dictionary.")
    ] = None,
    combine: Annotated[
        Literal["max", "mean", "quota"] | None,
        Option(help="For χ²: a term's best class, its mean, or an equal share for each class. Default: max."),
    ] = None,
    synonyms: Annotated[
        Path | None, options.file_option("--synonyms", "A group of words a line; each counts as the first.")
    ] = None,
    dictionary: Annotated[
        Path | None,
        options.file_option("--dictionary", "The words for --method dictionary. Default: jieba's."),
    ] = None,
    listing: Annotated[
        bool,
        options.flag("--list", "Write the chosen terms instead, best first: `term`, `score` and `class`."),
    ] = False,
    save: options.Save = None,
    load: options.Load = None,
    jobs: options.Jobs = None,
    fields: options.Fields = None,
    rejects: options.Rejects = None,
) -> None:
    """Keep only the most telling terms.

    Terms are ranked against the labels (chi2-star, chi2, nmifs, ig), by document frequency (df), or by a
    word-frequency dictionary. Ties fall in code point order.

    Reads: `tokens`; to learn, also `label`, except for df and dictionary.

    Adds: `tokens`, reduced to the chosen terms.

    Streams: with --load or --method dictionary. Otherwise it reads its whole input first.
    """
    from rtk.runtime.prepare import select_features

    output = select_features(
        streams.source(files, fields, rejects, jobs),
        method=method,
        top=top,
        combine=combine,
        synonyms=synonyms,
        dictionary=dictionary,
        listing=listing,
        save=save,
        load=load,
    )
    streams.write(output)
