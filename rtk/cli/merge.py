from pathlib import Path
from typing import Annotated

from typer import Argument, Option

EXAMPLES = """\b
Examples:
  rtk segment examples/train.jsonl | rtk weight --save one.rtk >/dev/null
  rtk segment examples/test.jsonl | rtk weight --save two.rtk >/dev/null
  rtk merge one.rtk two.rtk --save idf.rtk
"""


def command(
    models: Annotated[list[Path], Argument(help="Models of one command, learnt with the same options.")],
    save: Annotated[Path, Option("--save", "--output", "-o", metavar="FILE", help="The model to write.")],
) -> None:
    """Add up models that were learnt on shards.

    The result gives the same output as one model learnt on all the records. It merges the models of weight, of
    select-features (except nmifs), and of classify --method soft-set on `values` or on `weights` from one IDF
    model. Others are refused, with the reason.

    Reads: model files.

    Writes: one model file.

    Streams: no.
    """
    from rtk.runtime.merge import merge

    merge(models, save=save)
