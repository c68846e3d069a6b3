"""What the columns of one file hold, judged by all its rows."""

import re
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

from rtk.core.choices import DateOrder
from rtk.io.columns import listed
from rtk.io.importers.cells import as_text, looks_numeric
from rtk.io.importers.rows import Options, Row
from rtk.io.importers.tables import NO_HEADER
from rtk.io.names import USUAL_NAMES, plain
from rtk.io.times import DateOrderError, PartialTimeError, parse_time

_SAMPLE = 200
_FEWEST_TO_COUNT = 10
_YEAR_LAST = re.compile(r"\s*(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d\b)")
_EPOCH_OR_COMPACT = re.compile(r"1[0-9]{9}([0-9]{3})?(\.\d+)?|(19|20)\d\d[01]\d[0-3]\d(\d{6})?")
_TIME_WORDS = re.compile(
    r"(?i).{1,4}(秒|分钟|小时|天|周|月|年)前|刚刚|.{1,12} ago|([今昨前]天|\d\d?月\d\d?日|\d\d-\d\d )[\s\d:]*"
)
_COUNTER_NAME = re.compile(
    r"(?i)#|no\.?|nr\.?|s/?n|idx|index|serial|unnamed: ?0|row([ _]?(no|num|number|names|id))?|.*[ _]id|"
    r"行号|序|序列|序列号|.*[编序]号"
)


@lru_cache(64)
def date_columns(names: tuple[str, ...]) -> list[str]:
    """Those that a column with only the time of day may go with."""
    return [name for name in names if plain(name) in ("date", "日期", "发布日期")]


def no_such_column(wanted: str, row: Row) -> str:
    advice = f"; if the table has no header, {NO_HEADER}" if wanted.isdecimal() and "1" not in row.cells else ""
    return f"no column {wanted!r} (found: {listed(list(row.cells))}){advice}"


def _looks_like_time(cell: Any) -> bool:
    text = "" if isinstance(cell, list | dict) else as_text(cell).strip()
    if re.fullmatch(r"[\d.]*", text) and text.count(".") < 2:
        return bool(_EPOCH_OR_COMPACT.fullmatch(text))
    if len(text) > 40:
        return False
    try:
        return parse_time(text) is not None
    except PartialTimeError:
        return bool(_TIME_WORDS.fullmatch(text))
    except ValueError as error:
        return isinstance(error, DateOrderError) or bool(re.search(r"\d{4}[-/年]\d\d?[-/月]\d", text))


