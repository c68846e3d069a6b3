"""A stretch of a stream, given as a count of records or as a duration."""

import re
from typing import NamedTuple

from rtk.errors import UsageError

DAY = 86_400
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": DAY, "w": 7 * DAY}


class Moment(float):
    """Epoch seconds, marked so that they are shown as a time."""


class Extent(NamedTuple):
    """Exactly one of the two is above zero."""

    records: int = 0
    seconds: int = 0

    @staticmethod
    def parse(text: str) -> "Extent":
        found = re.fullmatch(r"0*([1-9][0-9]{0,11})([smhdw]?)", text.lower())
        if not found:
            raise UsageError(f"{text!r} is neither a count of records (500) nor a duration (90s, 30m, 1h, 7d, 2w)")
        amount, unit = int(found[1]), found[2]
        return Extent(seconds=amount * _SECONDS[unit]) if unit else Extent(records=amount)
