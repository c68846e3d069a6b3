"""From the words of a command line to a running command."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from rtk.cli import streams
from rtk.commands.base import Command
from rtk.commands.options import Files, Names
from rtk.errors import UsageError

Call = tuple[Command, list[Path]]

_NUMBERS: dict[object, Callable[[str], object]] = {int: int, int | None: int, float: float, float | None: float}


def plain_call(command: type[Command], arguments: list[str]) -> Call | None:
    """The call, if it is right and written in the usual way: `--flag`, `--flag VALUE` and file names.

    Loading typer takes a third of a short run. So it is left the rest: help, mistakes, and rarer spellings.
    """
    by_flag = {flag: declared for declared in command.options() for flag in declared.flags}
    values: dict[str, Any] = {}
    paths = []
    words = iter(arguments)
    try:
        for word in words:
            if word == "-" or not word.startswith("-"):
                paths.append(Path(word))
                continue
            declared = by_flag[word]
            if declared.type is bool:
                values[declared.name] = True
            elif declared.type in (Files, Names) and not declared.option.commas:
                values.setdefault(declared.name, []).append(next(words))
            else:
                values[declared.name] = _NUMBERS.get(declared.type, str)(next(words))
        return made(command, values), paths
    except (KeyError, StopIteration, ValueError, UsageError):
        return None


def made(command: type[Command], values: dict[str, Any]) -> Command:
    """`values` are as the flags gave them."""
    given = {name: value for name, value in values.items() if value is not None}
    for declared in command.options():
        if declared.name in given and declared.default is True:  # Its flag is --no-NAME.
            given[declared.name] = not given[declared.name]
        if declared.name in given and declared.option.commas:
            given[declared.name] = [part.strip() for part in given[declared.name].split(",") if part.strip()]
    return command(**given)


def run(command: Command, paths: list[Path] | None) -> None:
    streams.write(command.start(streams.source(paths or [Path("-")], command.is_slow)))
