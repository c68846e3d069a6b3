"""Documents in the form in which they are compared. This needs no state, so workers can do it."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from rtk.copies.credits import without_credits
from rtk.core.arrays import Array, run_starts
from rtk.core.hashing import mixed
from rtk.core.numbering import words_at_each_byte
from rtk.core.sparse import offsets
from rtk.text.clean import clean
from rtk.text.normalise import BETWEEN_TEXTS, code_units, join_texts, look_up, normalise

BETWEEN_CLAUSES = "\n"
KEYS = 16
"""For each document, at most."""
_KEY_WORDS = 3
"""Machine words of UTF-8 behind a key: 8 Chinese characters, or 24 Latin letters."""
_KEY_BITS = 44
_BARE_HEADERS = (6, 9, 12)
"""Bytes. A headline of one clause has no edge after a word such as 转发, so phrases begin there too."""
_TEXTS_AT_ONCE = 1024

_MARK, _WIDE, _LETTER, _DIGIT = range(4)
_PUNCTUATION = re.compile(r"[\x00-\x1d\x1f-\x24\x26-\x2a,-/:-@\[-`{-\xbf\u2000-\u206f\u3000-\u3004\u3008-\u3020\u30fb]")


class Sketch(NamedTuple):
    title: str
    """Empty if the title is all there is, and so stands in `body`."""
    body: str
    """Its clauses, a line each, without punctuation or credits."""
    date: str
    """That of its dateline, if any."""
    keys: list[int]
    """Hashes of some of its phrases. A copy has some of the same."""

    @property
    def wording(self) -> tuple[str, str, str]:
        return self[:3]


def sketch(titles: Sequence[str], texts: Sequence[str]) -> list[Sketch]:
    """Each depends on its own document alone."""
    return list(starmap(Sketch, plain_sketches(titles, texts)))


def plain_sketches(titles: Sequence[str], texts: Sequence[str]) -> list[tuple[str, str, str, list[int]]]:
    """As plain tuples, which pass between processes several times as fast."""
    sketches: list[tuple[str, str, str, list[int]]] = []
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        span = slice(start, start + _TEXTS_AT_ONCE)
        own_titles, own_texts = _in_clauses(titles[span]), _in_clauses(texts[span])
        heads = [title if text else "" for title, text in zip(own_titles, own_texts)]
        bodies = [text or title for title, text in zip(own_titles, own_texts)]
        bare, dates = zip(*map(without_credits, bodies))
        sketches += zip(heads, bare, dates, _keys(bare))
    return sketches


@cache
def _kinds() -> Array:
    table = np.full(0x10000, _WIDE, np.uint8)
    table[:0x530] = _LETTER
    table[ord("0") : ord("9") + 1] = _DIGIT
    table[ord(BETWEEN_TEXTS)] = _WIDE
    table[code_units("".join(_PUNCTUATION.findall("".join(map(chr, range(0x3100))))))] = _MARK
    return table


def _in_clauses(texts: Sequence[str]) -> list[str]:
    """Punctuation ends a clause, unless it is a space between Latin words or part of a number."""
    units = code_units(f"  {join_texts(normalise(clean(texts, keep_emoticons=True)))} ").copy()
    kinds = look_up(_kinds(), units)
    marks = np.flatnonzero(kinds[1:-1] == _MARK) + 1
    signs, before, after = units[marks], kinds[marks - 1], kinds[marks + 1]
    between_words = (signs == ord(" ")) & (before >= _LETTER) & (after >= _LETTER)
    parts_digits = ((signs == ord(".")) | (signs == ord(":"))) & (before == _DIGIT)
    in_number = (after == _DIGIT) & ((signs == ord("-")) | parts_digits)
    breaks = marks[~between_words & ~in_number]
    units[breaks] = ord(BETWEEN_CLAUSES)
    kept = np.ones(len(units), bool)
    kept[[0, -1]] = kept[breaks[1:][np.diff(breaks) == 1]] = False
    whole = units[kept].tobytes().decode("utf-16-le")
    return [text.strip(BETWEEN_CLAUSES) for text in whole.split(BETWEEN_TEXTS)]


def _keys(bodies: Sequence[str]) -> list[list[int]]:
    """For each body, the lowest hashes of its phrases."""
    rows, hashes = _phrases(bodies)
    # With the row in the upper bits, one sort orders the rows and the keys within each.
    ordered = np.sort(rows << _KEY_BITS | (hashes >> np.uint64(64 - _KEY_BITS)).astype(np.int64))
    ordered = ordered[run_starts(ordered)]
    rows, keys = ordered >> _KEY_BITS, ordered & ((1 << _KEY_BITS) - 1)
    counts = np.bincount(rows, minlength=len(bodies))
    ranks = np.arange(len(rows)) - offsets(counts)[rows]
    lowest = keys[ranks < KEYS].tolist()
    return [lowest[start:stop] for start, stop in pairwise(offsets(np.minimum(counts, KEYS)).tolist())]


def _phrases(bodies: Sequence[str]) -> tuple[Array, Array]:
    """The row and the hash of each phrase that begins or ends at the edge of a clause."""
    length = 8 * _KEY_WORDS
    whole = BETWEEN_TEXTS.join(["", *bodies, ""]).encode()
    data = np.frombuffer(whole, np.uint8)
    edges = np.flatnonzero(data < ord(" "))
    ends_text = data[edges] == ord(BETWEEN_TEXTS)
    # Phrases run on across clauses, so that punctuation makes no difference.
    letters = whole.translate(None, (BETWEEN_TEXTS + BETWEEN_CLAUSES).encode()) + bytes(8)
    edges -= np.arange(len(edges))  # They are now places in `letters`.
    bounds, row_of_clause = edges[ends_text], np.cumsum(ends_text)[:-1] - 1
    starts, rows = np.concatenate([edges[:-1], edges[1:] - length]), np.tile(row_of_clause, 2)
    for skipped in _BARE_HEADERS:
        starts, rows = np.append(starts, bounds[:-1] + skipped), np.append(rows, np.arange(len(bodies)))
    inside = (starts >= bounds[rows]) & (starts + length <= bounds[rows + 1])
    starts, rows = starts[inside], rows[inside]
    word_at = words_at_each_byte(letters)
    hashes = np.zeros(len(starts), np.uint64)
    for word in range(_KEY_WORDS):
        hashes = mixed(hashes ^ word_at[starts + 8 * word])
    return rows, hashes
