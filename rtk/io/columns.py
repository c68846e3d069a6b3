"""`values`, put in the order of a model's columns."""

from collections.abc import Sequence
from functools import lru_cache

from rtk.io.names import column_named


@lru_cache(64)
def places_of(wanted: tuple[str, ...], found: tuple[str, ...]) -> list[int]:
    """Where each wanted column stands among those found. Raises ValueError unless they are the same columns."""
    names = [column_named(name, list(found)) for name in wanted]
    lacking = [name for name, match in zip(wanted, names) if match is None]
    extra = [name for name in found if name not in names]
    if lacking or extra or len(found) != len(wanted):
        differences = [f"{what} {listed(some)}" for what, some in (("lacks", lacking), ("adds", extra)) if some]
        raise ValueError(
            f"`columns` {' and '.join(differences) or 'repeats a name'}, against those of the model or the first "
            f"record ({listed(wanted)}): choose the same ones with `rtk import --values`"
        )
    return [found.index(name) for name in names]


def listed(names: Sequence[str]) -> str:
    """For a message."""
    shown = ", ".join(name[:30] for name in names[:20])
    return f"{shown} and {len(names) - 20} more" if len(names) > 20 else shown
