"""What jieba's dictionary knows of a word: what kind it is, and how rare in Chinese at large."""

import importlib.util
from functools import cache
from pathlib import Path

import numpy as np

from rtk.core.arrays import Array
from rtk.core.hashing import code_points, letter_keys, letters_in
from rtk.core.key_index import KeyIndex
from rtk.core.sparse import Sparse, offsets, runs

NOUN, NAME, PLACE, NUMBER, LATIN, OTHER = range(6)

_KINDS = {"n": NOUN, "j": NOUN, "ns": PLACE, "nr": NAME, "nrt": NAME, "nrfg": NAME, "nt": NAME, "nz": NAME}
_RAREST, _SPAN = 2, 12.0
"""The least frequency in the dictionary, and about the logarithm of the greatest over it."""
_ALL_WORDS = 60_000_000
"""About the sum of its frequencies."""
_FREQUENCY_OF_ASCII = 19


def look_up(words: list[str]) -> tuple[Array, Array]:
    """The kind of each word, and its rarity from 0 to 1.

    A word is at least as frequent as its first character and the rest would meet by chance. One that is very rare
    counts as a name, and one that is frequent only by chance, such as 多地, as no noun.
    """
    dictionary, letters = _dictionary(), letters_in(words)
    is_first = letters.positions() == 0
    lines, firsts, rests = map(dictionary.lines, (letters, letters.keep(is_first), letters.keep(~is_first)))
    listed = dictionary.frequencies(lines)
    by_chance = dictionary.frequencies(firsts) * dictionary.frequencies(rests) // _ALL_WORDS
    frequencies = np.maximum(listed, by_chance)
    kinds = np.full(len(words), OTHER, np.int32)
    kinds[listed > by_chance] = [_KINDS.get(tag, OTHER) for tag in dictionary.tags(lines[listed > by_chance])]
    kinds[frequencies < _RAREST] = NAME
    for place in np.flatnonzero(letters.keep(letters.indices > 127).sizes == 0).tolist():
        kinds[place], frequencies[place] = NUMBER if words[place][:1].isdigit() else LATIN, _FREQUENCY_OF_ASCII
    rarity = 1 - np.log(np.maximum(frequencies + 1, _RAREST) / _RAREST) / _SPAN
    return kinds, np.maximum(rarity, 0)


def dictionary_frequencies() -> dict[str, int]:
    columns = _dictionary_text().lower().split()
    return dict(zip(columns[::3], map(int, columns[1::3])))


def _dictionary_text() -> str:
    """Lines of WORD FREQUENCY TAG."""
    package = importlib.util.find_spec("jieba")
    assert package and package.origin, "jieba is a required dependency"
    return Path(package.origin).with_name("dict.txt").read_bytes().decode()


class _Dictionary:
    """Making a dict of its 350,000 lines would take longer than a small feed does. So it is only indexed."""

    def __init__(self, text: str) -> None:
        self.codes = code_points(text)
        self.ends = np.flatnonzero(self.codes <= ord(" ")).reshape(-1, 3)
        """Of the three columns of each line."""
        starts = np.append(0, self.ends[:-1, 2] + 1)
        sizes = self.ends[:, 0] - starts
        self.index = KeyIndex(letter_keys(Sparse(offsets(sizes), self.codes[runs(starts, sizes)])))

    def lines(self, words: Sparse) -> Array:
        """The line of each word, or -1."""
        return self.index.find(letter_keys(words))

    def frequencies(self, lines: Array) -> Array:
        frequencies = np.zeros(len(lines), np.int64)
        frequencies[lines >= 0] = np.fromstring(self._column(lines[lines >= 0], 1), np.int64, sep=" ")
        return frequencies

    def tags(self, lines: Array) -> list[str]:
        return self._column(lines, 2).split()

    def _column(self, lines: Array, column: int) -> str:
        """Each value with the white space before it."""
        starts, stops = self.ends[lines, column - 1], self.ends[lines, column]
        return self.codes[runs(starts, stops - starts)].tobytes().decode("utf-32-le")


@cache
def _dictionary() -> _Dictionary:
    return _Dictionary(_dictionary_text())
