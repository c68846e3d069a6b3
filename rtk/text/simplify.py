"""Traditional characters to simplified ones, without harm to text that is simplified already."""

import re
from functools import cache
from pathlib import Path

import numpy as np
import opencc

from rtk.core.arrays import Array
from rtk.core.hashing import code_points

# OpenCC converts these, but simplified text has them too: 乾安县, 哪吒, 魏徵, 蒜薹.
_SHARED = frozenset("乾吒夥徵拚捱摺榘菸薹袷醣麴昇陞脩釐剋")
# Words in which a shared character can only be traditional.
_TRADITIONAL_WORD = (
    "乾[燥杯旱脆枯涸净]|[饼烘晒吹擦]乾|[特象]徵|徵[收求兆召信]|夥伴|[同合]夥|[香吸抽戒]菸|上昇|打拚|拚[搏命]"
)
# Words that OpenCC would spoil, even among traditional characters.
_LEFT_ALONE = "(乾[安县]|哪吒|魏徵|於潜|於梨华|坏)"
# OpenCC never turns 著 into 着. In traditional text it is that particle, outside the words for fame and writings.
_PARTICLE = "(?<=[随味])著|(?<![显卓昭土原名巨专论编合遗译拙所])著(?![名作称述者录]|书立)"
# After these verbs it is the particle in any text. 他看著我 has no other sign of being traditional.
_PARTICLE_AFTER_VERB = re.compile("著(?<=[随味接跟沿朝看穿拿等活坐站笑想睡]著)(?![名作称述者录书])")
_COMMON_HAN = slice(0x4E00, 0xA000)
_RARE_HAN = slice(0x3400, 0x4E00), slice(0x20000, 0x40000)
NOT_HAN, SIMPLIFIED, CONVERTIBLE = range(3)


@cache
def _converter() -> opencc.OpenCC:
    # Given only the name, OpenCC prefers a t2s.json in the working folder.
    configuration = Path(opencc.__file__).parent / "clib/share/opencc/t2s.json"
    return opencc.OpenCC(str(configuration), include_tofu_risk_dictionaries=False)


@cache
def character_kinds() -> Array:
    """By code point. Rare characters are taken to be convertible, which saves asking about each at start-up."""
    han = np.arange(_COMMON_HAN.start, _COMMON_HAN.stop, dtype=np.uint32)
    apart = np.column_stack([han, np.full_like(han, ord(" "))]).tobytes().decode("utf-32-le")
    table = np.full(0x40001, NOT_HAN, np.uint8)
    table[_COMMON_HAN] = np.where(code_points(_converter().convert(apart))[::2] == han, SIMPLIFIED, CONVERTIBLE)
    for block in _RARE_HAN:
        table[block] = CONVERTIBLE
    return table


def respell_particles(text: str) -> str:
    return _PARTICLE_AFTER_VERB.sub("着", text)


def simplify(text: str) -> str:
    """A mainly traditional text is converted whole; any other clause by clause, and only where it has to be."""
    points = code_points(text)
    kinds = character_kinds().take(points, mode="clip")
    if _is_traditional(points[kinds != NOT_HAN].tobytes().decode("utf-32-le")):
        return _convert_phrases(text)
    # A clause is a run of Chinese characters. Starts and stops alternate among the edges.
    edges = np.flatnonzero(np.diff(kinds != NOT_HAN, prepend=False, append=False))
    stops = np.searchsorted(edges, np.flatnonzero(kinds == CONVERTIBLE), side="right")
    parts, done = [], 0
    for edge in sorted(set(stops.tolist())):
        start, stop = edges[edge - 1], edges[edge]
        parts += [text[done:start], _simplify_clause(text[start:stop])]
        done = stop
    return "".join([*parts, text[done:]])


def _simplify_clause(clause: str) -> str:
    if _is_traditional(clause):
        return _convert_phrases(clause)
    clause = re.sub(_TRADITIONAL_WORD, lambda word: _converter().convert(word[0]), clause)
    parts = re.split(_LEFT_ALONE, clause)
    parts[::2] = ["".join(map(_convert_character, part)) for part in parts[::2]]
    return "".join(parts)


def _is_traditional(han: str) -> bool:
    """Big5 lacks most simplified characters and GB2312 most traditional ones, so the better fit tells the script."""
    if len(han.encode("big5", "ignore")) < len(han.encode("gb2312", "ignore")):
        return False
    return any(map(_is_only_traditional, han))


@cache
def _is_only_traditional(character: str) -> bool:
    return _convert_character(character) != character


def _convert_character(character: str) -> str:
    return character if character in _SHARED else str(_converter().convert(character))


def _convert_phrases(text: str) -> str:
    parts = re.split(_LEFT_ALONE, text)
    parts[::2] = map(_converter().convert, parts[::2])
    return re.sub(_PARTICLE, "着", "".join(parts))
