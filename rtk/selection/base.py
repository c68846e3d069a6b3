"""What every selection shares."""

from typing import ClassVar

from rtk.core.stage import Stage


class Selection(Stage):
    command = "select-features"
    makes = "tokens"
    refines = True
    invalidates: ClassVar[tuple[str, ...]] = ("upper", "lower", "weights")
