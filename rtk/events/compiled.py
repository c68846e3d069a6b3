"""numba, for the one loop that cannot be batched: where a story goes depends on where the last one went."""

import importlib
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., object])

# numba notices a change only in the file of the function that it cached, not in those that it calls.
_SOURCES = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


def _skip_linear_algebra() -> None:
    """numba imports scipy.linalg only to see whether it is there, which is a sixth of a small run's time."""
    if "scipy.linalg" not in sys.modules:
        sys.modules["scipy.linalg"] = None  # type: ignore[assignment]
        try:
            importlib.import_module("numba.np.arraymath")
        finally:
            del sys.modules["scipy.linalg"]


_skip_linear_algebra()


def inner(function: F) -> F:
    """For a function that only compiled code calls."""
    return cast(F, numba.njit(error_model="numpy")(function))


def compiled(function: F) -> F:
    """For a function that Python calls. It is compiled at its first use, and kept on disk if there is a place."""
    function.__qualname__ += f"_{_SOURCES:08x}"
    try:
        return cast(F, numba.njit(error_model="numpy", nogil=True, cache=True)(function))
    except RuntimeError:  # No folder can be written.
        return cast(F, numba.njit(error_model="numpy", nogil=True)(function))
