"""The one guard between the files that a command reads and those that it writes."""

from collections.abc import Sequence
from pathlib import Path

from rtk.errors import DataError, UsageError
from rtk.io.files import MODEL_MAGIC, beside, refuse_if_locked

_STARTS = {"an rtk model file": MODEL_MAGIC, "a web page": b"<", "a log of records": b"{"}
"""How each kind of output begins. No file that begins otherwise is replaced by one."""
_SIDE_FILES = (".journal", ".lock", ".starting")


def guard(inputs: Sequence[Path], outputs: Sequence[tuple[Path, str]]) -> None:
    """Refuse at the start to write where that would fail, or destroy something. An output comes with its kind."""
    used = [Path("/dev/stdin") if str(path) == "-" else path for path in inputs]
    for path, _ in outputs:
        if not path.resolve().parent.is_dir() or path.is_dir():
            raise UsageError(f"{path}: cannot write a file there")
        if any(_overlaps(path, other) for other in used):
            raise UsageError(f"{path}: this command also uses that file for something else")
        if path.suffix in _SIDE_FILES and any(_overlaps(path.with_suffix(""), other) for other, _ in outputs):
            raise UsageError(f"{path}: rtk keeps a file of its own under that name")
        used.append(path)
    for path, kind in outputs:
        if path.is_file():
            _refuse_if_another_kind(path, kind)
        refuse_if_locked(path)


def refuse_feedback(inputs: Sequence[Path]) -> None:
    """A command that appends to its own input would never come to the end of it."""
    output = Path("/dev/stdout")
    for path in inputs:
        if output.is_file() and path.is_file() and output.samefile(path):
            raise UsageError(f"{path}: standard output goes to this input")


def _refuse_if_another_kind(path: Path, kind: str) -> None:
    """A forgotten or mistaken file name must not cost the file that took its place."""
    with path.open("rb") as file:
        found = file.read(len(MODEL_MAGIC))
    if start := _STARTS.get(kind):
        if not start.startswith(found[: len(start)]):
            raise DataError(f"{path}: not {kind}, so it was not overwritten")
    elif found == MODEL_MAGIC or beside(path, "lock").exists():
        refuse_if_locked(path)
        raise DataError(f"{path}: a model, a state or a log, so it was not overwritten")


def _overlaps(output: Path, other: Path) -> bool:
    """Whether it is the other file by any name, or lies in the other folder."""
    if output.exists() and not output.is_file():  # /dev/null, or a pipe
        return False
    if output.resolve().is_relative_to(other.resolve()):
        return True
    return output.exists() and other.exists() and output.samefile(other)
