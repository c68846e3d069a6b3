"""The arguments and options that several commands share."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, BadParameter, Option


def finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise BadParameter(f"{value} is not a number.")
    return value


def file_option(name: str, help: str) -> Any:
    return Option(name, metavar="FILE", help=help, dir_okay=False)


def number_option(name: str, help: str, most: float | None = None) -> Any:
    return Option(name, metavar="X", help=help, min=0, max=most, callback=finite)


def count_option(name: str, help: str, least: int = 1) -> Any:
    return Option(name, metavar="N", help=help, min=least)


def flag(name: str, help: str) -> Any:
    return Option(name, help=help)


Files = Annotated[
    list[Path] | None,
    Argument(help="JSON Lines, plain or .gz. None, or -, is standard input.", show_default=False),
]
Fields = Annotated[str | None, Option("--fields", metavar="A,B", help="Write only these fields.")]
Rejects = Annotated[Path | None, file_option("--rejects", "Copy bad lines here and go on, instead of stopping.")]
Jobs = Annotated[int | None, count_option("--jobs", "Processes to use. Default: one a core, at most 8.")]

Save = Annotated[Path | None, file_option("--save", "Learn from this input and write the model.")]
Load = Annotated[Path | None, file_option("--load", "Apply this model and learn nothing.")]
State = Annotated[Path | None, file_option("--state", "Resume this model if it exists, keep learning, and save it.")]
Resume = Annotated[bool, flag("--resume", "With --state: skip the part of the input that the state has seen.")]

Paper = Annotated[bool, flag("--paper", "Use the method exactly as published.")]
Window = Annotated[
    str | None,
    Option(
        "--window",
        metavar="N|TIME",
        help="Hold back a window of records (500) or of time (1h), and learn from it before writing it.",
    ),
]

Alpha = Annotated[float | None, number_option("--alpha", "Accept above this probability. Default: 0.75.", 1)]
Beta = Annotated[float | None, number_option("--beta", "Reject below this probability. Default: 0.25.", 1)]
Costs = Annotated[
    str | None,
    Option(
        "--costs",
        metavar="PP,BP,NP,PN,BN,NN",
        help="The losses of accepting, deferring and rejecting a member, and then a non-member.",
    ),
]
Delta = Annotated[
    float | None, number_option("--delta", "The radius of a neighbourhood. Default: chosen from the data.")
]
Scale = Annotated[
    Literal["minmax", "none"] | None, Option(help="How to scale the columns of `values`. Default: minmax.")
]


def listed(text: str | None) -> list[str]:
    return [name.strip() for name in (text or "").split(",") if name.strip()]
