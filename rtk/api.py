"""The commands as Python functions: iterables of dicts in, iterators of dicts out.

    from rtk import api

    events = api.detect(api.read("news.csv"))
    print(next(api.evaluate(events)))

Keyword arguments are the command's options. Nothing happens until the result is iterated, and a model is
saved when it is exhausted. Failures raise `DataError` or `UsageError`.
"""

import functools
import inspect
import json
import logging
import math
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

import msgspec

from rtk.errors import BadLineError, DataError, RtkError, UnmetError, UsageError
from rtk.io.lines import Chunk
from rtk.runtime import classify as classifying
from rtk.runtime import detect as detecting
from rtk.runtime import evaluate as evaluating
from rtk.runtime import importing, prepare
from rtk.runtime import regions as approximating
from rtk.runtime import report as reporting
from rtk.runtime.merge import merge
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
    "weight",
]

P = ParamSpec("P")
Records = Iterable[Mapping[str, Any]]

_LEAST = {"top": 1, "features": 1, "theta": 1, "neighbours": 1, "terms": 1, "folds": 2}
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
        return msgspec.json.encode(record, enc_hook=_plain)
    except UnicodeEncodeError:  # Half a character; as an escape, the reader mends it.
        return json.dumps(record, default=_plain).encode()


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):  # numpy's numbers and arrays have it
        raise TypeError(f"{type(value).__name__} is not JSON data")
    return value.tolist()


def _chunks(stream: Stream) -> Iterator[Chunk]:
    lines: list[bytes] = []
    number = 1
    for record in stream:
        try:
            lines.append(_line(record))
        except (TypeError, ValueError, RecursionError) as error:
            yield Chunk("records", number, lines)
            raise BadLineError(f"records: line {number + len(lines)}: {error}") from None
        if len(lines) >= stream.batch:
            yield Chunk("records", number, lines)
            number, lines = number + len(lines), []
            if stream.batch == 1:
                yield Chunk("records", number, [])
    yield Chunk("records", number, lines)


def _checked(command: Callable[..., Any], options: dict[str, Any]) -> dict[str, Any]:
    """The options, held to the types and ranges that the command line enforces."""
    kinds, checked = typing.get_type_hints(command), {}
    for name, value in options.items():
        if name not in kinds or name == "table":
            raise UsageError(f"no option {name}")
        value = msgspec.to_builtins(value, enc_hook=lambda part: str(part) if isinstance(part, Path) else _plain(part))
        try:
            checked[name] = msgspec.convert(value, _without_paths(kinds[name]))
        except msgspec.ValidationError as error:
            raise UsageError(f"{name}: {error}") from None
        if isinstance(value, int | float) and not _LEAST.get(name, 0) <= value < math.inf:
            raise UsageError(f"{name}: {value} is out of range")
    return checked


def _without_paths(kind: Any) -> Any:
    parts = typing.get_args(kind)
    return str | None if Path in parts else list[str] if parts == (str | Path,) else kind


def _run(command: Callable[..., Iterator[bytes]], source: Source, options: dict[str, Any]) -> Iterator[dict[str, Any]]:
    decode = msgspec.json.Decoder().decode
    output = command(source, **_checked(command, options))
    try:
        # An unmet requirement must be raised even if the caller asks for no more than the one record.
        for lines in list(output) if options.get("require") else output:
            yield from map(decode, lines.splitlines())
    except OSError as error:
        raise DataError(str(error)) from error


def _on_dicts(
    command: Callable[Concatenate[Source, P], Iterator[bytes]],
) -> Callable[Concatenate[Records, P], Iterator[dict[str, Any]]]:
    def function(records: Records, /, *args: P.args, **options: P.kwargs) -> Iterator[dict[str, Any]]:
        stream = records if isinstance(records, Stream) else Stream(records)
        return _run(command, Source(_chunks(stream), jobs=stream.jobs, notify=_notify), options)

    functools.update_wrapper(function, command, ("__name__", "__qualname__", "__doc__"))
    _, *keywords = inspect.signature(command).parameters.values()
    records = inspect.Parameter("records", inspect.Parameter.POSITIONAL_ONLY)
    vars(function)["__signature__"] = inspect.Signature([records, *keywords])
    return function


def read(*paths: str | Path, **options: Any) -> Iterator[dict[str, Any]]:
    """The records of files and folders, as `rtk import` gives them, with its options."""
    return _run(importing.import_files, Source(iter(()), list(map(Path, paths)), notify=_notify), options)


segment = _on_dicts(prepare.segment)
select_features = _on_dicts(prepare.select_features)
tolerance = _on_dicts(prepare.tolerance)
weight = _on_dicts(prepare.weight)
detect = _on_dicts(detecting.detect)
classify = _on_dicts(classifying.classify)
regions = _on_dicts(approximating.regions)
evaluate = _on_dicts(evaluating.evaluate)
report = _on_dicts(reporting.report)
