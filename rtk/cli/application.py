"""The commands as a typer application, which gives help, completion and the messages for a wrong call."""

import textwrap
from collections.abc import Callable, Iterable
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from rtk import __version__
from rtk.cli import calls
from rtk.commands import COMMANDS, command_class
from rtk.commands.base import Command
from rtk.commands.options import Declared, File, Files, Names, Stretch

EXAMPLES = """
  rtk segment examples/news.jsonl | rtk tolerance | rtk weight | rtk detect | rtk evaluate
  rtk detect examples/news.jsonl | rtk report
"""

# For each declared type: what typer is to parse, and how the help names it.
_FORMS: dict[object, tuple[object, str | None]] = {
    File: (Path | None, "FILE"),
    Files: (list[Path] | None, "FILE"),
    Names: (list[str] | None, None),
    Stretch: (str | None, "N|TIME"),
    **{kind: (kind, "N") for kind in (int, int | None)},
    **{kind: (kind, "X") for kind in (float, float | None)},
}


def _version(asked: bool) -> None:
    if asked:
        print(f"rtk {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Mine Chinese text with rough sets.

    Each command is a filter that reads JSON Lines from files or standard input, adds its own fields, and
    writes JSON Lines. Start with `rtk import` if your data is in another form.
    """


def _epilog(examples: str) -> str:
    return "\b\nExamples:" + textwrap.indent(textwrap.dedent(examples), "  ")


def application(names: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        name="rtk",
        epilog=_epilog(EXAMPLES),
        callback=_root,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        no_args_is_help=True,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in names:
        command = command_class(name)
        app.command(name, epilog=_epilog(command.examples))(_function(command))
    return app


def _parameter(declared: Declared) -> Parameter:
    option = declared.option
    kind, metavar = _FORMS.get(declared.type, (declared.type, None))
    if option.commas:
        kind = str | None
    elif option.choices:
        kind = Literal[option.choices] | None
    default = None if declared.default == () else declared.default
    if kind is bool:
        default = False
    limits: dict[str, Any] = {"min": option.least, "max": option.most} if metavar in ("N", "X") else {}
    shown = typer.Option(*declared.flags, help=option.help, metavar=option.metavar or metavar, **limits)
    return Parameter(declared.name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, shown])


def _function(command: type[Command]) -> Callable[..., None]:
    arguments, arguments_help = command.arguments
    options = command.options()

    def function(**values: Any) -> None:
        paths = values.pop(arguments)
        calls.run(calls.made(command, values), paths)

    positional = Annotated[list[Path] | None, typer.Argument(help=arguments_help, show_default=False)]
    parameters = [
        Parameter(arguments, Parameter.KEYWORD_ONLY, default=None, annotation=positional),
        *map(_parameter, options),
    ]
    function.__doc__ = command.__doc__
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    vars(function)["__signature__"] = Signature(parameters)
    return function
