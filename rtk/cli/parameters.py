"""A command's declaration, as the function that typer wants."""

from collections.abc import Callable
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


def typer_function(command: type[Command]) -> Callable[..., None]:
    arguments, arguments_help = command.arguments
    options = command.options()

    def function(**values: Any) -> None:
        paths = values.pop(arguments) or [Path("-")]
        for declared in options:
            if declared.default is True:  # Its flag is --no-NAME.
                values[declared.name] = not values[declared.name]
            if declared.option.commas:
                values[declared.name] = [
                    part.strip() for part in (values[declared.name] or "").split(",") if part.strip()
                ]
        given = {name: value for name, value in values.items() if value is not None}
        streams.write(command(**given).start(streams.source(paths, command.is_slow)))

    positional = Annotated[list[Path] | None, typer.Argument(help=arguments_help, show_default=False)]
    parameters = [
        Parameter(arguments, Parameter.KEYWORD_ONLY, default=None, annotation=positional),
        *map(_parameter, options),
    ]
    function.__doc__ = command.__doc__
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    vars(function)["__signature__"] = Signature(parameters)
    return function
