"""Which columns of a table become its `values`."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from rtk.core.choices import Value
from rtk.io.columns import listed
from rtk.io.importers.cells import decimal_mark
from rtk.io.importers.judging import ATTRIBUTES_BESIDE_TEXT
from rtk.io.importers.rows import Kind, Options, Row
from rtk.io.importers.table_columns import COUNTING, PROSE, Column
from rtk.io.names import column_named, is_about_a_text


class Features:
    """The `values` of all sound rows of a file. `names` is empty if it is no table of attributes."""

    def __init__(self, rows: list[Row], unused: list[str], options: Options) -> None:
        self.rows, self.options = rows, options
        self._kinds: dict[str, Kind] = dict(rows[0].declared.kinds) if rows[0].declared else {}
        self._places = {name: place for place, name in enumerate(unused)}
        self._cells = _cells_in(rows, unused)
        self._kinds |= dict.fromkeys(named_columns(options.nominal, unused), "nominal")
        columns = list(map(self._column, named_columns(options.values, unused))) or self._attributes(unused)
        self.names = [column.name for column in columns]
        self._faults: dict[int, str] = {}
        mark = decimal_mark(cell for column in columns if column.is_numeric for cell in column.counts)
        by_column = []
        for column in columns:
            values, faults = column.values(mark)
            by_column.append(values)
            self._faults = faults | self._faults  # A row is refused for its first fault.
        self._values = list(zip(*by_column))
        if mixed := [column.name for column in columns if column.mixes_kinds]:
            options.notices.add(f"took numbers among words for nominal values, in: {listed(mixed)}; see --missing")

    def of(self, place: int) -> tuple[Value, ...]:
        if place in self._faults:
            raise ValueError(self._faults[place])
        return self._values[place]

    def _column(self, name: str) -> Column:
        cells = self._cells[self._places[name] :: len(self._places)]
        return Column(name, cells, self._kinds.get(name), self.options.missing)

    def _attributes(self, unused: list[str]) -> list[Column]:
        kept: list[Column] = []
        left_out: dict[str, list[Column]] = defaultdict(list)
        forced = named_columns(self.options.nominal, unused)
        for column in map(self._column, unused):
            # Pandas and R write their index first, with no name.
            is_index = self.options.header and column.name in ("", "1") and "2" not in unused
            if column.name in forced:
                kept.append(column)
            elif reason := COUNTING if is_index else column.why_no_attribute():
                left_out[reason].append(column)
            else:
                kept.append(column)
        if not kept or (not forced and not self.rows[0].declared and _may_be_a_corpus(kept, left_out)):
            return []
        for reason, columns in left_out.items():
            names = listed([column.name for column in columns])
            option = "--text" if reason == PROSE else "--values"
            self.options.notices.add(f"left out of `values`, for {reason}: {names}; see {option}")
        return kept


def named_columns(wanted: Iterable[str], names: list[str]) -> list[str]:
    """Those that the user's words stand for, as far as there are any."""
    found: list[str] = []
    for word in wanted:
        if name := column_named(word, [name for name in names if name not in found]):
            found.append(name)
    return found


def _cells_in(rows: list[Row], names: list[str]) -> list[Any]:
    """Row after row, which is much faster than a pass over all rows for each column."""
    cells: list[Any] = []
    for row in rows:
        cells += map(row.cells.get, names)
    return cells


def _may_be_a_corpus(kept: list[Column], left_out: dict[str, list[Column]]) -> bool:
    """A corpus whose text has an unusual name must not be classified by its sources or its authors."""
    own = [column for column in kept if column.counts and not is_about_a_text(column.name)]
    if prose := [column for column in left_out.get(PROSE, []) if column.counts]:
        return len(own) < (2 if all(column.is_named_as_an_aside for column in prose) else ATTRIBUTES_BESIDE_TEXT)
    if any(column.is_numeric for column in kept) and left_out.keys() <= {COUNTING}:
        return False
    if len(own) == 1:
        return not own[0].is_numeric and own[0].is_all_different
    return not own and any(column.counts for column in kept)
