"""The X and y of scikit-learn, as records and labels."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from rtk.api.plain import Frame, measurements, rows_of, table_rows
from rtk.errors import DataError, UsageError

_ROWS = (list, tuple, np.ndarray)


def records_of(samples: Any, is_table: bool = False) -> list[Mapping[str, Any]]:
    """Lists of strings are tokens, unless they are known to be rows of a table, or stand among such rows."""
    if isinstance(samples, str | bytes | Mapping):
        raise UsageError(f"X must be a list of samples, not one {type(samples).__name__}")
    if isinstance(samples, Frame):
        return list(_frame_records(samples))
    if hasattr(samples, "tocsr"):
        return list(_sparse_records(samples.tocsr()))
    if isinstance(samples, np.ndarray) and samples.ndim == 2:
        if samples.shape[1] == 1 and _has_text(samples[:, 0]):
            return records_of(samples[:, 0])
        return [{"values": row} for row in (samples.astype(int) if samples.dtype == bool else samples).tolist()]
    samples = list(samples)
    cells = (cell for sample in samples if isinstance(sample, _ROWS) for cell in sample)
    field = "values" if is_table or not all(isinstance(cell, str) for cell in cells) else "tokens"
    return [_record(sample, field) for sample in samples]


def _record(sample: Any, field_of_rows: str) -> Mapping[str, Any]:
    if isinstance(sample, Mapping):
        return sample
    return {field_of_rows if isinstance(sample, _ROWS) else "text": sample}


def _has_text(column: Any) -> bool:
    return any(isinstance(cell, str) for cell in column)


def _frame_records(frame: Any) -> Iterator[Mapping[str, Any]]:
    measured = measurements(frame)
    if measured is None:
        return rows_of(frame)
    if measured.shape[1] == 1 and _has_text(column := measured.iloc[:, 0]):
        return (row | {"text": text} for row, text in zip(rows_of(frame), column))
    return table_rows(frame, measured)


def _sparse_records(matrix: Any) -> Iterator[Mapping[str, Any]]:
    """A vectorizer's columns are terms, named by their numbers."""
    terms, weights = list(map(str, matrix.indices.tolist())), matrix.data.astype(float).tolist()
    return ({"weights": dict(zip(terms[start:end], weights[start:end]))} for start, end in pairwise(matrix.indptr))


def is_indicator(y: Any) -> bool:
    """Whether it is a table with a column of 0 and 1 for each label."""
    return getattr(y, "ndim", 1) == 2 and y.shape[1] > 1


def labels_of(y: Any) -> list[Any]:
    """For each sample a label, or a list of labels. Those of an indicator table are its column numbers."""
    if getattr(y, "ndim", 1) != 2:
        return [list(label) if isinstance(label, tuple | set | frozenset | np.ndarray) else label for label in y]
    table = y.toarray() if hasattr(y, "toarray") else np.asarray(y)
    if not is_indicator(y):
        return labels_of(table[:, 0])
    if not np.isin(table, (0, 1)).all():
        raise DataError("a y with several columns must hold only 0 and 1: a column for each label")
    return [np.flatnonzero(row).tolist() for row in table]