class Survey:
    def __init__(self, rows: list[Row], options: Options) -> None:
        self.rows, self.options = [row for row in rows if not row.fault], options
        self._matches: dict[tuple[str, ...], dict[str, str]] = {}

    def match(self, row: Row) -> dict[str, str]:
        """Field to column."""
        if row.named:
            return {name: name for name in row.cells if name in USUAL_NAMES}
        names = tuple(row.cells)
        if names not in self._matches:
            self._matches[names] = self._matched(list(names))
        return self._matches[names]

    def _matched(self, names: list[str]) -> dict[str, str]:
        """A name such as video_time may be that of a duration, so there the cells decide."""
        found = self.options.match(names)
        time = found.get("time")
        is_guess = "time" not in self.options.columns and plain(time or "") not in USUAL_NAMES["time"].split()
        if time and is_guess and not self._holds_times(time):
            return self._matched([name for name in names if name != time])
        return found

    def unmatched(self) -> str | None:
        """The complaint, if a column that the user named is in no row."""
        for field, wanted in self.options.columns.items():
            if self.rows and not any(field in self.match(row) for row in self.rows):
                return no_such_column(wanted, self.rows[0])
        return None

    @cached_property
    def _sample(self) -> dict[str, list[Any]]:
        """The cells of rows from all over the file, by column."""
        sample: dict[str, list[Any]] = {}
        rows = self.rows[:: len(self.rows) // _SAMPLE + 1]
        sampled = {name for row in rows for name in row.cells}
        for row in rows + [row for row in self.rows if not row.cells.keys() <= sampled][:_SAMPLE]:
            for name, cell in row.cells.items():
                sample.setdefault(name, []).append(cell)
        return sample

    @cached_property
    def _unused(self) -> list[str]:
        """The columns that supply no field."""
        used = {name for match in self._matches.values() for name in match.values()}
        return [name for name in self._sample if name not in used]

    def _holds_times(self, name: str) -> bool:
        cells = [cell for cell in self._sample.get(name, []) if cell not in ("", None)]
        cells = cells[:: len(cells) // 20 + 1]
        return sum(map(_looks_like_time, cells)) * 2 > len(cells)

    @cached_property
    def date_order(self) -> DateOrder | None:
        """A day above 12 anywhere in the file settles whether days come first."""
        if self.options.date_order:
            return self.options.date_order
        orders: set[DateOrder] = set()
        for row in self.rows:
            for name in (self.match(row).get("time", ""), *date_columns(tuple(row.cells))):
                if isinstance(cell := row.cells.get(name), str) and (date := _YEAR_LAST.match(cell)):
                    first, second, year = date.groups()
                    if int(first) > 12 and len(year) == 4:
                        orders.add("dmy")
                    elif int(second) > 12:
                        orders.add("mdy")
        return orders.pop() if len(orders) == 1 else None

    @cached_property
    def ids_are_cut(self) -> bool:
        """Whether a spreadsheet has kept only 15 digits of the ids that it holds as numbers."""
        ids = (row.cells.get(self.match(row).get("id", "")) for row in self.rows)
        return all(cell % 10 == 0 or cell > 2**53 for cell in ids if isinstance(cell, float | int) and cell >= 1e15)

    @cached_property
    def features(self) -> list[str]:
        """The columns that mostly hold numbers, provided that most columns do and none holds prose."""
        counters = list(filter(self._counts_rows, self._unused))
        sample = {name: self._sample[name] for name in self._unused if name not in counters}
        numeric = [name for name, cells in sample.items() if sum(map(looks_numeric, cells)) * 2 >= len(cells)]
        prose = any(isinstance(cell, str) and len(cell) > 30 for cells in sample.values() for cell in cells)
        if prose or len(numeric) * 2 <= len(sample):
            return []
        others = [name for name in sample if name not in numeric]
        if counters:
            self.options.notices.add(f"left out of `values`, for numbering the rows: {listed(counters)}; see --values")
        if others:
            self.options.notices.add(f"left out of `values`, for not being numbers: {listed(others)}")
        return numeric

    def _counts_rows(self, name: str) -> bool:
        """Its whole numbers mostly rise by 1; or they all differ, and it has such a name or they leave no gap."""
        if self.options.header and name in ("", "1") and "2" not in self._sample:  # as pandas and R write their index
            return True
        cells = (row.cells.get(name) for row in self.rows)
        texts = ("" if isinstance(cell, list | dict) else as_text(cell).strip().removesuffix(".0") for cell in cells)
        numbers: list[int] = []
        for seen, text in enumerate(texts, 1):
            if text.isdecimal() and len(text) <= 30:
                numbers.append(int(text))
            elif seen - len(numbers) > len(self.rows) / 10:
                return False
        enough = len(numbers) >= _FEWEST_TO_COUNT
        # Rows get deleted, and tables joined. The first row has none to rise from.
        if enough and 1 + sum(after == before + 1 for before, after in pairwise(numbers)) >= 0.9 * len(self.rows):
            return True
        if len(set(numbers)) < len(self.rows):
            return False
        return (enough and max(numbers) - min(numbers) + 1 == len(numbers)) or bool(_COUNTER_NAME.fullmatch(name))

    def report_unused(self) -> None:
        """Columns that look like the time or the text, where the names leave a doubt."""
        if not self._matches:
            return
        taken = {field: name for match in self._matches.values() for field, name in match.items()}
        open_fields = {field for field in ("time", "text") if taken.get(field) != field} - self.options.columns.keys()
        candidates = [name for name in self._unused if name not in self.options.values]
        if "time" in open_fields:
            dates = date_columns(tuple(candidates))
            self._report("time", [name for name in candidates if name not in dates and self._holds_times(name)], taken)
        if "text" in open_fields and (words := taken.get("text") or taken.get("title")):
            least = max(self._length(words) * (2 if "text" in taken else 1), 10)
            self._report("text", [name for name in candidates if self._length(name) > least], taken)

    def _length(self, name: str) -> float:
        """Of its mean cell, as far as it is prose: addresses, codes and dates have few spaces or Chinese letters."""
        cells = self._sample.get(name, [])
        prose = [cell for cell in cells if isinstance(cell, str) and (not cell.isascii() or cell.count(" ") > 2)]
        return sum(len(cell) for cell in prose if "://" not in cell[:10]) / max(len(cells), 1)

    def _report(self, field: str, names: list[str], taken: dict[str, str]) -> None:
        if names:
            instead = f"took `{field}` from {taken[field]}" if field in taken else f"found no `{field}`"
            self.options.notices.add(f"{instead}; --{field} can name a column that looks like it: {listed(names)}")
