"""Text to tokens."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rtk.core.arrays import Array
from rtk.core.choices import EngineName
from rtk.core.documents import Documents
from rtk.core.numbering import BREAK, number_strings
from rtk.core.sparse import Sparse, offsets
from rtk.core.stage import Stage
from rtk.core.terms import Terms, Vocabulary
from rtk.core.words import Words
from rtk.text.clean import clean
from rtk.text.engines import load_engine
from rtk.text.negation import join_negations
from rtk.text.normalise import normalise_marked

LONGEST_WORD = 40
_NOUN = "nz"
_HAN_WORD = re.compile(r"[\u4e00-\u9fd5]+")
_SPELT = re.compile(r"[a-z\u00c0-\u052f]")
# Alphabets, kana and hangul, which jieba would cut into single letters.
_FOREIGN = r"\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u0370-\u052f\u3041-\u3096\u30a1-\u30fa\u30fc\uac00-\ud7a3"
_FOREIGN_LETTER = re.compile(f"[{_FOREIGN}]")
_FOREIGN_WORD = f"(?<![a-z])[a-z]*+[{_FOREIGN}][a-z{_FOREIGN}]*"


class Entry(NamedTuple):
    """A line of a dictionary in jieba's format."""

    word: str
    frequency: int | None = None
    tag: str | None = None


def _builtin_stopwords() -> list[str]:
    return sorted(set(Path(__file__).with_name("stopwords.txt").read_text("utf-8").split()))


@dataclass
class Segmenter(Stage):
    command = "segment"
    settings = ("engine", "pos", "stopwords", "builtin_stopwords", "dictionary")
    makes = "tokens"
    invalidates = ("upper", "lower", "weights")
    learns = False

    engine: EngineName = "rjieba"
    pos: list[str] = field(default_factory=list)
    """Prefixes of the tags to keep; none keeps every word."""
    stopwords: list[str] = field(default_factory=list)
    builtin_stopwords: bool = True
    dictionary: list[Entry] = field(default_factory=list)
    builtin_list: list[str] = field(default_factory=_builtin_stopwords)
    """A model keeps the list of the release that made it."""

    def __post_init__(self) -> None:
        self._stopwords = set(self.stopwords).union(self.builtin_list if self.builtin_stopwords else ())
        self._tags = {entry.word: entry.tag or _NOUN for entry in self.dictionary}

    def reads(self) -> set[str]:
        return {"text"}

    def validate(self) -> None:
        if any(not entry.word or not 0 <= (entry.frequency or 0) < 2**40 for entry in self.dictionary):
            raise ValueError("inconsistent dictionary")

    def apply(self, documents: Documents) -> None:
        parts = list(chain.from_iterable(zip(documents.titles, documents.texts)))
        parts, unusual = normalise_marked(clean(parts, spared=self._tags), bare=not self._phrases)
        joined, sizes, cut = [], [], self._cut
        for place, part in enumerate(parts):
            if self._phrases or (place in unusual and _FOREIGN_LETTER.search(part)):
                pieces = self._cut_around(part)
            else:
                pieces = cut(part) if part else []
            sizes.append(len(pieces))
            if pieces:
                joined.append(BREAK.join(pieces))
        numbers, distinct = number_strings(BREAK.join([*joined, ""]))
        pieces = distinct.split(BREAK)[:-1]
        in_title = np.repeat(np.arange(len(parts)) % 2 == 0, np.array(sizes, np.int64))
        kept, words = self._words(pieces)
        bounds, columns = offsets(sizes), kept.take(numbers)
        untagged = [piece.rpartition("/")[0] for piece in pieces] if self.pos else pieces
        join_negations(untagged, numbers, bounds, columns, words, self._stopwords)
        tokens = Sparse(bounds[::2], columns, in_title, len(words)).keep(columns >= 0)
        documents.tokens = Terms.named(tokens, Words(words))

    def _cut_around(self, text: str) -> list[str]:
        """Like `_cut`, but phrases and foreign words stay whole."""
        pieces = []
        for position, part in enumerate(self._protected.split(text)):
            if position % 2:
                pieces.append(" ".join(part.split()) + (f"/{_NOUN}" if self.pos else ""))
            elif part:
                pieces += self._cut(part)
        return pieces

    def _words(self, pieces: list[str]) -> tuple[Array, list[str]]:
        """Which word, if any, each distinct piece gives; and those words."""
        if self.pos:
            tagged = (piece.rpartition("/") for piece in pieces)
            words = Terms.from_rows([[word if self._wanted(word, tag) else "" for word, _, tag in tagged]])
            numbers, pieces = words.indices, list(words.vocabulary)
        kept = np.fromiter(map(str.isalnum, pieces), bool)
        for doubtful in np.flatnonzero(~kept | (np.fromiter(map(len, pieces), int) > LONGEST_WORD)).tolist():
            word = pieces[doubtful]
            kept[doubtful] = word in self._tags or (len(word) <= LONGEST_WORD and any(map(str.isalnum, word)))
        kept &= ~np.fromiter(map(self._stopwords.__contains__, pieces), bool)
        vocabulary, columns = Vocabulary(pieces).only(kept)
        return columns[numbers] if self.pos else columns, vocabulary.terms

    def _wanted(self, word: str, tag: str) -> bool:
        wanted = tuple(self.pos)
        if word in self._tags:
            return self._tags[word].startswith(wanted)
        if _SPELT.search(word):
            return _NOUN.startswith(wanted) or "eng".startswith(wanted)
        return tag.startswith(wanted)

    @cached_property
    def _cut(self) -> Callable[[str], list[str]]:
        """Text to words and marks; each with its tag if tags are needed."""
        words = [entry for entry in self.dictionary if _HAN_WORD.fullmatch(entry.word)]
        engine = load_engine(self.engine, private=bool(words))
        for word, frequency, tag in sorted(words, key=lambda entry: len(entry.word)):
            # A low frequency would make the engine cut the very word that the user listed.
            engine.add_word(word, max(frequency or 0, engine.suggest_frequency(word)), tag or _NOUN)
        return (lambda text: list(map("/".join, engine.tag(text)))) if self.pos else engine.cut

    @cached_property
    def _phrases(self) -> list[str]:
        """Entries with letters, spaces or signs: the engine would miss them, or find them inside words."""
        return sorted((word for word in self._tags if not _HAN_WORD.fullmatch(word)), key=len, reverse=True)

    @cached_property
    def _protected(self) -> re.Pattern[str]:
        return re.compile("(" + "|".join([*_whole_words(self._phrases), _FOREIGN_WORD]) + ")")


def _whole_words(phrases: Iterable[str]) -> list[str]:
    """Patterns that share each first character, so that a long list costs little."""
    endings: dict[str, list[str]] = {}
    for phrase in phrases:
        boundary = "(?![a-z0-9])" if re.match("[a-z0-9]", phrase[-1]) else ""
        endings.setdefault(phrase[0], []).append(re.escape(phrase[1:]).replace(r"\ ", r"\s+") + boundary)
    return [
        re.escape(first) + ("(?<![a-z0-9].)" if re.match("[a-z0-9]", first) else "") + f"(?:{'|'.join(rest)})"
        for first, rest in endings.items()
    ]
