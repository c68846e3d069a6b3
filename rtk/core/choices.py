"""The values that options and cells may take. They stand apart so that `--help` and `import` need not load numpy."""

from typing import Literal

EngineName = Literal["rjieba", "jieba"]
Ranking = Literal["chi2-star", "chi2", "nmifs", "ig", "df"]
Combine = Literal["max", "mean", "quota"]
Measure = Literal["weights", "values", "embedding"]
ScaleName = Literal["minmax", "none"]
Format = Literal["csv", "tsv", "xlsx", "arff", "json", "lines", "fasttext", "text"]
Quotes = Literal["paired", "literal"]
DateOrder = Literal["dmy", "mdy", "ymd"]

Value = float | str | None
"""A cell of a table: a number, a nominal value, or a gap."""
