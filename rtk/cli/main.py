"""The entry point, and the one place where errors become exit statuses."""

import gc
import json
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from rtk.cli import calls
from rtk.cli.streams import is_fresh_output, tell
from rtk.commands import COMMANDS, command_class
from rtk.errors import RtkError, StopSignalError, UnmetError, UpstreamError, UsageError, printable
from rtk.io.files import write_all

_HEAP_HINT = 31 << 20
"""Once glibc has freed a block this large, it reuses smaller ones and does not map each anew."""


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
    if called and (call := calls.plain_call(command_class(called[0]), sys.argv[2:])):
        calls.run(*call)
    else:
        from rtk.cli.application import application

        application(called or COMMANDS)(prog_name="rtk")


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
