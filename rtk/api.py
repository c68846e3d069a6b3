"""The commands as Python functions: iterables of dicts in, iterators of dicts out.

    from rtk import api

    events = api.detect(api.read("news.csv"))
    print(next(api.evaluate(events)))

Keyword arguments are the command's options. Nothing happens until the result is iterated, and a model is
saved when it is exhausted. Failures raise `DataError` or `UsageError`.
"""

import functools
import inspect
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

import msgspec

from rtk.errors import DataError, RtkError, UnmetError, UsageError
from rtk.io.lines import Chunk
from rtk.pipeline import classify as classifying
from rtk.pipeline import detect as detecting
from rtk.pipeline import evaluate as evaluating
from rtk.pipeline import importing, prepare
from rtk.pipeline import regions as approximating
from rtk.pipeline import report as reporting
from rtk.pipeline.merge import merge
from rtk.pipeline.source import Source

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


def _line(record: Mapping[str, Any], number: int) -> bytes:
    try:
        return msgspec.json.encode(record, enc_hook=lambda value: value.tolist())  # numpy's numbers and arrays
    except (TypeError, AttributeError, ValueError, RecursionError) as error:
        raise DataError(f"records: line {number}: not JSON data ({error})") from None


def _chunks(stream: Stream) -> Iterator[Chunk]:
    records, number = iter(stream), 1
    while lines := [_line(record, at) for at, record in enumerate(islice(records, stream.batch), number)]:
        yield Chunk("records", number, lines)
        number += len(lines)
        if stream.batch == 1:
            yield Chunk("records", number, [])


def _dicts(output: Iterator[bytes]) -> Iterator[dict[str, Any]]:
    decode = msgspec.json.Decoder().decode
    for lines in output:
        yield from map(decode, lines.splitlines())


def _on_dicts(
    command: Callable[Concatenate[Source, P], Iterator[bytes]],
) -> Callable[Concatenate[Records, P], Iterator[dict[str, Any]]]:
    def function(records: Records, /, *args: P.args, **options: P.kwargs) -> Iterator[dict[str, Any]]:
        stream = records if isinstance(records, Stream) else Stream(records)
        return _dicts(command(Source(_chunks(stream), jobs=stream.jobs, notify=_notify), *args, **options))

    functools.update_wrapper(function, command, ("__name__", "__qualname__", "__doc__"))
    _, *keywords = inspect.signature(command).parameters.values()
    records = inspect.Parameter("records", inspect.Parameter.POSITIONAL_ONLY)
    vars(function)["__signature__"] = inspect.Signature([records, *keywords])
    return function


def read(*paths: str | Path, **options: Any) -> Iterator[dict[str, Any]]:
    """The records of files and folders, as `rtk import` gives them, with its options."""
    return _dicts(importing.import_files(Source(iter(()), list(map(Path, paths)), notify=_notify), **options))


segment = _on_dicts(prepare.segment)
select_features = _on_dicts(prepare.select_features)
tolerance = _on_dicts(prepare.tolerance)
weight = _on_dicts(prepare.weight)
detect = _on_dicts(detecting.detect)
classify = _on_dicts(classifying.classify)
regions = _on_dicts(approximating.regions)
evaluate = _on_dicts(evaluating.evaluate)
report = _on_dicts(reporting.report)
