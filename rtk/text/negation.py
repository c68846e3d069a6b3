"""不 and the word that it negates, as one term. Apart, 不推荐 would count as evidence for 推荐."""

import re
from collections.abc import Container, Iterator
from itertools import compress, count

import numpy as np

from rtk.core.arrays import Array

_NOT = "不"
_NOT_SO = "不是"  # Before a noun it negates no word, so it counts only with a degree: 不是很新鲜.
_NEGATIONS = frozenset([_NOT, "不太", "不怎么", "不够", _NOT_SO])
_DEGREES = frozenset(["很", "太", "特别", "非常", "十分", "那么", "怎么"])
_LONGEST_NEGATED = 4
_NO_WORD = -1

NEGATED = 0x100000
"""Added to the code point of a negated character, which moves it to a plane of private use."""
_NEGATED_WORD = re.compile(f"({_NOT}(?:是?(?:{'|'.join(sorted(_DEGREES))})|够)?+)([\u4e00-\u9fff]{{1,2}})")


def mark_negated(text: str, words: Container[str]) -> str:
    """Respells each of these words where 不 negates it, so that 不推荐 shares no n-gram with 推荐."""

    def respelt(found: re.Match[str]) -> str:
        negation, following = found.groups()
        word = next((start for start in (following, following[0]) if start in words), "")
        return negation + "".join(chr(ord(one) + NEGATED) for one in word) + following[len(word) :]

    return _NEGATED_WORD.sub(respelt, text)


def join_negations(
    pieces: list[str], numbers: Array, bounds: Array, columns: Array, words: list[str], stopwords: Container[str]
) -> None:
    """The texts between `bounds` are `numbers` of `pieces`, and `columns` has the word, or -1, of each of those.

    Rewrites `columns`, and adds the new terms to `words`.
    """
    if _NOT in stopwords:
        return
    negates = np.zeros(len(columns), bool)
    for negation in _columns_of(_NEGATIONS, words):
        negates |= columns == negation
    starts = np.flatnonzero(negates)
    ends_of_texts = bounds[np.searchsorted(bounds, starts, side="right")]
    found = []
    for start, end_of_text in zip(starts.tolist(), ends_of_texts.tolist()):
        target = start + 1
        if target < end_of_text and pieces[numbers.item(target)] in _DEGREES:
            target += 1
        elif pieces[numbers.item(start)] == _NOT_SO:
            continue
        if target < end_of_text and columns.item(target) != _NO_WORD:
            word = pieces[numbers.item(target)]
            if len(word) <= _LONGEST_NEGATED and not word.isascii() and word[0] != _NOT:
                found.append((start, target, _NOT + word))
    column_of = _admit({term for _, _, term in found if term not in stopwords}, words)
    for start, target, term in found:
        columns[start] = columns[target - 1] = _NO_WORD
        columns[target] = column_of.get(term, _NO_WORD)


def _columns_of(terms: Container[str], words: list[str]) -> Iterator[int]:
    return compress(count(), map(terms.__contains__, words))


def _admit(terms: set[str], words: list[str]) -> dict[str, int]:
    """The column of each term. Few are among the words already, so this is faster than numbering all words."""
    column_of = {words[column]: column for column in _columns_of(terms, words)}
    for term in sorted(terms - column_of.keys()):
        column_of[term] = len(words)
        words.append(term)
    return column_of
