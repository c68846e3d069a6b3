"""What the columns of one file hold, judged by all its rows."""

import re
from functools import cached_property, lru_cache
from typing import Any

from rtk.core.choices import DateOrder
from rtk.io.columns import listed
from rtk.io.gaps import is_gap_among_numbers
from rtk.io.importers.cells import looks_numeric
from rtk.io.importers.features import Features, named_columns
from rtk.io.importers.judging import (
    ATTRIBUTES_BESIDE_TEXT,
    FEWEST_TO_JUDGE,
    are_codes,
    count_attributes,
    is_address,
    mostly_times,
)
from rtk.io.importers.rows import Declaration, Options, Row
from rtk.io.importers.tables import NO_HEADER
from rtk.io.names import USUAL_NAMES, column_named, plain

_SAMPLE = 200
_YEAR_LAST = re.compile(r"\s*(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d\b)")


@lru_cache(64)
def date_columns(names: tuple[str, ...]) -> list[str]:
    """Those that a column with only the time of day may go with."""
    return [name for name in names if plain(name) in ("date", "日期", "发布日期")]


def no_such_column(wanted: str, row: Row) -> str:
    advice = f"; if the table has no header, {NO_HEADER}" if wanted.isdecimal() and "1" not in row.cells else ""
    return f"no column {wanted!r} (found: {listed(list(row.cells))}){advice}"


class Survey:
    def __init__(self, rows: list[Row], options: Options) -> None:
        self.rows = [row for row in rows if not row.fault and not row.is_merge]
        self.options = options
        self._matches: dict[tuple[str, ...], dict[str, str]] = {}

    def match(self, row: Row) -> dict[str, str]:
        """Field to column."""
        if row.named:
            return {name: name for name in row.cells if name in USUAL_NAMES}
        names = tuple(row.cells)
        if names not in self._matches:
            self._matches[names] = self._as_declared(row.declared) if row.declared else self._matched(list(names))
        return self._matches[names]

    def _as_declared(self, declared: Declaration) -> dict[str, str]:
        names, wanted = list(declared.kinds), self.options.columns
        named = {field: name for field in wanted if (name := column_named(wanted[field], names))}
        taken = {*named.values(), *named_columns(self.options.values, names)}
        left = {field: name for field, name in declared.fields.items() if field not in wanted and name not in taken}
        return left | named

    def _matched(self, names: list[str]) -> dict[str, str]:
        """The cells decide where a name may mean something else."""
        found = self.options.match(names)
        guessed = {field: name for field, name in found.items() if field not in self.options.columns}
        worded = [found[field] for field in ("title", "text") if field in found]
        has_attributes = (
            count_attributes(name for name in names if name not in found.values()) >= ATTRIBUTES_BESIDE_TEXT
        )
        no_texts = [name for name in worded if self._is_no_text(name, has_attributes, "label" in found)]
        if worded and all(name in guessed.values() and name in no_texts for name in worded):
            return self._matched([name for name in names if name not in worded])
        if (time := guessed.get("time")) and not self._holds_times(time):
            # video_time may be a duration. In a table, `date` may be a month, and `time` a measurement.
            is_table = not worded and "values" not in found and {"tokens", "weights"}.isdisjoint(names)
            is_filled = any(isinstance(cell, str | float) and cell != "" for cell in self._sample.get(time, []))
            if (is_table and is_filled) or plain(time) not in USUAL_NAMES["time"].split():
                return self._matched([name for name in names if name != time])
        return found

    def _is_no_text(self, name: str, has_attributes: bool, is_labelled: bool) -> bool:
        """Such as the `content` of an ore, or a `comment` on a few of the labelled rows."""
        cells = self._sample.get(name, [])
        if len(cells) < FEWEST_TO_JUDGE:
            return False
        is_aside = is_labelled and sum(cell in ("", None) for cell in cells) * 2 > len(cells)
        return self.holds_numbers(name) or (has_attributes and (is_aside or are_codes(cells)))

    def holds_numbers(self, name: str) -> bool:
        """And nothing else but gaps. "101 276" may be the numbers of two words."""
        cells = [cell for cell in self._sample.get(name, []) if cell is not None]
        filled = [cell for cell in cells if not (isinstance(cell, str) and is_gap_among_numbers(cell))]
        return bool(filled) and all(looks_numeric(cell) and " " not in str(cell).strip() for cell in filled)

    def unmatched(self) -> str | None:
        """The complaint, if a column that the user named is in no row."""
        if not self.rows:
            return None
        for field, wanted in self.options.columns.items():
            if not any(field in self.match(row) for row in self.rows):
                return no_such_column(wanted, self.rows[0])
        for wanted in (*self.options.values, *self.options.nominal):
            names = self._unused if wanted in self.options.values else list(self._sample)
            if not column_named(wanted, names):
                return no_such_column(wanted, self.rows[0])
        return None

    @cached_property
    def _sampled_rows(self) -> list[Row]:
        """From all over the file, and enough others to show every column."""
        rows = self.rows[:: len(self.rows) // _SAMPLE + 1]
        sampled = {name for row in rows for name in row.cells}
        return rows + [row for row in self.rows if not sampled.issuperset(row.cells)][:_SAMPLE]

    @cached_property
    def _sample(self) -> dict[str, list[Any]]:
        """By column."""
        sample: dict[str, list[Any]] = {}
        for row in self._sampled_rows:
            for name, cell in row.cells.items():
                sample.setdefault(name, []).append(cell)
        return sample

    @cached_property
    def _unused(self) -> list[str]:
        """The columns that supply no field."""
        used = {name for row in self._sampled_rows for name in self.match(row).values()}
        return [name for name in self._sample if name not in used]

    def _holds_times(self, name: str) -> bool:
        return mostly_times(self._sample.get(name, []))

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
    def features(self) -> Features:
        return Features(self.rows, self._unused, self.options)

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
        return sum(len(cell) for cell in prose if not is_address(cell)) / max(len(cells), 1)

    def _report(self, field: str, names: list[str], taken: dict[str, str]) -> None:
        if names:
            instead = f"took `{field}` from {taken[field]}" if field in taken else f"found no `{field}`"
            self.options.notices.add(f"{instead}; --{field} can name a column that looks like it: {listed(names)}")
