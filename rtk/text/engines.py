"""The two builds of jieba's algorithm, behind one interface."""

import re
import warnings
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

# jieba's Viterbi copies its path at every character, so it must never meet an endless run.
_LONG_RUN = r"[\u4e00-\u9fff]{100}"
# How rjieba cuts ASCII. jieba would split covid-19 and 3.5mm, and its tagger 5g and 5.8% too.
_LETTERS = r"(?:(?!c\+\+|c#)[a-z0-9])+"
_ASCII_PIECE = rf"(?s)c\+\+|c#|{_LETTERS}(?:[._-]{_LETTERS})*%?|."


class Engine(NamedTuple):
    cut: Callable[[str], list[str]]
    tag: Callable[[str], list[tuple[str, str]]]
    suggest_frequency: Callable[[str], int]
    add_word: Callable[[str, int, str | None], object]


def load_engine(name: str, private: bool) -> Engine:
    """Only a `private` engine may be given new words; the other may be shared within the process."""
    return _compiled(private) if name == "rjieba" else _reference()


def _compiled(private: bool) -> Engine:
    import rjieba

    jieba = rjieba.Jieba() if private else rjieba
    return Engine(jieba.cut, jieba.tag, jieba.suggest_freq, jieba.add_word)


def _reference() -> Engine:
    with warnings.catch_warnings(action="ignore"):
        import jieba
        import jieba.posseg

    # Built by hand, since jieba's own start-up logs and keeps a cache in the shared temporary folder.
    cutter = jieba.Tokenizer()
    cutter.FREQ, cutter.total = cutter.gen_pfdict(cutter.get_dict_file())
    cutter.initialized = True
    tagger = jieba.posseg.POSTokenizer(cutter)

    @lru_cache(64)  # Tagging unknown characters takes milliseconds each, and junk repeats itself.
    def tag_part(part: str) -> list[tuple[str, str]]:
        return [(pair.word, pair.flag) for pair in tagger.cut(part)]

    def tag(text: str) -> list[tuple[str, str]]:
        return _recut_ascii(pair for part in re.split(f"({_LONG_RUN})", text) for pair in tag_part(part))

    def cut(text: str) -> list[str]:
        untagged = ((word, "") for part in re.split(f"({_LONG_RUN})", text) for word in cutter.cut(part))
        return [word for word, _ in _recut_ascii(untagged)]

    return Engine(cut, tag, cutter.suggest_freq, cutter.add_word)


def _recut_ascii(tagged: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    result: list[tuple[str, str]] = []
    for is_ascii, run in groupby(tagged, key=lambda pair: pair[0].isascii()):
        if is_ascii:
            pieces = re.findall(_ASCII_PIECE, "".join(word for word, _ in run))
            result += [(piece, _ascii_tag(piece)) for piece in pieces]
        else:
            result += run
    return result


def _ascii_tag(piece: str) -> str:
    if piece.islower():
        return "eng"
    return "m" if piece[0].isdigit() else "x"
