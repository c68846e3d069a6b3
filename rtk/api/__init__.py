"""The commands as Python functions: iterables of dicts or DataFrames in, iterators of dicts out.

    from rtk import api

    events = api.detect(api.read("news.csv"))
    print(next(api.evaluate(events)))

Keyword arguments are the command's options. A call with `save` or `output` does its work at once; any other
does it as the result is iterated. Failures raise `DataError` or `UsageError`.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from rtk.api.classifier import Classifier
from rtk.api.running import Records, Stream, chunks_of, function_for, notify, output_of, run
from rtk.commands.classify import Classify
from rtk.commands.dedup import Dedup
from rtk.commands.detect import Detect
from rtk.commands.embed import Embed
from rtk.commands.evaluate import Evaluate
from rtk.commands.export import Export
from rtk.commands.importing import Import
from rtk.commands.inspect import Inspect
from rtk.commands.merge import Merge
from rtk.commands.options import PathLike
from rtk.commands.regions import Regions
from rtk.commands.report import Report
from rtk.commands.segment import Segment
from rtk.commands.select_features import SelectFeatures
from rtk.commands.tolerance import Tolerance
from rtk.commands.track import Track
from rtk.commands.tune import Tune
from rtk.commands.weight import Weight
from rtk.errors import DataError, RtkError, UnmetError, UsageError
from rtk.runtime.source import Source

__all__ = [
    "Classifier",
    "DataError",
    "RtkError",
    "Stream",
    "UnmetError",
    "UsageError",
    "classify",
    "dedup",
    "detect",
    "embed",
    "evaluate",
    "export",
    "inspect",
    "merge",
    "read",
    "regions",
    "report",
    "segment",
    "select_features",
    "tolerance",
    "track",
    "tune",
    "weight",
]


def _files(paths: Iterable[PathLike]) -> Source:
    return Source(iter(()), list(map(Path, paths)), notify=notify)


def read(*paths: PathLike, **options: Any) -> Iterator[dict[str, Any]]:
    """The records of files and folders, as `rtk import` gives them, with its options."""
    return run(Import, _files(paths), options)


def inspect(model: PathLike, *, fields: Sequence[str] = ()) -> Iterator[dict[str, Any]]:
    """A record on the model, and then one for each of its events, topics, classes or rules."""
    return run(Inspect, _files([model]), {"fields": fields})


def merge(models: Sequence[PathLike], *, save: PathLike) -> None:
    """Add up models that were learnt on shards, and write the model of all their records."""
    list(output_of(Merge, _files(models), {"save": save}))


def tune(*streams: Records, save: PathLike, scorer: PathLike | None = None, afresh: bool = False) -> None:
    """Learn a scorer for `detect` from streams of labelled records, and write it."""
    named = (chunks_of(Stream(records), f"stream {number}") for number, records in enumerate(streams, 1))
    options = {"save": save, "scorer": scorer, "afresh": afresh}
    list(output_of(Tune, Source(chain.from_iterable(named), notify=notify), options))


def export(records: Records, *, output: PathLike, fields: Sequence[str] = (), rejects: PathLike | None = None) -> None:
    """Write the records as a table: .csv, .tsv or .xlsx, by the ending of `output`."""
    options = {"output": output, "fields": fields, "rejects": rejects}
    list(output_of(Export, Source(chunks_of(Stream(records)), notify=notify), options))


dedup = function_for(Dedup)
segment = function_for(Segment)
select_features = function_for(SelectFeatures, reads_values=True)
tolerance = function_for(Tolerance)
weight = function_for(Weight)
embed = function_for(Embed)
detect = function_for(Detect)
track = function_for(Track)
classify = function_for(Classify, reads_values=True)
regions = function_for(Regions, reads_values=True)
evaluate = function_for(Evaluate)
report = function_for(Report)
