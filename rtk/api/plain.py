"""Python's, numpy's and pandas' values as JSON data. pandas is never imported: whoever has its values has done that."""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from typing import Any, Protocol, runtime_checkable

import msgspec
import numpy as np

from rtk.commands.options import plain
from rtk.errors import DataError
from rtk.io.importers.judging import ATTRIBUTES_BESIDE_TEXT, are_codes, count_attributes, too_varied_for_codes

CONTENT = frozenset({"title", "text", "tokens", "weights", "values", "embedding"})
"""The fields that a command can learn from."""
_NOT_MEASURED = frozenset({"id", "label", "time"})


@runtime_checkable
class Frame(Protocol):
    """A pandas DataFrame."""

    @property
    def columns(self) -> Any: ...

    def itertuples(self, index: bool, name: None) -> Any: ...

    def items(self) -> Any: ...


def _plain(value: Any) -> object:
    pandas = sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if pandas and isinstance(value, pandas.Period | pandas.Interval):
        return str(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):
        return msgspec.to_builtins(timedelta(seconds=value.total_seconds()))
    if isinstance(value, np.generic | np.ndarray) and value.dtype.kind in "Mm":
        # Nanoseconds would come as a bare number, and a time with no zone be taken for UTC.
        return value.astype(f"{value.dtype.kind}8[us]").tolist()
    return dict(value) if isinstance(value, Mapping) else plain(value)


_encode = msgspec.json.Encoder(enc_hook=_plain).encode


def as_json(value: object) -> bytes:
    """NaN becomes null."""
    try:
        return _encode(value)
    except UnicodeEncodeError:  # Half a character; as an escape, the reader mends it.
        escaped = json.dumps(value, default=_plain)
        return json.dumps(json.loads(escaped, parse_constant=lambda name: None)).encode()


def rows_of(frame: Any) -> Iterator[dict[str, Any]]:
    """An index with a name is a column too."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    names = list(map(str, frame.columns))
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DataError(f"the DataFrame has more than one column called {repeated[0]!r}")
    return (dict(zip(names, row)) for row in frame.itertuples(index=False, name=None))


def measurements(frame: Any) -> Any:
    """The columns that are to be `values`, as a DataFrame. None if it has text or the like, or no such column."""
    names = [str(name).strip().lower() for name in frame.columns]
    is_measured = [name not in _NOT_MEASURED for name in names]
    return frame.loc[:, is_measured] if CONTENT.isdisjoint(names) and any(is_measured) else None


def refuse_unnamed_text(samples: Any) -> None:
    """Text under a name that rtk does not know would be taken for categories, and teach nothing."""
    measured = measurements(samples) if isinstance(samples, Frame) else None
    if measured is None or measured.shape[1] == 1:
        return
    for name, column in measured.items():
        words = [cell for cell in column if isinstance(cell, str)]
        if too_varied_for_codes(len(set(words)), len(column)):
            raise DataError(f"the column {name!r} holds text or ids: rename it to `text`, `title` or `id`, or drop it")


def refuse_codes_as_text(samples: Any) -> None:
    """The `title` of a passenger would be taken for the text, and all other columns be passed over."""
    if not isinstance(samples, Frame):
        return
    columns = {str(name).strip().lower(): column for name, column in samples.items()}
    content = sorted(CONTENT & columns.keys())
    has_attributes = count_attributes(columns.keys() - CONTENT - _NOT_MEASURED) >= ATTRIBUTES_BESIDE_TEXT
    if content and has_attributes and all(are_codes(columns[name].dropna().tolist()) for name in content):
        raise DataError(
            f"the column {content[0]!r} repeats a few words: rename it if it is an attribute, "
            "or drop the other columns if it is the text"
        )


def table_rows(frame: Any, measured: Any) -> Iterator[dict[str, Any]]:
    """Each row with its `values` and their `columns`, in place of the measured columns."""
    names = list(map(str, measured.columns))
    categories = {name for name, kind in zip(names, measured.dtypes) if kind.name == "category"}
    for row in rows_of(frame):
        values = [_value(row.pop(name), name in categories) for name in names]
        yield row | {"values": values, "columns": names}


def _value(cell: Any, is_category: bool) -> Any:
    """A category that is a number is a code, and no amount."""
    if isinstance(cell, bool | np.bool_):
        cell = int(cell)
    is_code = is_category and isinstance(cell, int | float | np.number) and not np.isnan(cell)
    return str(cell) if is_code else cell
