"""Settings that are kept as the user spelt them, and compared by what they mean."""

from collections.abc import Callable
from contextlib import suppress

from rtk.core.extent import Extent


def _bounds(text: str) -> object:
    pairs = [tuple(map(float, pair.split(":"))) for pair in text.split(",")]
    return pairs[:1] if len(set(pairs)) == 1 else pairs


_MEANINGS: dict[str, Callable[[str], object]] = {"horizon": Extent.parse, "window": Extent.parse, "bounds": _bounds}


def same_setting(name: str, one: object, other: object) -> bool:
    if name in _MEANINGS and one and other:
        with suppress(ValueError):
            return _MEANINGS[name](str(one)) == _MEANINGS[name](str(other))
    return one == other
