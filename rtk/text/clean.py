"""Web text to prose: which cleaners a text needs, and their order.

Most texts need none, so one pass over the batch looks for their signs, and a cleaner is imported on first need.
"""

import re
from collections.abc import Container, Sequence
from enum import IntFlag, auto
from functools import cache
from string import ascii_letters

import numpy as np

from rtk.core.arrays import Array
from rtk.core.hashing import code_points
from rtk.text.normalise import BETWEEN_TEXTS, code_units, fold, join_texts, look_up, unwrap

_THOUSANDS = (
    r"(?<!\d)(?<!\d[.,])[1-9][0-9]{0,2}(?:,[0-9]{3})++(?!,?\d)"
    # Between narrow digits a wide comma is the sentence's.
    r"|(?<!\d)(?<!\d[．，])[１-９][０-９]{0,2}(?:[,，][０-９]{3})++(?![,，]?\d)"
)
_CONTRACTED_NOT = r"(?ai)(?:\b(?:ca|wo|sha|ai))?n['’＇]t\b"
# A line that ends in a handle was not wrapped.
_HANDLE_ENDING_LINE = r"([@＠][\w-]{1,30}+)[ \r]*+\n"


class Need(IntFlag):
    MARKUP = auto()
    NUMBERS = auto()
    NEGATION = auto()
    LINKS = auto()
    POSTS = auto()
    EMOTICONS = auto()


_DIGIT, _WIDE_DIGIT = "0123456789", "０１２３４５６７８９"
_LETTER = ascii_letters + "".join(chr(ord(letter) - ord("a") + ord("ａ")) for letter in ascii_letters)
_SIGNS: list[tuple[Need, str, dict[int, str]]] = [
    # The cleaner; a rare character; what must stand at some distances from it.
    (Need.MARKUP, "<>&", {}),
    (Need.NUMBERS, ",", {-1: _DIGIT, 1: _DIGIT, 3: _DIGIT}),
    (Need.NUMBERS, _WIDE_DIGIT, {1: ",，", 2: _WIDE_DIGIT, 3: _WIDE_DIGIT}),
    (Need.NEGATION, "'’＇", {-1: "nN", 1: "tT"}),
    (Need.LINKS, ".．", {1: _LETTER, 2: _LETTER}),
    (Need.LINKS, "/／", {-1: ":：", 1: "/／"}),
    (Need.POSTS, "@＠", {}),
    (Need.POSTS, "#＃", {-1: "cC"}),
    (Need.POSTS, "微", {-1: "发發转轉", 1: "博"}),
    (Need.EMOTICONS, "[［", {}),
]
_REACH = 3


def clean(texts: Sequence[str], spared: Container[str] = (), keep_emoticons: bool = False) -> list[str]:
    """Without markup, addresses, handles and emoticons, other than those whose normal form is `spared`."""
    cleaned = list(texts)
    needs = _needs(cleaned)
    if marked_up := [place for place, need in needs.items() if Need.MARKUP in need]:
        from rtk.text.markup import strip_markup

        for place in marked_up:
            cleaned[place] = strip_markup(cleaned[place])
            del needs[place]
        # Markup hides some signs, and holds many that are now gone.
        for position, need in _needs([cleaned[place] for place in marked_up]).items():
            needs[marked_up[position]] = need
    for place, need in needs.items():
        cleaned[place] = _clean_prose(cleaned[place], need & ~Need.EMOTICONS if keep_emoticons else need, spared)
    return cleaned


def _clean_prose(text: str, need: Need, spared: Container[str]) -> str:
    if Need.NUMBERS in need:
        text = re.sub(_THOUSANDS, lambda number: number[0].replace(",", "").replace("，", ""), text)
    if Need.NEGATION in need:
        text = re.sub(_CONTRACTED_NOT, " not", text)
    if not need & (Need.LINKS | Need.POSTS | Need.EMOTICONS):
        return text
    if Need.POSTS in need:
        text = re.sub(_HANDLE_ENDING_LINE, r"\1\n\n", text)
    text = fold(unwrap(text))  # In this order, since wrapping is told by wide characters.
    if Need.LINKS in need:
        from rtk.text.links import strip_links

        text = strip_links(text, spared)
    if Need.EMOTICONS in need:
        from rtk.text.emoticons import strip_emoticons

        text = strip_emoticons(text, spared)
    if Need.POSTS in need:
        from rtk.text.posts import strip_handles

        text = strip_handles(text, spared)
    return text.strip()


@cache
def _members(characters: str) -> Array:
    table = np.zeros(0x10000, bool)
    table[code_points(characters)] = True
    return table


def _needs(texts: list[str]) -> dict[int, Need]:
    """What each text may need, by its place. No sign spans two texts, so the batch makes no difference."""
    units = code_units(join_texts(texts) + " " * _REACH)
    rare = np.flatnonzero(look_up(_members("".join(characters for _, characters, _ in _SIGNS)), units))
    found = units[rare]
    breaks = np.flatnonzero(units == ord(BETWEEN_TEXTS))
    needs: dict[int, Need] = {}
    for need, characters, neighbours in _SIGNS:
        positions = rare[_members(characters).take(found)]
        for distance, allowed in neighbours.items():
            if len(positions):
                positions = positions[_members(allowed).take(units[positions + distance])]
        for place in set(np.searchsorted(breaks, positions).tolist()):
            needs[place] = needs.get(place, need) | need
    return needs
