"""Traditional characters to simplified ones, without harm to text that is simplified already."""

import re
from functools import cache
from pathlib import Path

import opencc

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
_HAN_RUN = "[\u3400-\u9fff\U00020000-\U0003ffff]+"


@cache
def converter() -> opencc.OpenCC:
    # Given only the name, OpenCC prefers a t2s.json in the working folder.
    configuration = Path(opencc.__file__).parent / "clib/share/opencc/t2s.json"
    return opencc.OpenCC(str(configuration), include_tofu_risk_dictionaries=False)


def respell_particles(text: str) -> str:
    return _PARTICLE_AFTER_VERB.sub("着", text)


def simplify(text: str) -> str:
    """A mainly traditional text is converted whole; any other clause by clause, and only where it has to be."""
    if _is_traditional(text):
        return _convert_phrases(text)
    doubtful = {character for character in set(text) if character in _SHARED or _is_only_traditional(character)}
    parts = re.split(f"({_HAN_RUN})", text)
    parts[1::2] = [clause if doubtful.isdisjoint(clause) else _simplify_clause(clause) for clause in parts[1::2]]
    return "".join(parts)


def _simplify_clause(clause: str) -> str:
    if _is_traditional(clause):
        return _convert_phrases(clause)
    clause = re.sub(_TRADITIONAL_WORD, lambda word: converter().convert(word[0]), clause)
    parts = re.split(_LEFT_ALONE, clause)
    parts[::2] = ["".join(map(_convert_character, part)) for part in parts[::2]]
    return "".join(parts)


def _is_traditional(text: str) -> bool:
    """Big5 lacks most simplified characters and GB2312 most traditional ones, so the better fit tells the script."""
    han = "".join(re.findall(_HAN_RUN, text))
    if len(han.encode("big5", "ignore")) < len(han.encode("gb2312", "ignore")):
        return False
    return any(map(_is_only_traditional, han))


@cache
def _is_only_traditional(character: str) -> bool:
    return _convert_character(character) != character


def _convert_character(character: str) -> str:
    return character if character in _SHARED else str(converter().convert(character))


def _convert_phrases(text: str) -> str:
    parts = re.split(_LEFT_ALONE, text)
    parts[::2] = map(converter().convert, parts[::2])
    return re.sub(_PARTICLE, "着", "".join(parts))
