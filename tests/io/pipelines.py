"""Pipelines whose stages each keep a file: how a release writes the files, and how a later one goes on with them.

To pin a release, run this with its `rtk` on the path: python -m tests.io.pipelines tests/io/released/FORMAT/pipelines
"""

import gzip
import os
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.support import EXAMPLES, jsonl, run

EARLY_NEWS = f"head -n 14 {EXAMPLES}/news.jsonl"
NEWS, TRAIN, TEST = (f"cat {EXAMPLES}/{name}.jsonl" for name in ("news", "train", "test"))
LATE_NEWS = f"tail -n +15 {EXAMPLES}/news.jsonl"
OWN_WORDS = f"rtk segment --pos n,v --dict {EXAMPLES}/words.txt --stopwords <(printf 'news\\nreport\\n')"
ALL_WORDS = "rtk segment --no-builtin-stopwords"
STATES = "rtk segment | rtk tolerance --state t.rtk | rtk weight --state w.rtk | rtk detect --state d.rtk"
STAGES = "rtk segment | rtk select-features {0} f.rtk | rtk weight {0} w.rtk | rtk classify {0} m.rtk"
PAPER = "rtk segment --pos n | rtk select-features --method dictionary | rtk tolerance --paper --theta 2 {} t.rtk"


class Pipeline(NamedTuple):
    write: str
    use: str
    answer: str
    """The field that a later release must give as this one did."""


PIPELINES = {
    "states": Pipeline(f"{EARLY_NEWS} | {STATES}", f"{LATE_NEWS} | {STATES}", "event"),
    "one-state": Pipeline(
        f"{EARLY_NEWS} | rtk detect --state d.rtk", f"{NEWS} | rtk detect --state d.rtk --resume", "event"
    ),
    "segmented-state": Pipeline(
        f"{EARLY_NEWS} | rtk segment | rtk detect --state d.rtk",
        f"{LATE_NEWS} | rtk segment | rtk detect --state d.rtk",
        "event",
    ),
    "background": Pipeline(
        f"{NEWS} | rtk segment | rtk tolerance --save t.rtk", f"{NEWS} | rtk detect --background t.rtk", "event"
    ),
    "paper": Pipeline(f"{NEWS} | {PAPER.format('--save')}", f"{LATE_NEWS} | {PAPER.format('--load')}", "prepared"),
    "stages": Pipeline(f"{TRAIN} | {STAGES.format('--save')}", f"{TEST} | {STAGES.format('--load')}", "predicted"),
    "text-then-tokens": Pipeline(
        f"{TRAIN} | rtk classify --save m.rtk", f"{TEST} | rtk segment | rtk classify --load m.rtk", "predicted"
    ),
    "tokens-then-text": Pipeline(
        f"{TRAIN} | rtk segment | rtk classify --save m.rtk", f"{TEST} | rtk classify --load m.rtk", "predicted"
    ),
    "own-words": Pipeline(
        f"{TRAIN} | {OWN_WORDS} | rtk classify --save m.rtk",
        f"{TEST} | {OWN_WORDS} | rtk classify --load m.rtk",
        "predicted",
    ),
    "classifier-state": Pipeline(
        f"{TRAIN} | {ALL_WORDS} | rtk classify --state m.rtk",
        f"{TEST} | {ALL_WORDS} | rtk classify --state m.rtk >seen; rtk classify --load m.rtk seen",
        "predicted",
    ),
    "regions-state": Pipeline(
        f"{TRAIN} | rtk segment | rtk weight --save w.rtk | rtk regions --delta 0.5 --state r.rtk",
        f"{TEST} | rtk segment | rtk weight --load w.rtk | rtk regions --state r.rtk",
        "region",
    ),
}


def pin(folder):
    for name, pipeline in PIPELINES.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            run(pipeline.write)
            for path in Path().glob("*.rtk"):
                (folder / name / f"{path}.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
            answers = [{pipeline.answer: record[pipeline.answer]} for record in run(pipeline.use)]
        (folder / name / "answers.jsonl").write_bytes(jsonl(answers))


if __name__ == "__main__":
    pin(Path(sys.argv[1]).resolve())
