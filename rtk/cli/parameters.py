"""A command's declaration, as the function that typer wants."""

from collections.abc import Callable
from functools import partial
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from rtk.cli import streams
from rtk.commands.base import Command
from rtk.commands.options import Declared, File, Files, Names, Stretch

# For each declared type: what typer is to parse, and how the help names it.
_FORMS: dict[object, tuple[object, str | None]] = {
    File: (Path | None, "FILE"),
    Files: (list[Path] | None, "FILE"),
    Names: (list[str] | None, None),
    Stretch: (str | None, "N|TIME"),
    **{kind: (kind, "N") for kind in (int, int | None)},
    **{kind: (kind, "X") for kind in (float, float | None)},
}
_NUMBERS: dict[object, Callable[[str], object]] = {int: int, int | None: int, float: float, float | None: float}


def _parameter(declared: Declared) -> Parameter:
    option = declared.option
    kind, metavar = _FORMS.get(declared.type, (declared.type, None))
    if option.commas:
        kind = str | None
    elif option.choices:
        kind = Literal[option.choices] | None
    default, flag = None if declared.default == () else declared.default, declared.name.replace("_", "-")
    if kind is bool:
        default, flag = False, f"no-{flag}" if declared.default else flag
    flags = option.flags or [f"--{flag}"]
    limits: dict[str, Any] = {"min": option.least, "max": option.most} if metavar in ("N", "X") else {}
    shown = typer.Option(*flags, help=option.help, metavar=option.metavar or metavar, **limits)
    return Parameter(declared.name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, shown])


def plain_call(command: type[Command], parser: Any, arguments: list[str]) -> Callable[[], None] | None:
    """The call, if it neither asks for help nor is wrong. `parser` is the command as typer has made it.

    typer checks values with pydantic, whose import is a third of a short run. The declarations check them anyway, so
    here typer only splits the arguments, and does the rest when there is something to tell the user.
    """
    try:
        context = typer.Context(parser, help_option_names=[])
        values, rest, _ = parser.make_parser(context).parse_args(list(arguments))
        paths = list(map(Path, values.pop(command.arguments[0], None) or ()))
        for declared in command.options():
            if declared.name in values and declared.type in _NUMBERS:
                values[declared.name] = _NUMBERS[declared.type](values[declared.name])
        return None if rest else partial(_run, _made(command, values), paths)
    except Exception:  # typer meets it again, and explains it.
        return None


def _made(command: type[Command], values: dict[str, Any]) -> Command:
    given = {name: value for name, value in values.items() if value is not None}
    for declared in command.options():
        if declared.name in given and declared.default is True:  # Its flag is --no-NAME.
            given[declared.name] = not given[declared.name]
        if declared.name in given and declared.option.commas:
            given[declared.name] = [part.strip() for part in given[declared.name].split(",") if part.strip()]
    return command(**given)


def _run(command: Command, paths: list[Path] | None) -> None:
    streams.write(command.start(streams.source(paths or [Path("-")], command.is_slow)))


def typer_function(command: type[Command]) -> Callable[..., None]:
    arguments, arguments_help = command.arguments
    options = command.options()

    def function(**values: Any) -> None:
        paths = values.pop(arguments)
        _run(_made(command, values), paths)

    positional = Annotated[list[Path] | None, typer.Argument(help=arguments_help, show_default=False)]
    parameters = [
        Parameter(arguments, Parameter.KEYWORD_ONLY, default=None, annotation=positional),
        *map(_parameter, options),
    ]
    function.__doc__ = command.__doc__
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    vars(function)["__signature__"] = Signature(parameters)
    return function
