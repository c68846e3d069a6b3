from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from rtk.commands.base import ParallelFilter, Replying
from rtk.commands.options import Files, Names, Option
from rtk.core.choices import EngineName
from rtk.errors import UsageError


class Segment(Replying, ParallelFilter):
    """Cut text into words.

    Tokens are lower-case simplified Chinese and Latin words, without punctuation and stop words. Full-width
    forms, HTML entities, invisible characters and wrapped lines make no difference to them. HTML markup, links,
    handles and bracketed emoticons are dropped. Negation stays: 不推荐 is one token. See `man rtk-text`.

    Reads: `text` and `title`.

    Adds: `tokens`, in reading order with the title first; `title_length`, how many of them are the title's.

    Streams: yes.
    """

    examples = """
    rtk segment examples/news.jsonl | rtk weight | rtk detect
    rtk segment --pos n --dict examples/words.txt --fields id,tokens examples/news.jsonl
    """

    engine: Annotated[EngineName, Option("jieba is the reference; rjieba is the same algorithm, compiled.")] = "rjieba"
    pos: Annotated[
        Names,
        Option("Keep only words whose tag starts so, as in n or n,v. Latin words are nouns.", "TAGS", commas=True),
    ] = ()
    stopwords: Annotated[Files, Option("More words to drop, one a line. May be repeated.")] = ()
    builtin_stopwords: Annotated[bool, Option("Keep the words of the built-in Chinese and English list.")] = True
    dictionary: Annotated[
        Files, Option("Words to keep whole, as lines of WORD [FREQUENCY] [TAG]. May be repeated.", flags=("--dict",))
    ] = ()

    def run(self) -> Iterator[bytes]:
        from rtk.io import wordlists
        from rtk.runtime.model import Model
        from rtk.runtime.preparing import prepare
        from rtk.text.segmenter import Segmenter

        pos = sorted({tag.strip().lower() for tag in self.pos} - {""})
        stopwords = sorted({word for path in self.stopwords for word in wordlists.read_stopwords(Path(path))})
        entries = [entry for path in self.dictionary for entry in wordlists.read_dictionary(Path(path))]
        tags = [*wordlists.TAGS, *(entry.tag or "" for entry in entries)]
        if unknown := [wanted for wanted in pos if not any(tag.startswith(wanted) for tag in tags)]:
            raise UsageError(f"--pos: no tag starts with {unknown[0]!r}; jieba's are {' '.join(wordlists.TAGS)}")
        stage = Segmenter(self.engine, pos, stopwords, self.builtin_stopwords, entries)
        yield from prepare(self.source, self.storage(), Model.of(stage))
