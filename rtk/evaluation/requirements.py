"""Conditions on scores, such as macro_f1>=0.9."""

import operator
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from rtk.errors import UsageError

_TESTS = {">=": operator.ge, "<=": operator.le, "==": operator.eq, ">": operator.gt, "<": operator.lt}


class Requirement(NamedTuple):
    name: str
    test: str
    bound: float

    @staticmethod
    def parse(text: str) -> "Requirement":
        found = re.fullmatch(r"\s*(\w+)\s*([<>]=?|==)\s*(-?(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?)\s*", text)
        if not found:
            raise UsageError(f"--require takes a score, a comparison and a number, as in 'macro_f1>=0.9': got {text!r}")
        return Requirement(found[1], found[2], float(found[3]))

    def shortfall(self, scores: Mapping[str, Any]) -> str | None:
        numbers = [name for name, value in scores.items() if value is None or isinstance(value, int | float)]
        if self.name not in numbers:
            raise UsageError(f"--require: there is no score {self.name}; there are {', '.join(numbers)}")
        score = scores[self.name]
        met = score is not None and _TESTS[self.test](score, self.bound)
        return None if met else f"{self.name} is {score}, not {self.test} {self.bound}"
