"""Matching the `columns` of a record with those of a model."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rtk.io.names import column_named


class Match(NamedTuple):
    places: list[int | None]
    """Where each wanted column stands among those found, if it does."""
    extra: list[int]
    """The places of those that were not wanted."""


@lru_cache(64)
def match_columns(wanted: tuple[str, ...], found: tuple[str, ...]) -> Match:
    names = [column_named(name, list(found)) for name in wanted]
    places = [None if name is None else found.index(name) for name in names]
    return Match(places, [place for place in range(len(found)) if place not in places])


def other_columns(wanted: Sequence[str], lacking: Sequence[str], extra: Sequence[str]) -> ValueError:
    differences = [f"{what} {listed(some)}" for what, some in (("lacks", lacking), ("adds", extra)) if some]
    return ValueError(
        f"`columns` {' and '.join(differences)}, against those of the model or the first record ({listed(wanted)}): "
        "choose the same ones with `rtk import --values`"
    )


def listed(names: Sequence[str]) -> str:
    """For a message."""
    shown = ", ".join(name[:30] for name in names[:20])
    return f"{shown} and {len(names) - 20} more" if len(names) > 20 else shown
