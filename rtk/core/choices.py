"""The values that options may take. They stand apart from the methods so that `--help` need not load numpy."""

from typing import Literal

EngineName = Literal["rjieba", "jieba"]
Ranking = Literal["chi2-star", "chi2", "nmifs", "ig", "df"]
Combine = Literal["max", "mean", "quota"]
ScaleName = Literal["minmax", "none"]
Format = Literal["csv", "tsv", "xlsx", "json", "lines", "fasttext", "text"]
Quotes = Literal["paired", "literal"]
DateOrder = Literal["dmy", "mdy", "ymd"]
