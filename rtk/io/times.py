"""Times as people write them. One with no offset is Beijing time, on every machine."""

import re
import unicodedata
from datetime import datetime, timedelta, timezone
from typing import Literal

DateOrder = Literal["dmy", "mdy", "ymd"]

BEIJING = timezone(timedelta(hours=8))
_EPOCH = datetime(1970, 1, 1, 8)
_ZONES = {
    "UTC": 0,
    "GMT": 0,
    "Z": 0,
    "CST": 8,
    "HKT": 8,
    "JST": 9,
    "EST": -5,
    "EDT": -4,
    "PST": -8,
    "PDT": -7,
}
_COMPACT = re.compile(r"((?:19|20)\d\d)(0\d|1[012])([0-3]\d)(?:([012]\d)([0-5]\d)([0-5]\d)?)?")
_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][+-]?\d+)?")
_RESPELLINGS = [
    (r"星期.|周.|北京时间|\(.*\)|(?:GMT|UTC)(?=[+-]\d)", " "),
    (r"(\d+)\s*[年.]\s*(\d+)\s*[月.]\s*(\d+)[日号]?", r"\1/\2/\3 "),
    (r"(\d+)[时点](?:(\d+)分?(?:(\d+)秒)?)?", lambda t: f"{t[1]}:{t[2] or '00'}:{t[3] or '00'}"),
    (r"(?:下午|晚上|傍晚)\s*([\d:]+)", r"\1 PM"),
    (r"(?:上午|凌晨|早上)\s*([\d:]+)", r"\1 AM"),
]


class AmbiguousDateError(ValueError):
    pass


def epoch_seconds(moment: datetime) -> float:
    return moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()


def parse_time(text: str, order: DateOrder | None = None) -> datetime:
    text = unicodedata.normalize("NFKC", text).strip()
    try:
        if compact := _COMPACT.fullmatch(text):
            year, month, day, hour, minute, second = (int(part) for part in compact.groups("0"))
            return datetime(year, month, day, hour, minute, second)
        if _NUMBER.fullmatch(text):
            seconds = float(text)
            while 1e11 < abs(seconds) < 1e20:  # milliseconds, microseconds or nanoseconds
                seconds /= 1000
            return _EPOCH + timedelta(seconds=seconds)
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            readings = _readings(text, order)
    except (ValueError, ArithmeticError, LookupError):
        raise ValueError(f"cannot read the time {text[:60]!r}: write it as 2023-05-01 08:00") from None
    if len(readings) > 1:
        raise AmbiguousDateError(
            f"the date {text!r} can be read in more than one way: "
            "convert the file with `rtk import --date-order dmy` (or mdy, or ymd)"
        )
    return readings.pop()


def _readings(text: str, order: DateOrder | None) -> set[datetime]:
    from dateutil import parser

    if len(text) > 100:
        raise ValueError(text)
    for pattern, replacement in _RESPELLINGS:
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]

    def zone(name: str | None, offset: int | None) -> timezone | None:
        if offset is None and not name:
            return None
        return timezone(timedelta(seconds=_ZONES[name or ""] * 3600 if offset is None else offset))

    def read(order: str, fill: int) -> datetime:
        filler = datetime(2000 + 4 * fill, 1 + 2 * fill, 1 + fill)
        return parser.parse(text, default=filler, tzinfos=zone, dayfirst=order == "dmy", yearfirst=order == "ymd")

    orders = ["ymd"] if re.match(r"\s*\d{4}", text) else [order] if order else ["dmy", "mdy", "ymd"]
    if read(orders[0], 0) != read(orders[0], 1):  # The year, month or day is missing.
        raise ValueError(text)
    return {read(candidate, 0) for candidate in orders}
