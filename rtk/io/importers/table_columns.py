"""What one column of a table holds: numbers, nominal values, or something that describes no class."""

import re
from collections import Counter
from collections.abc import Container
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import Any

from rtk.core.choices import Value
from rtk.io.gaps import is_gap, is_gap_among_numbers
from rtk.io.importers.cells import as_number, as_text, looks_numeric
from rtk.io.importers.judging import MANY_VALUES, mostly_times, too_varied_for_codes
from rtk.io.importers.rows import Kind

COUNTING, IDS, PROSE, TIMES, NESTED = "numbering the rows", "being ids", "being free text", "being times", "being lists"
"""Why a column is no attribute, in the words of the notice that says so."""

_FEWEST_TO_COUNT = 10
_MOST_CODES = 10
_NESTED = "\0"
"""Stands for a list or an object."""
_COUNTER_NAME = re.compile(
    r"(?i)#|no\.?|nr\.?|s/?n|idx|index|serial|unnamed: ?0|row([ _]?(no|num|number|names|id))?|.*[ _]id|"
    r"(?-i:.*[a-z]I[Dd])|行号|序|序列|序列号|.*[编序学工卡账证单]号|电话|手机号?|phone"
)
_NAME_NAME = re.compile(r"(?i)(.*[ _])?name|.*(姓名|名称|名字)")
_REMARK_NAME = re.compile(r"(?i)(.*[ _])?(notes?|remarks?|memo|comments?|desc|description)|.*(备注|说明|描述)|附注")
_NUMBERED = re.compile(r"(\D+)\d+")


