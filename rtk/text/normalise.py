"""One spelling for each way of writing the same text."""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
import opencc

from rtk.core.arrays import Array
from rtk.core.numbering import BREAK, code_points

HAN_FIRST, HAN_COUNT = 0x4E00, 0x5200

_BETWEEN_TEXTS = "\x1e"
_INVISIBLE = [0xAD, 0x34F, 0xFEFF, *range(0x200B, 0x2010), *range(0x202A, 0x202F), *range(0x2060, 0x206A)]
_VARIATION_SELECTORS = slice(0xFE00, 0xFE10)
_DROPPED = 0
_WIDE_MARKS = "。、“”‘’《》〈〉【】「」『』—–·・"
# A lone line break beside a wide character is where fixed-width text was wrapped.
_WRAP = re.compile(r"\n(?:(?<=[\u2e80-\uffef]\n)(?=\S)|(?<=\S\n)(?=[\u2e80-\u2fff\u3001-\uffef]))")
# Only with the semicolon: "R&D&notes" holds no entity.
_ENTITY = re.compile(r"&(?:amp;)*#?\w{1,32};")


@cache
def _folding(bare: bool) -> Array:
    """The commonest compatibility forms. With them gone, most texts need no NFKC."""
    table = np.arange(0x10000, dtype=np.uint16)
    table[0xFF01:0xFF5F] -= 0xFEE0
    table[[0, ord(BREAK), 0xA0, 0x3000]] = ord(" ")
    table[(table >= ord("A")) & (table <= ord("Z"))] += ord("a") - ord("A")
    table[ord("…")] = ord("。")
    table[_INVISIBLE] = table[_VARIATION_SELECTORS] = _DROPPED
    if bare:
        table[np.isin(table, code_points(_WIDE_MARKS + ',;:!?()"\n\t'))] = ord(" ")
    return table


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s", include_tofu_risk_dictionaries=False)


@cache
def _unusual() -> Array:
    """Marks all but ASCII, simplified characters and common punctuation. Only texts with any need more work."""
    han = np.arange(HAN_FIRST, HAN_FIRST + HAN_COUNT, dtype=np.uint32)
    apart = np.column_stack([han, np.full_like(han, ord(" "))]).tobytes().decode("utf-32-le")
    table = np.ones(0x10000, bool)
    table[:0x80] = table[code_points(_WIDE_MARKS)] = False
    table[han] = code_points(_simplifier().convert(apart))[::2] != han
    return table


def _unescape(entity: re.Match[str]) -> str:
    return html.unescape(re.sub("(?:amp;)+", "", entity[0]) if entity[0][-4:] != "amp;" else "&")


def normalise(texts: Sequence[str]) -> list[str]:
    """Resolve entities, unwrap lines, drop invisible characters, apply NFKC, simplify and lower-case."""
    return normalise_marked(texts, bare=False)[0] if texts else []


def normalise_marked(texts: Sequence[str], bare: bool) -> tuple[list[str], set[int]]:
    """Also gives the places of the texts that hold more than ASCII, simplified Chinese and common marks.

    In a `bare` text, each run of the marks that only ever separate words becomes one space.
    """
    whole = _BETWEEN_TEXTS.join([text.replace(_BETWEEN_TEXTS, " ") for text in texts])
    whole = _WRAP.sub("", _ENTITY.sub(_unescape, whole).replace("\r\n", "\n"))
    folded = _folding(bare).take(np.frombuffer(whole.encode("utf-16-le"), np.uint16))
    kept = folded != _DROPPED
    if bare:
        spaces = folded == ord(" ")
        kept[1:] &= ~(spaces[1:] & spaces[:-1])
    folded = folded[kept]
    results = folded.tobytes().decode("utf-16-le").split(_BETWEEN_TEXTS)
    breaks = np.flatnonzero(folded == ord(_BETWEEN_TEXTS))
    unusual = set(np.searchsorted(breaks, np.flatnonzero(_unusual().take(folded))).tolist())
    for place in unusual:
        results[place] = _simplifier().convert(unicodedata.normalize("NFKC", results[place])).lower()
    return results, unusual
