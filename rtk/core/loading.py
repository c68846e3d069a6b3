"""Importing scipy in half the time."""

import importlib
from functools import cache
from types import ModuleType

import numpy as np

_UNUSED = ("f2py", "testing", "polynomial", "ma")


class _StandIn(ModuleType):
    def __getattr__(self, name: str) -> object:
        return getattr(importlib.import_module(self.__name__), name)


@cache
def load_scipy() -> None:
    """scipy copies every name of numpy's, and so would load parts that it never uses. It gets stand-ins for those."""
    names = vars(np)
    stand_ins = {part: _StandIn(f"numpy.{part}") for part in _UNUSED if part not in names}
    names.update(stand_ins)
    try:
        importlib.import_module("scipy.sparse")
    finally:
        for part, stand_in in stand_ins.items():
            if names[part] is stand_in:
                del names[part]