class Column:
    def __init__(self, name: str, cells: list[Any], declared: Kind | None, missing: Container[str]) -> None:
        """`missing` are the user's own words for a gap."""
        self.name, self.declared = name, declared
        self.cells, self._written = _as_texts(cells)
        self.counts: Counter[str] = Counter()
        """Of the cells that are no gaps, without the spaces around them."""
        for cell, count in self._written.items():
            if cell is not None and cell.strip() not in missing and (declared == "nominal" or not is_gap(cell)):
                self.counts[cell.strip()] += count

    @cached_property
    def _numbers(self) -> set[str]:
        return set(filter(looks_numeric, self.counts))

    @cached_property
    def _words(self) -> list[str]:
        """The cells that would be faults in a column of numbers."""
        return [cell for cell in self.counts if cell not in self._numbers and not is_gap_among_numbers(cell)]

    @cached_property
    def is_numeric(self) -> bool:
        """A stray word among numbers is a fault. But 2, 3, 4 and 5more, again and again, are codes."""
        if self.declared or not self._numbers:
            return self.declared == "number"
        numbers = sum(self.counts[cell] for cell in self._numbers)
        words = sum(self.counts[cell] for cell in self._words)
        if len(self._numbers) <= _MOST_CODES and all(cell.lstrip("+-").isdecimal() for cell in self._numbers):
            return words <= numbers and (words < 2 or words < numbers / 20)
        return words <= numbers or len(self._words) * _MOST_CODES < len(self._numbers)

    @property
    def mixes_kinds(self) -> bool:
        return not self.declared and not self.is_numeric and bool(self._numbers)

    @property
    def is_all_different(self) -> bool:
        return len(self.counts) == self.counts.total()

    @property
    def is_named_as_an_aside(self) -> bool:
        return bool(_REMARK_NAME.fullmatch(self.name) or _NAME_NAME.fullmatch(self.name))

    def why_no_attribute(self) -> str | None:
        if _NESTED in self.counts:
            return NESTED
        if self.is_numeric:
            return COUNTING if self._counts_rows() else None
        if self.declared != "nominal":
            if _REMARK_NAME.fullmatch(self.name):
                return PROSE
            if self.declared == "date" or mostly_times(list(self.counts)):
                return TIMES
            if self._is_prose():
                return PROSE
        return IDS if self._names_rows() else None

    def _is_prose(self) -> bool:
        """Its cells are mostly phrases, and not just a few of them again and again."""

        def is_phrase(cell: str) -> bool:
            return len(cell) > 30 or cell.count(" ") > 2 or len(re.findall(r"[一-鿿]", cell)) > 5

        distinct, filled = len(self.counts), self.counts.total()
        return sum(map(is_phrase, self.counts)) * 2 >= distinct and distinct > min(filled / 2, 2 * MANY_VALUES)

    def _names_rows(self) -> bool:
        """Few of its words come twice. In a short table it also needs such a name, or to run x1, x2, x3."""
        distinct, filled = len(self.counts), self.counts.total()
        if filled >= _FEWEST_TO_COUNT:
            return too_varied_for_codes(distinct, filled) or distinct > 0.9 * filled
        stems = {found[1] if found else None for found in map(_NUMBERED.fullmatch, self.counts)}
        is_series = len(stems) == 1 and None not in stems and filled > 3
        has_such_a_name = bool(_COUNTER_NAME.fullmatch(self.name) or _NAME_NAME.fullmatch(self.name))
        return filled > 0 and self.is_all_different and (is_series or has_such_a_name)

    def _counts_rows(self) -> bool:
        """Its whole numbers mostly rise by 1; or they all differ, and it has such a name or they leave no gap."""
        numbers: list[int] = []
        for seen, cell in enumerate(self.cells, 1):
            text = (cell or "").strip().removesuffix(".0")
            if text.isdecimal() and len(text) <= 30:
                numbers.append(int(text))
            elif seen - len(numbers) > len(self.cells) / 10:
                return False
        enough = len(numbers) >= _FEWEST_TO_COUNT
        # Rows get deleted, and tables joined. The first row has none to rise from.
        if enough and 1 + sum(after == before + 1 for before, after in pairwise(numbers)) >= 0.9 * len(self.cells):
            return True
        if len(set(numbers)) < len(self.cells):
            return False
        leaves_no_gap = max(numbers) - min(numbers) + 1 == len(numbers)
        return (enough and leaves_no_gap) or bool(_COUNTER_NAME.fullmatch(self.name))

    def values(self, decimal_mark: str) -> tuple[list[Value], dict[int, str]]:
        """Of every row; and by row, what is wrong with a cell."""
        readings: dict[str | None, Value] = dict.fromkeys(self._written)
        causes: dict[str | None, str] = {}
        for cell in self._written:
            if cell is not None and cell.strip() in self.counts:
                try:
                    readings[cell] = self._value(cell.strip(), decimal_mark)
                except ValueError as error:
                    causes[cell] = f"column {self.name}: {error}"
        faults = {row: causes[cell] for row, cell in enumerate(self.cells) if cell in causes} if causes else {}
        is_unchanged = all(cell == value for cell, value in readings.items())
        return list(self.cells if is_unchanged else map(readings.__getitem__, self.cells)), faults

    def _value(self, cell: str, decimal_mark: str) -> Value:
        if cell == _NESTED:
            raise ValueError("a list or an object stands where a value was expected")
        if not self.is_numeric:
            return cell
        if cell in self._numbers:
            return as_number(cell, decimal_mark)
        if is_gap_among_numbers(cell):
            return None
        raise ValueError(
            f"{cell[:40]!r} is not a number: --missing names a word for a gap, and --nominal a column of codes"
        )


def _as_texts(cells: list[Any]) -> tuple[list[str | None], Counter[str | None]]:
    """The cells, and how often each occurs. Most files have only text."""
    with suppress(TypeError):  # A list cannot be counted.
        counts = Counter(cells)
        if all(isinstance(cell, str | None) for cell in counts):
            return cells, counts
    texts = list(map(_text, cells))
    return texts, Counter(texts)


def _text(cell: Any) -> str | None:
    if isinstance(cell, list | dict):
        return _NESTED
    if isinstance(cell, bool):
        return str(cell).lower()
    return None if cell is None else as_text(cell)
