"""What every selection shares."""

from rtk.core.stage import Stage


class Selection(Stage):
    command = "select-features"
    makes = "tokens"
    refines = True
    invalidates = ("upper", "lower", "weights")
