"""Times as people write them. One with no offset is Beijing time, on every machine."""

import re
import unicodedata
from datetime import datetime, timedelta, timezone

from rtk.core.choices import DateOrder

_EPOCH = datetime(1970, 1, 1, 8)  # in Beijing
_ZONES = {"UTC": 0, "GMT": 0, "Z": 0, "CST": 8, "HKT": 8, "JST": 9, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7}
_COMPACT = re.compile(r"((?:19|20)\d\d)(0\d|1[012])([0-3]\d)(?:([012]\d)([0-5]\d)(?:([0-5]\d)(?:\d{3})?)?)?")
_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][+-]?\d+)?")
_SPREADSHEET_DAYS, _SPREADSHEET_EPOCH = re.compile(r"[2-6]\d{4}(\.\d+)?"), datetime(1899, 12, 30)
_NOTHING = {"", "-", "--", "n/a", "#n/a", "na", "nan", "nat", "null", "none", "无", "未知"}
_RESPELLINGS = [
    (r"\((UTC|GMT)\)", r"\1"),
    (r"星期.|周.|北京时间|\(.*\)|(?:GMT|UTC)(?=[+-]\d)|(?<=[+-]\d{4}) [A-Z]{3,4}$", " "),
    (r"(\d+)\s*[年.]\s*(\d+)\s*[月.]\s*(\d+)[日号]?", r"\1/\2/\3 "),
    (r"(?<=[时点])半", "30"),
    (r"(\d+)[时点](?:(\d+)分?(?:(\d+)秒)?)?", lambda t: f"{t[1]}:{t[2] or '00'}:{t[3] or '00'}"),
    (r"晚上\s*12:", " 24:"),
    (r"(?:下午|晚上|傍晚|中午(?!\s*1[01]))\s*(\d+)", lambda t: f" {int(t[1]) % 12 + 12}"),
    (r"(?:凌晨|早上|上午)\s*12:", " 0:"),
    (r"凌晨|早上|上午|中午", " "),
]


class AmbiguousDateError(ValueError):
    pass


def epoch_seconds(moment: datetime) -> float:
    return moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()


def parse_time(text: str, order: DateOrder | None = None, number: bool = False) -> datetime | None:
    """None for the ways of writing no time. A `number` is one that JSON gave as such: however small, it is an epoch."""
    text = unicodedata.normalize("NFKC", text).strip()
    if text.lower() in _NOTHING or text.startswith("0000-00-00"):
        return None
    try:
        if compact := _COMPACT.fullmatch(text):
            year, month, day, hour, minute, second = (int(part) for part in compact.groups("0"))
            return datetime(year, month, day, hour, minute, second)
        if _NUMBER.fullmatch(text):
            return _from_number(text, number)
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


def _from_number(text: str, number: bool) -> datetime:
    seconds = float(text)
    if not number and _SPREADSHEET_DAYS.fullmatch(text):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(seconds * 86_400))
    if not number and (0 < abs(seconds) < 1e8 or "E+" in text):  # 202305, or what a spreadsheet left of many digits
        raise ValueError(text)
    while 1e11 < abs(seconds) < 1e20:  # milliseconds, microseconds or nanoseconds
        seconds /= 1000
    return _EPOCH + timedelta(seconds=seconds)


def _readings(text: str, order: DateOrder | None) -> set[datetime]:
    from dateutil import parser

    if len(text) > 100:
        raise ValueError(text)
    for pattern, replacement in _RESPELLINGS:
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]

    text, days_on = re.subn(r"(?<![\d:+-])24:", "0:", text)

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
    return {read(candidate, 0) + timedelta(days_on) for candidate in orders}
