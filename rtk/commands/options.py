"""How an option is declared: as a field of a command, of the type `Annotated[its type, Option(its help, …)]`."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rtk.errors import UsageError

PathLike = str | Path
File = PathLike | None
Files = Sequence[PathLike]
Names = Sequence[str]
Stretch = str | int | None
"""A count of records, or a duration."""

_JSON_TYPES: dict[object, object] = {File: str | None, Files: list[str]}


class Option(NamedTuple):
    help: str
    metavar: str | None = None
    flags: tuple[str, ...] = ()
    """Its spellings on the command line, if not its name."""
    least: float = 0
    most: float | None = None
    choices: tuple[str, ...] = ()
    writes: str = ""
    """For a file that the command writes, what it is. Any other file is an input."""
    commas: bool = False
    """The command line takes this list as A,B, and not by repeating the option."""
    in_python: bool = True


class Setting(Option):
    """An option that sets the field of the same name in the command's stage."""


class Declared(NamedTuple):
    name: str
    default: object
    type: Any
    option: Option

    @property
    def flags(self) -> tuple[str, ...]:
        negation = "no-" if self.default is True else ""
        return self.option.flags or (f"--{negation}{self.name.replace('_', '-')}",)

    def checked(self, value: object) -> object:
        """The value as plain data, held to the option's type and range."""
        import msgspec

        try:
            value = msgspec.convert(msgspec.to_builtins(value, enc_hook=plain), _JSON_TYPES.get(self.type, self.type))
        except (msgspec.ValidationError, TypeError) as error:
            raise UsageError(f"{self.name}: {error}") from None
        most = math.inf if self.option.most is None else self.option.most
        if isinstance(value, int | float) and not (math.isfinite(value) and self.option.least <= value <= most):
            raise UsageError(f"{self.name}: {value} is out of range")
        if self.option.choices and value not in (None, *self.option.choices):
            raise UsageError(f"{self.name}: {value!r} is not one of {', '.join(self.option.choices)}")
        return str(value) if self.type == Stretch and value is not None else value

    def paths(self, value: Any) -> list[Path]:
        if self.type == Files:
            return list(map(Path, value))
        return [Path(value)] if self.type == File and value is not None else []


def plain(value: object) -> object:
    """JSON data for a path, or for a number or an array of numpy's."""
    if isinstance(value, Path):
        return str(value)
    if not hasattr(value, "tolist"):
        raise TypeError(f"{type(value).__name__} is not JSON data")
    return value.tolist()


def path_of(file: File) -> Path | None:
    return None if file is None else Path(file)
