"""Times as people write them. One with no offset is Beijing time, on every machine."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone

from rtk.core.choices import DateOrder
from rtk.core.extent import DAY

_EPOCH = datetime(1970, 1, 1, 8)  # in Beijing
_LONGEST = 100
_COMPACT = re.compile(r"((?:19|20)\d\d)(0\d|1[012])([0-3]\d)(?:([012]\d)([0-5]\d)(?:([0-5]\d)(?:\d{3})?)?)?")
_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][+-]?\d+)?")
# `fromisoformat` takes more than this, and finds an offset in 08-15-00.
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d([.,]\d+)?)?(Z|[+-](0\d|1[0-4]):?[0-5]\d)?)?")
_SPREADSHEET_DAYS, _SPREADSHEET_EPOCH = re.compile(r"[2-6]\d{4}(\.\d+)?"), datetime(1899, 12, 30)
_FILLER, _OTHER_FILLER = datetime(2000, 1, 1), datetime(2004, 3, 2)
"""For the parts that a date lacks. They differ in each part, and any day of a month is valid in both."""
_NOTHING = {"", "-", "--", "n/a", "#n/a", "na", "nan", "nat", "null", "none", "无", "未知"}

_DATE = re.compile(r"(?<![\d:])(\d{1,4})([-/._])(\d\d?)\2(\d{4}|\d\d?)(?![\d:])")
_YEAR = re.compile(r"(?<!\d)\d{4}|\d\d年\d")
_YEAR_AND_MONTH = re.compile(r"\d{4}\s*[-/年]\s*(0?[1-9]|1[012])月?")
_RELATIVE = re.compile(
    r"(?i)[前后後刚剛今昨明周週]|星期|礼拜|现在|現在|去年|[上本]个?月|"
    r"\b(ago|now|today|tonight|yesterday|tomorrow|last|this|recently|(mon|tue|wed|thu|fri|sat|sun)(\w*day)?)\b"
)
_RESPELLINGS = [
    (r"^(?:[发發][布表]|编辑|更新)(?:[于於]|时间:?)|\s(?:来自|来源:).*", " "),
    (r"\(?(?:星期|周|週)[一二三四五六日天]\)?|\((?:[一二三四五六日]|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*)\)", " "),
    (r"^\s*北京时间|\(?(?:北京时间|中国标准时间|东八区|China Standard Time|Asia/Shanghai)\)?\s*$", " "),
    (r"(?<!\d)(\d\d)年", lambda t: f"{_full_year(t[1])}年"),
    (r"(\d+)\s*年\s*(\d+)\s*月\s*(\d+)\s*[日号]?", r"\1/\2/\3 "),
    (r"^(\d+)\.\s+(\d+)\.\s+(\d+)\.?", r"\1/\2/\3 "),
    (r"(?<=[时点])半", "30"),
    (r"(\d+)[时点](?:(\d+)分?(?:(\d+)秒)?)?", lambda t: f"{t[1]}:{t[2] or '00'}:{t[3] or '00'}"),
    (
        r"^(\s*\d+[-/._]\d+[-/._]\d+)[-_T\s]+(\d\d?)[-._](\d\d)(?:[-._](\d\d))?(?![\d:])",
        lambda t: f"{t[1]} {t[2]}:{t[3]}:{t[4] or '00'}",
    ),
    (r"晚上\s*12:", " 24:"),
    (r"(?:下午|晚上|傍晚|中午(?!\s*1[01]))\s*(\d+)", lambda t: f" {int(t[1]) % 12 + 12}"),
    (r"(?:凌晨|早上|上午)\s*12:", " 0:"),
    (r"凌晨|早上|上午|中午", " "),
]

_ZONES = {"UTC": 0, "GMT": 0, "Z": 0, "CST": 8, "HKT": 8, "JST": 9, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7}
_AFTER_CLOCK = re.compile(r"(?i)(?:\d:\d\d(?::\d\d)?(?:[.,]\d+)?|T\d{4,6}|\d(?=\s*[AP]M))(?:\s*[AP]\.?M\b\.?)?")
_OFFSET = re.compile(
    r"[\s(\[]*(?P<name>[A-Za-z]{1,5})?\s*(?P<sign>[+-])(?(name)\s*)"  # 08:00 - 09:30 is a span
    r"(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?(?![\d:./-])"
    r"[)\]]?(?:\s*[A-Z]{3,4}\b|\s*\([^\d()]*\)|\[[\w/]+\])?"
)
_ZONE_NAME = re.compile(rf"(?i)[\s(\[]*({'|'.join(_ZONES)})\b(?!\s*[+-])[)\]]?")


class DateOrderError(ValueError):
    """Day and month can be read in more than one way, or not in the way that was given."""


class PartialTimeError(ValueError):
    """Such as 3分钟前 or 5月1日: it depends on when it was written, which no file says."""


def epoch_seconds(moment: datetime) -> float:
    return moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()


def in_beijing_time(seconds: float) -> str:
    """For people: to the minute, and a date alone at midnight."""
    since_epoch = min(max(timedelta(seconds=seconds), datetime.min - _EPOCH), datetime.max - _EPOCH)
    return (_EPOCH + since_epoch).isoformat(" ", "minutes").removesuffix(" 00:00")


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
        if _ISO.fullmatch(text):
            with suppress(ValueError):  # 24:00
                return datetime.fromisoformat(text)
        return _from_words(text, order)
    except DateOrderError:
        raise
    except (ValueError, ArithmeticError, LookupError):
        kind = PartialTimeError if _is_partial(text) else ValueError
        raise kind(f"cannot read the time {text[:60]!r}: write it as 2023-05-01 08:00, or with +08:00") from None


def _is_partial(text: str) -> bool:
    if len(text) > _LONGEST or _NUMBER.fullmatch(text) or _DATE.search(text):
        return False
    if _YEAR.search(text):
        return bool(_YEAR_AND_MONTH.fullmatch(text))
    return bool(_RELATIVE.search(text) or re.search(r"\d", text))


def _from_number(text: str, number: bool) -> datetime:
    seconds = float(text)
    if not number and _SPREADSHEET_DAYS.fullmatch(text):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(seconds * DAY))
    if not number and (0 < abs(seconds) < 1e8 or "E+" in text):  # 202305, or what a spreadsheet left of many digits
        raise ValueError(text)
    while 1e11 < abs(seconds) < 1e20:  # milliseconds, microseconds or nanoseconds
        seconds /= 1000
    return _EPOCH + timedelta(seconds=seconds)


def _from_words(written: str, order: DateOrder | None) -> datetime:
    """dateutil would swap a day and a month that do not fit, and misreads offsets, so it is given neither."""
    from dateutil import parser

    if len(written) > _LONGEST:
        raise ValueError(written)
    text = written.replace("−", "-")
    for pattern, replacement in _RESPELLINGS:
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    text, zone = _without_zone(text)
    text, days_on = re.subn(r"(?<![\d:+-])24:", "0:", text)
    if numbers := _DATE.search(text):
        day = _date(numbers[1], numbers[3], numbers[4], order, written)
        text = f"{day} {text[: numbers.start()]} {text[numbers.end() :]}"

    def no_zone(name: str | None, offset: int | None) -> None:
        if name or offset is not None:
            raise ValueError(written)

    def read(order: str, filler: datetime) -> datetime:
        return parser.parse(text, default=filler, tzinfos=no_zone, dayfirst=order == "dmy", yearfirst=order == "ymd")

    orders = _orders_to_try(order, year_first=bool(re.match(r"\s*\d{4}", text)))
    moment = read(orders[0], _FILLER)
    if not numbers and moment != read(orders[0], _OTHER_FILLER):  # The year, month or day is missing.
        raise ValueError(written)
    if any(read(other, _FILLER) != moment for other in orders[1:]):
        raise _ambiguous(written)
    return moment.replace(tzinfo=zone) + timedelta(days_on)


def _without_zone(text: str) -> tuple[str, timezone | None]:
    """The zone that follows the time of day, and the rest of the text."""
    clock = _AFTER_CLOCK.search(text)
    if not clock:
        return text, None
    if found := _OFFSET.match(text, clock.end()):
        hours = int(found["hours"]) + int(found["minutes"] or 0) / 60
        hours = -hours if found["sign"] == "-" else hours
        name = (found["name"] or "").upper()
        # EST+5 and CST-8 count westwards, as POSIX does, or else they are slips. CST-6 is Chicago.
        contradicts = _ZONES.get(name, 0) not in (0, hours) and (name, hours) != ("CST", -6)
        if contradicts or abs(hours) > 14:
            raise ValueError(text)
    elif found := _ZONE_NAME.match(text, clock.end()):
        hours = _ZONES[found[1].upper()]
    else:
        return text, None
    return f"{text[: found.start()]} {text[found.end() :]}", timezone(timedelta(hours=hours))


def _date(first: str, second: str, third: str, order: DateOrder | None, written: str) -> date:
    parts = {"ymd": (first, second, third), "dmy": (third, second, first), "mdy": (third, first, second)}
    orders = _orders_to_try(order, year_first=len(first) > 2)
    readings = set()
    for year, month, day in map(parts.__getitem__, orders):
        with suppress(ValueError):
            readings.add(date(_full_year(year), int(month), int(day)))
    if len(readings) > 1:
        raise _ambiguous(written)
    if not readings and orders == [order]:
        raise DateOrderError(f"{written!r} is no date in the order {order}: see --date-order")
    return readings.pop()  # With none, the KeyError makes `parse_time` refuse it.


def _orders_to_try(given: DateOrder | None, year_first: bool) -> list[str]:
    if year_first:
        return ["ymd"]
    return [given] if given else ["dmy", "mdy", "ymd"]


def _full_year(year: str) -> int:
    return int(year) if len(year) == 4 else datetime.strptime(year, "%y").year


def _ambiguous(written: str) -> DateOrderError:
    return DateOrderError(
        f"the date {written!r} can be read in more than one way: "
        "convert the file with `rtk import --date-order dmy` (or mdy, or ymd)"
    )
