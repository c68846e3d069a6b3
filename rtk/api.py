"""The commands as Python functions: iterables of dicts in, iterators of dicts out.

    from rtk import api

    events = api.detect(api.read("news.csv"))
    print(next(api.evaluate(events)))

Keyword arguments are the command's options. A call with `save` or `output` does its work at once; any other
does it as the result is iterated. Failures raise `DataError` or `UsageError`.
"""

import json
import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from inspect import Parameter, Signature
from itertools import chain
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

import msgspec

from rtk.commands.base import Command
from rtk.commands.classify import Classify
from rtk.commands.dedup import Dedup
from rtk.commands.detect import Detect
from rtk.commands.evaluate import Evaluate
from rtk.commands.export import Export
from rtk.commands.importing import Import
from rtk.commands.inspect import Inspect
from rtk.commands.merge import Merge
from rtk.commands.options import PathLike, plain
from rtk.commands.regions import Regions
from rtk.commands.report import Report
from rtk.commands.segment import Segment
from rtk.commands.select_features import SelectFeatures
from rtk.commands.tolerance import Tolerance
from rtk.commands.track import Track
from rtk.commands.tune import Tune
from rtk.commands.weight import Weight
from rtk.errors import BadLineError, DataError, RtkError, UnmetError, UsageError, printable
from rtk.io.lines import Chunk
from rtk.runtime.source import Source

__all__ = [
    "DataError",
    "RtkError",
    "Stream",
    "UnmetError",
    "UsageError",
    "classify",
    "dedup",
    "detect",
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

P = ParamSpec("P")
Records = Iterable[Mapping[str, Any]]


def _notify(message: str) -> None:
    """As a warning, which Python shows even if the program has not set up logging."""
    logging.getLogger("rtk").warning(printable(message))


@dataclass
class Stream:
    """Records, with how to take them. Wrap a live feed with `batch=1`, to get each result before the next record."""

    records: Records
    batch: int = 256
    jobs: int = 1
    """Processes to fork for segmenting and for applying a model."""

    def __iter__(self) -> Iterator[Mapping[str, Any]]:
        return iter(self.records)


def _line(record: Mapping[str, Any]) -> bytes:
    try:
        return msgspec.json.encode(record, enc_hook=plain) + b"\n"
    except UnicodeEncodeError:  # Half a character; as an escape, the reader mends it.
        return json.dumps(record, default=plain).encode() + b"\n"


def _chunks(stream: Stream, name: str = "records") -> Iterator[Chunk]:
    lines: list[bytes] = []
    number = 1
    for record in stream:
        try:
            lines.append(_line(record))
        except (TypeError, ValueError, RecursionError) as error:
            yield Chunk(name, number, lines)
            raise BadLineError(f"{name}: line {number + len(lines)}: {error}") from None
        if len(lines) >= stream.batch:
            yield Chunk(name, number, lines)
            number, lines = number + len(lines), []
            if stream.batch == 1:
                yield Chunk(name, number, [])
    yield Chunk(name, number, lines)


def _jobs(stream: Stream) -> int:
    """A forked process inherits the locks of other threads, which nothing there would ever release."""
    if stream.jobs > 1 and threading.active_count() > 1:
        _notify(f"this program runs threads, so it is not safe to fork: working in one process, not {stream.jobs}")
        return 1
    return stream.jobs


def _run(command: type[Command], source: Source, options: dict[str, Any]) -> Iterator[dict[str, Any]]:
    decode = msgspec.json.Decoder().decode
    output = _output(command, source, options)
    if options.get("save") or options.get("output"):  # The caller may want only the file, and never iterate.
        output = iter(list(output))
    return (decode(line) for lines in output for line in lines.splitlines())


def _output(command: type[Command], source: Source, options: dict[str, Any]) -> Iterator[bytes]:
    if unknown := options.keys() - {declared.name for declared in command.options() if declared.option.in_python}:
        raise UsageError(f"no option {min(unknown)}")
    try:
        output = command(**options).start(source)
        # An unmet requirement must be raised even if the caller asks for no more than the one record.
        yield from list(output) if options.get("require") else output
    except OSError as error:
        raise DataError(str(error)) from error


def _function(command: Callable[P, Command]) -> Callable[Concatenate[Records, P], Iterator[dict[str, Any]]]:
    assert isinstance(command, type) and issubclass(command, Command)

    def function(records: Records, /, *args: P.args, **options: P.kwargs) -> Iterator[dict[str, Any]]:
        if args:
            raise UsageError("options are given by name, as in threshold=0.3")
        stream = records if isinstance(records, Stream) else Stream(records)
        return _run(command, Source(_chunks(stream), jobs=_jobs(stream), notify=_notify), options)

    parameters = [Parameter("records", Parameter.POSITIONAL_ONLY)]
    for name, default, kind, option in command.options():
        if option.in_python:
            parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=kind))
    function.__name__ = function.__qualname__ = command.__module__.rpartition(".")[2]
    function.__doc__ = command.__doc__
    vars(function)["__signature__"] = Signature(parameters)
    return function


def _files(paths: Iterable[PathLike]) -> Source:
    return Source(iter(()), list(map(Path, paths)), notify=_notify)


def read(*paths: PathLike, **options: Any) -> Iterator[dict[str, Any]]:
    """The records of files and folders, as `rtk import` gives them, with its options."""
    return _run(Import, _files(paths), options)


def export(records: Records, *, output: PathLike, fields: Sequence[str] = (), rejects: PathLike | None = None) -> None:
    """Write the records as a table: .csv, .tsv or .xlsx, by the ending of `output`."""
    options = {"output": output, "fields": fields, "rejects": rejects}
    list(_output(Export, Source(_chunks(Stream(records)), notify=_notify), options))


def inspect(model: PathLike) -> Iterator[dict[str, Any]]:
    """A record on the model, and then one for each of its events, topics, classes or rules."""
    return _run(Inspect, _files([model]), {})


def merge(models: Sequence[PathLike], *, save: PathLike) -> None:
    """Add up models that were learnt on shards, and write the model of all their records."""
    list(_output(Merge, _files(models), {"save": save}))


def tune(*streams: Records, save: PathLike, scorer: PathLike | None = None, afresh: bool = False) -> None:
    """Learn a scorer for `detect` from streams of labelled records, and write it."""
    named = (_chunks(Stream(records), f"stream {number}") for number, records in enumerate(streams, 1))
    options = {"save": save, "scorer": scorer, "afresh": afresh}
    list(_output(Tune, Source(chain.from_iterable(named), notify=_notify), options))


dedup = _function(Dedup)
segment = _function(Segment)
select_features = _function(SelectFeatures)
tolerance = _function(Tolerance)
weight = _function(Weight)
detect = _function(Detect)
track = _function(Track)
classify = _function(Classify)
regions = _function(Regions)
evaluate = _function(Evaluate)
report = _function(Report)
