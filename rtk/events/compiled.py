"""numba, for the one loop that cannot be batched: where a story goes depends on where the last one went."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys

F = TypeVar("F", bound=Callable[..., object])

# numba notices a change only in the file of the function that it cached, not in those that it calls.
_SOURCES = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


class _QuickCache(FunctionCache):
    """Before it loads any code, numba sets up its whole compiler. That is a third of a small run's time."""

    def load_overload(self, sig: object, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        target_context.refresh = lambda: None
        try:
            return super().load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        finally:
            del target_context.refresh


def inner(function: F) -> F:
    """For a function that only compiled code calls. It cannot make an array, since it counts no references."""
    lean: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, numba.njit(error_model="numpy", **lean)(function))


def compiled(function: F) -> F:
    """For a function that Python calls. It is compiled at its first use, and kept on disk if there is a place."""
    function.__qualname__ += f"_{_SOURCES:08x}"
    dispatcher: Any = numba.njit(error_model="numpy", nogil=True)(function)
    with suppress(RuntimeError):  # No folder can be written.
        dispatcher._cache = _QuickCache(function)  # type: ignore[no-untyped-call]
    return cast(F, dispatcher)
