"""Running a command on records that are in memory."""

import inspect
import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Concatenate, ParamSpec

import msgspec

from rtk.api.plain import Frame, as_json, measurements, refuse_codes_as_text, refuse_unnamed_text, rows_of, table_rows
from rtk.commands.base import Command
from rtk.commands.options import Declared, PathLike
from rtk.errors import BadLineError, DataError, UsageError, printable
from rtk.io.lines import Chunk
from rtk.runtime.source import Source

P = ParamSpec("P")
Records = Iterable[Mapping[str, Any]] | Frame

_FILES_OF_RECORDS = ("against", "seeds", "unlabelled")
"""The options that take the records themselves, as well as the name of a file."""


def notify(message: str) -> None:
    """As a warning, which Python shows even if the program has not set up logging."""
    logging.getLogger("rtk").warning(printable(message))


@dataclass
class Stream:
    """Records, with how to take them. Wrap a live feed with `batch=1`, to get each result before the next record."""

    records: Records
    batch: int = 256
    jobs: int = 1
    """Processes to use for segmenting and for applying a model, this one included."""

    def __iter__(self) -> Iterator[Mapping[str, Any]]:
        return rows_of(self.records) if isinstance(self.records, Frame) else iter(self.records)


def chunks_of(stream: Stream, name: str = "records") -> Iterator[Chunk]:
    lines: list[bytes] = []
    number = 1
    for record in stream:
        try:
            lines.append(as_json(record) + b"\n")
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
        notify(f"this program runs threads, so it is not safe to fork: working in one process, not {stream.jobs}")
        return 1
    return stream.jobs


def decoded(output: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    decode = msgspec.json.Decoder().decode
    return (decode(line) for lines in output for line in lines.splitlines())


def run(command: type[Command], source: Source, options: dict[str, Any]) -> Iterator[dict[str, Any]]:
    output = output_of(command, source, options)
    if options.get("save") or options.get("output"):  # The caller may want only the file, and never iterate.
        output = iter(list(output))
    return decoded(output)


def output_of(command: type[Command], source: Source, options: dict[str, Any]) -> Iterator[bytes]:
    if unknown := options.keys() - {declared.name for declared in command.options() if declared.option.in_python}:
        raise UsageError(f"no option {min(unknown)}")
    given = {name: options[name] for name in _FILES_OF_RECORDS if not isinstance(options.get(name), PathLike | None)}
    in_memory = {f"<{name}>": chunks_of(Stream(records), f"<{name}>") for name, records in given.items()}
    options = options | {name: f"<{name}>" for name in given}
    try:
        output = command(**options).start(replace(source, in_memory=in_memory))
        # An unmet requirement must be raised even if the caller asks for no more than the one record.
        yield from list(output) if options.get("require") else output
    except OSError as error:
        raise DataError(str(error)) from error


def _with_values(stream: Stream, learns: bool) -> Stream:
    """A DataFrame with no text is a table, as it would be to `rtk import`. One column of words alone may be a text."""
    if learns:
        refuse_unnamed_text(stream.records)
        refuse_codes_as_text(stream.records)
    measured = measurements(stream.records) if isinstance(stream.records, Frame) else None
    if measured is None or (measured.shape[1] == 1 and measured.dtypes.iloc[0].kind not in "biuf"):
        return stream
    return replace(stream, records=table_rows(stream.records, measured))


def parameter_for(declared: Declared) -> inspect.Parameter:
    name, default, kind, _ = declared
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)


def function_for(
    command: Callable[P, Command], reads_values: bool = False
) -> Callable[Concatenate[Records, P], Iterator[dict[str, Any]]]:
    assert isinstance(command, type) and issubclass(command, Command)

    def function(records: Records, /, *args: P.args, **options: P.kwargs) -> Iterator[dict[str, Any]]:
        if args:
            raise UsageError("options are given by name, as in threshold=0.3")
        stream = records if isinstance(records, Stream) else Stream(records)
        chunks = chunks_of(_with_values(stream, learns=not options.get("load")) if reads_values else stream)
        return run(command, Source(chunks, jobs=_jobs(stream), notify=notify), options)

    parameters = [inspect.Parameter("records", inspect.Parameter.POSITIONAL_ONLY)]
    parameters += [parameter_for(declared) for declared in command.options() if declared.option.in_python]
    function.__name__ = function.__qualname__ = command.__module__.rpartition(".")[2]
    function.__doc__ = command.__doc__
    vars(function)["__signature__"] = inspect.Signature(parameters)
    return function
