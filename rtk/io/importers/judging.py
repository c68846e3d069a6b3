"""What cells are, where no name or declaration settles it: codes, ids, attributes or times."""

import re
from collections.abc import Iterable
from typing import Any

from rtk.io.importers.cells import as_text
from rtk.io.names import is_about_a_text
from rtk.io.times import DateOrderError, PartialTimeError, parse_time

FEWEST_TO_JUDGE = 20
"""Cells, before what they hold may overrule the name of their column."""
MANY_VALUES = 20
"""Few nominal attributes have more."""
ATTRIBUTES_BESIDE_TEXT = 3
"""So many make a table, even if it also has a column that might be the text of a corpus."""

_EPOCH_OR_COMPACT = re.compile(r"1[0-9]{9}([0-9]{3})?(\.\d+)?|(19|20)\d\d[01]\d[0-3]\d(\d{6})?")
_TIME_WORDS = re.compile(
    r"(?i).{1,4}(秒|分钟|小时|天|周|月|年)前|刚刚|.{1,12} ago|([今昨前]天|\d\d?月\d\d?日|\d\d-\d\d )[\s\d:]*"
)


def count_attributes(names: Iterable[str]) -> int:
    """The source, the author and the like do not count, since a corpus has those too."""
    return sum(not is_about_a_text(name) for name in names)


def are_codes(cells: list[Any]) -> bool:
    """A few short words, again and again, as in the `body` of a car or the `title` of a passenger."""
    is_short = all(isinstance(cell, str) and len(cell.encode(errors="replace")) <= 12 for cell in cells)
    return is_short and len(cells) >= FEWEST_TO_JUDGE and 1 < len(set(cells)) <= min(len(cells) / 4, MANY_VALUES)


def too_varied_for_codes(distinct: int, total: int) -> bool:
    """Many different words, most of which come once, are ids or text."""
    return distinct > max(MANY_VALUES, total / 2)


def is_address(cell: str) -> bool:
    return "://" in cell[:10]


def mostly_times(cells: list[Any]) -> bool:
    cells = [cell for cell in cells if cell not in ("", None)]
    cells = cells[:: len(cells) // 20 + 1]
    return sum(map(_looks_like_time, cells)) * 2 > len(cells)


def _looks_like_time(cell: Any) -> bool:
    text = "" if isinstance(cell, list | dict) else as_text(cell).strip()
    if re.fullmatch(r"[\d.]*", text) and text.count(".") < 2:
        return bool(_EPOCH_OR_COMPACT.fullmatch(text))
    if len(text) > 40:
        return False
    if not re.search(r"\d", text):
        return bool(_TIME_WORDS.fullmatch(text))
    try:
        return parse_time(text) is not None
    except PartialTimeError:
        return bool(_TIME_WORDS.fullmatch(text))
    except ValueError as error:
        return isinstance(error, DateOrderError) or bool(re.search(r"\d{4}[-/年]\d\d?[-/月]\d", text))
