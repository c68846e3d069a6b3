"""The commands as Python functions: iterables of dicts in, iterators of dicts out.

    from rtk import api

    events = api.detect(api.read("news.csv"))
    print(next(api.evaluate(events)))

Keyword arguments are the command's options. Nothing happens until the result is iterated, and a model is
saved when it is exhausted. Failures raise `DataError` or `UsageError`.
"""

import inspect
import json
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

import msgspec

from rtk.commands.base import Command
from rtk.commands.classify import Classify
from rtk.commands.detect import Detect
from rtk.commands.evaluate import Evaluate
from rtk.commands.importing import Import
from rtk.commands.merge import Merge
from rtk.commands.options import PathLike, plain
from rtk.commands.regions import Regions
from rtk.commands.report import Report
from rtk.commands.segment import Segment
from rtk.commands.select_features import SelectFeatures
from rtk.commands.tolerance import Tolerance
from rtk.commands.tune import Tune
from rtk.commands.weight import Weight
from rtk.errors import BadLineError, DataError, RtkError, UnmetError, UsageError
from rtk.io.lines import Chunk
from rtk.runtime.source import Source

__all__ = [
    "DataError",
    "RtkError",
    "Stream",
    "UnmetError",
    "UsageError",
    "classify",
    "detect",
    "evaluate",
    "merge",
    "read",
    "regions",
    "report",
    "segment",
    "select_features",
    "tolerance",
    "tune",
    "weight",
]

P = ParamSpec("P")
Records = Iterable[Mapping[str, Any]]

_notify = logging.getLogger("rtk").info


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
        return msgspec.json.encode(record, enc_hook=plain)
    except UnicodeEncodeError:  # Half a character; as an escape, the reader mends it.
        return json.dumps(record, default=plain).encode()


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


def _run(command: type[Command], source: Source, options: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if unknown := options.keys() - {declared.name for declared in command.options() if declared.option.in_python}:
        raise UsageError(f"no option {min(unknown)}")
    decode = msgspec.json.Decoder().decode
    try:
        output = command(**options).start(source)
        # An unmet requirement must be raised even if the caller asks for no more than the one record.
        for lines in list(output) if options.get("require") else output:
            yield from map(decode, lines.splitlines())
    except OSError as error:
        raise DataError(str(error)) from error


def _function(command: Callable[P, Command]) -> Callable[Concatenate[Records, P], Iterator[dict[str, Any]]]:
    assert isinstance(command, type) and issubclass(command, Command)

    def function(records: Records, /, *args: P.args, **options: P.kwargs) -> Iterator[dict[str, Any]]:
        if args:
            raise UsageError("options are given by name, as in threshold=0.3")
        stream = records if isinstance(records, Stream) else Stream(records)
        return _run(command, Source(_chunks(stream), jobs=stream.jobs, notify=_notify), options)

    parameters = [inspect.Parameter("records", inspect.Parameter.POSITIONAL_ONLY)]
    for name, default, kind, option in command.options():
        if option.in_python:
            parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind))
    function.__name__ = function.__qualname__ = command.__module__.rpartition(".")[2]
    function.__doc__ = command.__doc__
    vars(function)["__signature__"] = inspect.Signature(parameters)
    return function


def _files(paths: Iterable[PathLike]) -> Source:
    return Source(iter(()), list(map(Path, paths)), notify=_notify)


def read(*paths: PathLike, **options: Any) -> Iterator[dict[str, Any]]:
    """The records of files and folders, as `rtk import` gives them, with its options."""
    return _run(Import, _files(paths), options)


def merge(models: Sequence[PathLike], *, save: PathLike) -> None:
    """Add up models that were learnt on shards, and write the model of all their records."""
    list(_run(Merge, _files(models), {"save": save}))


def tune(*streams: Records, save: PathLike, scorer: PathLike | None = None, afresh: bool = False) -> None:
    """Learn a scorer for `detect` from streams of labelled records, and write it."""
    named = (_chunks(Stream(records), f"stream {number}") for number, records in enumerate(streams, 1))
    options = {"save": save, "scorer": scorer, "afresh": afresh}
    list(_run(Tune, Source(chain.from_iterable(named), notify=_notify), options))


segment = _function(Segment)
select_features = _function(SelectFeatures)
tolerance = _function(Tolerance)
weight = _function(Weight)
detect = _function(Detect)
classify = _function(Classify)
regions = _function(Regions)
evaluate = _function(Evaluate)
report = _function(Report)
