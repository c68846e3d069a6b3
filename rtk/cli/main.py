"""The entry point, and the one place where errors become exit statuses."""

import gc
import json
import os
import signal
import sys
import textwrap
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any, NoReturn

import typer

from rtk import __version__
from rtk.cli.parameters import plain_call, typer_function
from rtk.cli.streams import is_fresh_output, tell
from rtk.commands import COMMANDS, command_class
from rtk.errors import RtkError, StopSignalError, UnmetError, UpstreamError, UsageError, printable
from rtk.io.files import write_all

_HEAP_HINT = 31 << 20
"""Once glibc has freed a block this large, it reuses smaller ones and does not map each anew."""

EXAMPLES = """
  rtk segment examples/news.jsonl | rtk tolerance | rtk weight | rtk detect | rtk evaluate
  rtk detect examples/news.jsonl | rtk report
"""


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
        app.command(name, epilog=_epilog(command.examples))(typer_function(command))
    return app


def main() -> NoReturn:
    # Threads would cost more to start than they save here, and could change the last digits of a result.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    gc.set_threshold(1_000_000)  # Records are many and hold no cycles.
    sys.setswitchinterval(0.0002)  # The thread that collects the workers' results must not wait its turn.
    bytes(_HEAP_HINT)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    called = [name for name in sys.argv[1:2] if name in COMMANDS]
    status = _run(called)
    with suppress(OSError, ValueError):
        sys.stdout.flush()
    os._exit(status)  # Freeing the dictionary and the models one object at a time would only take time.


def _run(called: list[str]) -> int:
    name = " ".join(["rtk", *called])
    try:
        _call(called)
        return 0
    except SystemExit as stop:
        if stop.code and sys.argv[1:]:
            _mark_failure(f"{name}: wrong call")
        return int(stop.code or 0)
    except StopSignalError as stop:
        signal.signal(stop.number, signal.SIG_DFL)
        os.kill(os.getpid(), stop.number)
    except UpstreamError as error:
        tell(f"{name}: an earlier command failed: {error}")
        _mark_failure(str(error))
    except UnmetError as error:
        tell(f"{name}: {error}")
    except (RtkError, OSError, MemoryError) as error:
        message = f"{name}: {_described(error)}"
        tell(message)
        _mark_failure(message)
        return 2 if isinstance(error, UsageError) else 1
    return 1


def _call(called: list[str]) -> None:
    group: Any = typer.main.get_command(application(called or COMMANDS))
    call = called and plain_call(command_class(called[0]), group.commands[called[0]], sys.argv[2:])
    if call:
        call()
    else:
        group(prog_name="rtk")


def _described(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error)
    return "out of memory" if isinstance(error, MemoryError) else str(error)


def _mark_failure(message: str) -> None:
    """A pipe hides exit statuses, so the next command learns of the failure from this line.

    A file that is added to outlasts the run, as a log or as an input, and the line would spoil it for good.
    """
    line = json.dumps({"rtk_error": printable(message)}, ensure_ascii=False, separators=(",", ":"))
    with suppress(OSError):
        if is_fresh_output():
            write_all(1, f"{line}\n".encode())
