"""One spelling for each way of writing the same text."""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
import opencc

from rtk.text.arrays import Array

HAN_FIRST, HAN_COUNT = 0x4E00, 0x5200

_BETWEEN_TEXTS = "\x1e"
_INVISIBLE = [0xAD, 0x34F, 0xFEFF, *range(0x200B, 0x2010), *range(0x202A, 0x202F), *range(0x2060, 0x206A)]
_VARIATION_SELECTORS = slice(0xFE00, 0xFE10)
_DROPPED = 0
# A lone line break beside a wide character is where fixed-width text was wrapped.
_WRAP = re.compile(r"\n(?:(?<=[\u2e80-\uffef]\n)(?=\S)|(?<=\S\n)(?=[\u2e80-\u2fff\u3001-\uffef]))")
# Only with the semicolon: "R&D&notes" holds no entity.
_ENTITY = re.compile(r"&(?:amp;)*#?\w{1,32};")


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


@cache
def _folding() -> Array:
    """The commonest compatibility forms. With them gone, NFKC usually has only its quick check to do."""
    table = np.arange(0x10000, dtype=np.uint32)
    table[0xFF01:0xFF5F] -= 0xFEE0
    table[[0, 0xA0, 0x3000, 0x2026]] = [ord(" "), ord(" "), ord(" "), ord("。")]
    table[_INVISIBLE] = table[_VARIATION_SELECTORS] = _DROPPED
    return table


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s", include_tofu_risk_dictionaries=False)


def _unescape(entity: re.Match[str]) -> str:
    return html.unescape(re.sub("(?:amp;)+", "", entity[0]) if entity[0][-4:] != "amp;" else "&")


def normalise(texts: Sequence[str]) -> list[str]:
    """Resolve entities, unwrap lines, drop invisible characters, apply NFKC, simplify and lower-case."""
    if not texts:
        return []
    whole = _BETWEEN_TEXTS.join([text.replace(_BETWEEN_TEXTS, " ") for text in texts])
    whole = _WRAP.sub("", _ENTITY.sub(_unescape, whole).replace("\r\n", "\n"))
    codes = code_points(whole)
    folded = np.where(codes > 0xFFFF, codes, _folding().take(codes, mode="clip"))
    whole = folded[folded != _DROPPED].tobytes().decode("utf-32-le")
    whole = _BETWEEN_TEXTS.join([unicodedata.normalize("NFKC", text) for text in whole.split(_BETWEEN_TEXTS)])
    simplified: str = _simplifier().convert(whole)
    return simplified.lower().split(_BETWEEN_TEXTS)
