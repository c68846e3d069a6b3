"""One spelling for each way of writing the same text."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np

from rtk.core.arrays import Array
from rtk.core.hashing import code_points
from rtk.core.numbering import BREAK
from rtk.text.entities import resolve_entities
from rtk.text.simplify import CONVERTIBLE, SIMPLIFIED, character_kinds, respell_particles, simplify

HAN_FIRST, HAN_COUNT = 0x4E00, 0x5200

BETWEEN_TEXTS = "\x1e"
_INVISIBLE = [0xAD, 0x34F, 0xFEFF, *range(0x200B, 0x2010), *range(0x202A, 0x202F), *range(0x2060, 0x206A)]
_VARIATION_SELECTORS = slice(0xFE00, 0xFE10)
_DROPPED = 0
_BLOCK = 1 << 14
_WIDE_MARKS = "。、“”‘’《》〈〉【】「」『』—–·・"
# PDF extraction gives radicals for the characters that they look like. NFKC knows only the Kangxi block.
_RADICALS = (
    "⺁厂 ⺂乛 ⺃乚 ⺄乙 ⺅亻 ⺆冂 ⺇几 ⺈刀 ⺉刂 ⺊卜 ⺋㔾 ⺌小 ⺍小 ⺎兀 ⺏尣 ⺐尢 ⺑尣 ⺒巳 ⺓幺 ⺔彑 ⺕彐 ⺖忄 "
    "⺗心 ⺘扌 ⺙攵 ⺛旡 ⺜日 ⺝月 ⺞歺 ⺟母 ⺠民 ⺡氵 ⺢氺 ⺣灬 ⺤爫 ⺥爫 ⺦丬 ⺧牛 ⺨犭 ⺩王 ⺪疋 ⺫目 ⺬示 ⺭礻 "
    "⺮竹 ⺯糹 ⺰纟 ⺱罓 ⺲罒 ⺳㓁 ⺴㓁 ⺵网 ⺶羊 ⺷羊 ⺸羊 ⺹耂 ⺺肀 ⺻聿 ⺼肉 ⺽臼 ⺾艹 ⺿艹 ⻀艹 ⻁虎 ⻂衤 ⻃覀 "
    "⻄西 ⻅见 ⻆角 ⻇角 ⻈讠 ⻉贝 ⻊足 ⻋车 ⻌辶 ⻍辶 ⻎辶 ⻏阝 ⻐钅 ⻑长 ⻒长 ⻓长 ⻔门 ⻕阜 ⻖阝 ⻗雨 ⻘青 ⻙韦 "
    "⻚页 ⻛风 ⻜飞 ⻝食 ⻞食 ⻟飠 ⻠饣 ⻡首 ⻢马 ⻣骨 ⻤鬼 ⻥鱼 ⻦鸟 ⻧卤 ⻨麦 ⻩黄 ⻪黾 ⻫齐 ⻬齐 ⻭齿 ⻮齿 ⻯龙 "
    "⻰龙 ⻱龟 ⻲龟 ⻳龟 ⾭青"
)
_PADDING = " \t\xa0\u3000"
_PADDED_BREAK = re.compile(rf"\n(?<=[{_PADDING}]\n)")
# A lone line break beside a wide character is where fixed-width text was wrapped. More than one space is an indent.
_WRAP = re.compile(r"\n(?:(?<=[\u2e80-\uffef]\n) ?(?=\S)|(?<=\S\n)(?=[\u2e80-\u2fff\u3001-\uffef]))")
_PLAIN, _OTHER, _TO_SIMPLIFY = range(3)


@cache
def _folding(bare: bool) -> Array:
    """The commonest compatibility forms. With them gone, most texts need no NFKC."""
    table = np.arange(0x10000, dtype=np.uint16)
    table[0xFF01:0xFF5F] -= 0xFEE0
    table[[0, ord(BREAK), 0xA0, 0x3000]] = ord(" ")
    table[(table >= ord("A")) & (table <= ord("Z"))] += ord("a") - ord("A")
    table[ord("…")] = ord("。")
    radicals = code_points(_RADICALS)
    table[radicals[::3]] = radicals[1::3]
    table[_INVISIBLE] = table[_VARIATION_SELECTORS] = _DROPPED
    if bare:
        table[np.isin(table, code_points(_WIDE_MARKS + ',;:!?()"\n\t'))] = ord(" ")
    return table


@cache
def _kinds() -> Array:
    """ASCII, simplified characters and common punctuation are plain. Only texts with any other need more work."""
    han = character_kinds()[:0x10000]
    table = np.full(0x10000, _OTHER, np.uint8)
    table[:0x80] = table[code_points(_WIDE_MARKS)] = table[han == SIMPLIFIED] = _PLAIN
    table[han == CONVERTIBLE] = _TO_SIMPLIFY
    # Radicals and compatibility forms, of which NFKC may make traditional characters; and the rarest, in two units.
    table[0x2F00:0x2FE0] = table[0x3190:0x3400] = table[0xF900:0xFB00] = table[0xD840:0xD8C0] = _TO_SIMPLIFY
    return table


def join_texts(texts: Sequence[str]) -> str:
    if BETWEEN_TEXTS in "".join(texts):
        texts = [text.replace(BETWEEN_TEXTS, " ") for text in texts]
    return BETWEEN_TEXTS.join(texts)


def code_units(text: str) -> Array:
    return np.frombuffer(text.encode("utf-16-le"), np.uint16)


def look_up(table: Array, units: Array) -> Array:
    """In blocks, since numpy first widens every index to eight bytes, and those should stay in the cache."""
    values = np.empty(len(units), table.dtype)
    for start in range(0, len(units), _BLOCK):
        table.take(units[start : start + _BLOCK], out=values[start : start + _BLOCK], mode="clip")
    return values


def unwrap(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    *padded, last = _PADDED_BREAK.split(text)
    return _WRAP.sub("", "\n".join([*(part.rstrip(_PADDING) for part in padded), last]))


def fold(text: str) -> str:
    """Narrow, in lower case and without invisible characters: the cheap part of `normalise`."""
    folded = look_up(_folding(False), code_units(text))
    return str(folded[folded != _DROPPED].tobytes(), "utf-16-le")


def normalise(texts: Sequence[str]) -> list[str]:
    """Resolve entities, unwrap lines, drop invisible characters, apply NFKC, simplify and lower-case."""
    return normalise_marked(texts, bare=False)[0] if texts else []


def normalise_marked(texts: Sequence[str], bare: bool) -> tuple[list[str], set[int]]:
    """Also gives the places of the texts that hold more than ASCII, simplified Chinese and common marks.

    In a `bare` text, each run of the marks that only ever separate words becomes one space.
    """
    whole = respell_particles(unwrap(resolve_entities(join_texts(texts))))
    folded = look_up(_folding(bare), code_units(whole))
    kept = folded != _DROPPED
    if bare:
        spaces = folded == ord(" ")
        kept[1:] &= ~(spaces[1:] & spaces[:-1])
    folded = folded[kept]
    results = folded.tobytes().decode("utf-16-le").split(BETWEEN_TEXTS)
    kinds = look_up(_kinds(), folded)
    positions = np.flatnonzero(kinds != _PLAIN)
    places = np.searchsorted(np.flatnonzero(folded == ord(BETWEEN_TEXTS)), positions)
    unusual = set(places.tolist())
    for place in unusual:
        # NFKC is slow on a string that it changes, and quick on the many clauses that it does not.
        clauses = [unicodedata.normalize("NFKC", clause) for clause in results[place].split(" ")]
        results[place] = " ".join(clauses).lower()
    for place in set(places[kinds[positions] == _TO_SIMPLIFY].tolist()):
        results[place] = simplify(results[place])
    return results, unusual
