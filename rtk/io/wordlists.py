"""Dictionaries, stop word lists and synonym lists."""

import re
from collections.abc import Iterator
from pathlib import Path

from rtk.errors import DataError
from rtk.io.encodings import to_text
from rtk.io.files import read_bytes
from rtk.text.normalise import normalise
from rtk.text.segmenter import Entry

# The tags of jieba's dictionary. Any other last word, as in "Apple Watch", is part of the entry.
TAGS = (
    "a ad ag an b c d df dg e eng f g h i j k l m mg mq n ng nr nrfg nrt ns nt nw nx nz o p q r rg rr rz "
    "s t tg u ud ug uj ul uv uz v vd vg vi vn vq x y z zg"
).split()


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Normalised like the text that they are to match, without blank lines and comments."""
    try:
        lines = normalise(to_text(read_bytes(path)).splitlines())
    except DataError as error:
        raise DataError(f"{path}: {error}") from None
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.strip("\x1a") and not line.startswith("# "):
            yield number, line


def read_stopwords(path: Path) -> list[str]:
    """One a line, or several separated by tabs, commas or semicolons."""
    return [" ".join(word.split()) for _, line in _lines(path) for word in _cells(line)]


def _cells(line: str) -> list[str]:
    return [cell for part in re.split(r"[\t,;、]", line) if (cell := part.strip().strip('"'))]


def read_dictionary(path: Path) -> list[Entry]:
    """jieba's format: a word, then an optional frequency, then an optional tag."""
    entries = {}
    for number, line in _lines(path):
        parts = " ".join(_cells(line)).split()
        tag = frequency = None
        if len(parts) > 1 and parts[-1].isascii() and parts[-1].isalpha():
            after_number = len(parts) > 2 and parts[-2].isdigit()
            after_latin_word = parts[-2][-1].isascii() and " " in _cells(line)[-1]
            ends_a_name = after_latin_word and len(parts[-1]) == 1 and parts[-1] != "n"  # as in "vitamin c"
            if after_number or (parts[-1] in TAGS and not ends_a_name):
                tag = parts.pop()
        if len(parts) > 1 and re.fullmatch(r"[0-9]+(\.0*)?", parts[-1]):
            if len(parts[-1]) > 12:
                raise DataError(f"{path}: line {number}: the frequency is too large")
            frequency = int(float(parts.pop()))
        if word := " ".join(parts):
            entries[word] = Entry(word, frequency, tag)
    return [entries[word] for word in sorted(entries)]


def read_synonyms(path: Path) -> dict[str, str]:
    """A group a line, separated by spaces, tabs or commas. Each word maps to the first of its group."""
    heads: dict[str, str] = {}
    for number, line in _lines(path):
        words = " ".join(_cells(line)).split()
        for word in words:
            if heads.setdefault(word, words[0]) != words[0]:
                raise DataError(f"{path}: line {number}: {word} is already in the group of {heads[word]}")
    return dict(sorted(heads.items()))
