"""The one guard between the files that a command reads and those that it writes."""

from collections.abc import Sequence
from pathlib import Path

from rtk.errors import DataError, UsageError
from rtk.io.files import refuse_if_locked
from rtk.io.models import MAGIC

_STARTS = {"an rtk model file": MAGIC, "a web page": b"<", "a log of records": b"{"}
"""How each kind of output begins. No file that begins otherwise is replaced by one."""


def guard(inputs: Sequence[Path], outputs: Sequence[tuple[Path, str]]) -> None:
    """Refuse at the start to write where that would fail, or destroy something. An output comes with its kind."""
    used = [Path("/dev/stdin") if str(path) == "-" else path for path in inputs]
    for path, _ in outputs:
        if not path.resolve().parent.is_dir() or path.is_dir():
            raise UsageError(f"{path}: cannot write a file there")
        if any(_overlaps(path, other) for other in used):
            raise UsageError(f"{path}: this command also uses that file for something else")
        used.append(path)
    for path, kind in outputs:
        if path.is_file():
            with path.open("rb") as file:  # A forgotten file name must not cost the file that took its place.
                start = _STARTS.get(kind, b"")
                if not start.startswith(file.read(len(start))):
                    raise DataError(f"{path}: not {kind}, so it was not overwritten")
        refuse_if_locked(path)


def _overlaps(output: Path, other: Path) -> bool:
    """Whether it is the other file by any name, or lies in the other folder."""
    if output.exists() and not output.is_file():  # /dev/null, or a pipe
        return False
    if output.resolve().is_relative_to(other.resolve()):
        return True
    return output.exists() and other.exists() and output.samefile(other)
