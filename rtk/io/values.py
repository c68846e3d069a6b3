"""The reader of `values`, which holds each record to the columns of a model, or else of the records before it."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from functools import lru_cache
from types import GenericAlias
from typing import Annotated, Any

import msgspec

from rtk.core.attributes import Attributes
from rtk.core.choices import Value
from rtk.io.columns import match_columns, other_columns
from rtk.io.fields import LARGEST_NUMBER, typed
from rtk.io.gaps import is_gap, is_gap_among_numbers
from rtk.io.records import Reader, Record

MOST_CODES = 20
"""A column with more different numbers than this beside its words is one of numbers, with a fault in it."""

_read_values = typed("values", list[Value], "a list of numbers, strings and nulls")
_read_columns = typed("columns", tuple[str, ...], "a list of the names of `values`", ())
_Number = Annotated[float, msgspec.Meta(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]
_CELLS: dict[type | None, object] = {float: _Number | None, str: str | None, None: None}


@lru_cache(64)
def _names_in(written: bytes) -> tuple[str, ...]:
    names: tuple[str, ...] = _read_columns({"columns": written})
    if len(set(names)) < len(names):
        raise ValueError("`columns` repeats a name")
    return names


class ValuesReader:
    """Gives rows in one order of columns, each of which holds either numbers or strings, besides gaps.

    `import` judges each file alone, so a small one may differ from the model's: its codes may all look like numbers,
    and a column of it may be taken for ids, or not be. All that is mended here.
    """

    def __init__(self, known: Attributes, needed: Container[int] | None = None) -> None:
        """A record may lack the columns that are not `needed`."""
        self.known, self.needed = known, needed
        self.names = tuple(known.names)
        self.kinds = list(map(_kind_of, known.levels))
        """The first value of a column settles an open kind."""
        self._has_model = bool(known.names)
        self._decode = _decoder(self.kinds)
        self._codes: dict[int, dict[float, str]] = defaultdict(dict)

    def readers(self) -> dict[str, Reader]:
        return {"values": self.read, "columns": lambda record: self.names}

    def read(self, record: Record) -> Sequence[Value]:
        names = _names_in(bytes(record["columns"])) if "columns" in record else self.names
        if self.kinds and (names is self.names or names == self.names):
            try:
                row = self._decode(record["values"])
            except (msgspec.ValidationError, KeyError):
                pass
            else:
                return array("d", row) if isinstance(row, list) else row  # a quarter of a list's size
        return self._read_closely(record, names if "columns" in record else ())

    def _read_closely(self, record: Record, names: tuple[str, ...]) -> Sequence[Value]:
        """For the first record, and any that is not just as those before it."""
        values: list[Value] = _read_values(record)
        if not values:
            raise ValueError("`values` is empty")
        if any(isinstance(value, float) and abs(value) > LARGEST_NUMBER for value in values):
            raise ValueError(f"`values` must hold no number beyond {LARGEST_NUMBER}")
        if names and len(names) != len(values):
            raise ValueError(f"`columns` has {len(names)} names for {len(values)} `values`")
        if names and self.names and names != self.names:
            values = self._in_order(values, names, record)
        kinds = self.kinds or [None] * len(values)
        if len(values) != len(kinds):
            advice = ": choose the same columns with `rtk import --values`" if names else ""
            raise ValueError(f"`values` has {len(values)} items where {len(kinds)} were expected{advice}")
        values = [self._fitted(column, value, kinds[column]) for column, value in enumerate(values)]
        kinds = [kind or (None if value is None else type(value)) for value, kind in zip(values, kinds)]
        if kinds != self.kinds:
            self.kinds, self._decode = kinds, _decoder(kinds)
        self.names = self.names or names
        return values

    def _in_order(self, values: list[Value], names: tuple[str, ...], record: Record) -> list[Value]:
        places, unwanted = match_columns(self.names, names)
        # Words that a model does not know are most likely ids, of which this file had too few to tell.
        extra = [names[place] for place in unwanted if isinstance(values[place], float) or not self._has_model]
        ordered, lacking = [None if place is None else values[place] for place in places], []
        for column, name in enumerate(self.names):
            if places[column] is None and (self.needed is None or column in self.needed):
                if name in record and name not in ("id", "label"):  # `import` keeps what it leaves out as a field.
                    ordered[column] = _left_out(record[name])
                else:
                    lacking.append(name)
        if lacking or extra:
            raise other_columns(self.names, lacking, extra)
        return ordered

    def _fitted(self, column: int, value: Value, kind: type | None) -> Value:
        if kind is str and isinstance(value, float):
            return self._code(column, value)
        if kind is not float or not isinstance(value, str):
            return value
        if (number := _number(value)) is None and not is_gap_among_numbers(value):
            raise self._error(column, f"holds numbers, and {value[:40]!r} is none")
        return number

    def _code(self, column: int, number: float) -> str:
        """The nominal value that this number spells."""
        codes = self._codes[column]
        if number not in codes:
            levels = (self.known.levels[column] or []) if self.known.levels else []
            if not levels and len(codes) >= MOST_CODES:
                raise self._error(column, "began with a string, and goes on with many numbers")
            spellings = [level for level in levels if _number(level) == number]
            codes[number] = min(spellings, key=len, default=str(number).removesuffix(".0"))
        return codes[number]

    def _error(self, column: int, cause: str) -> ValueError:
        name = self.names[column][:40] if self.names else column + 1
        return ValueError(
            f"column {name} of `values` {cause}: a missing number is null, and a column of codes needs strings "
            "throughout, as `rtk import --nominal` writes them"
        )


def _kind_of(levels: Sequence[str] | None) -> type | None:
    if levels is None:
        return float
    return str if levels else None


def _decoder(kinds: list[type | None]) -> Callable[[bytes], Any]:
    """One that takes only the rows that fit these kinds as they stand: as a list if they are all numbers."""
    row: Any
    if set(kinds) == {float}:
        row = Annotated[list[_Number], msgspec.Meta(min_length=len(kinds), max_length=len(kinds))]
    else:
        row = GenericAlias(tuple, tuple(_CELLS[kind] for kind in kinds))
    return msgspec.json.Decoder(row).decode


def _left_out(written: bytes) -> Value:
    cell: Value = msgspec.json.decode(written, type=_Number | str | None)
    if not isinstance(cell, str):
        return cell
    return None if is_gap(cell) else cell.strip()


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if abs(number) <= LARGEST_NUMBER else None
