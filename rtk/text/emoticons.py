"""Emoticons that sites write as a name in square brackets, in folded text."""

import re
from collections import Counter
from collections.abc import Container
from functools import lru_cache
from pathlib import Path

from rtk.text.normalise import normalise

_NAMES = frozenset(Path(__file__).with_name("emoticons.txt").read_text("utf-8").split())
_BRACKETED = re.compile(r"\[\w{1,16}+\]")
_RUN = re.compile(rf"(?:{_BRACKETED.pattern})++")
# Xiaohongshu writes [笑哭R], and Bilibili [热词系列_好耶].
_SITE_STYLE = re.compile(r"[^\x00-\x7f]+r|(?:tv|[^\x00-\x7f]+)_[^\x00-\x7f]+")
_POSSIBLE_NAME = re.compile(r"\[\D{1,5}\]")


def strip_emoticons(text: str, spared: Container[str]) -> str:
    return _RUN.sub(lambda run: _strip_run(run, spared), text)


def _strip_run(run: re.Match[str], spared: Container[str]) -> str:
    """Sites keep adding names, so an unknown one is told by its company. Labels such as [快讯] open a line."""
    items = _BRACKETED.findall(run[0])
    counts = Counter(items)
    opens_line = run.start() == 0 or run.string[run.start() - 1] == "\n"
    ends_line = run.string[run.end() : run.end() + 1] in ("", "\n")
    in_company = not opens_line and len(items) > 1 and (ends_line or any(map(_is_known, counts)))

    def is_emoticon(item: str) -> bool:
        return _is_known(item) or (bool(_POSSIBLE_NAME.fullmatch(item)) and (in_company or counts[item] > 1))

    return "".join(" " if is_emoticon(item) and _normal(item) not in spared else item for item in items)


@lru_cache(4096)
def _normal(item: str) -> str:
    return normalise([item])[0]


def _is_known(item: str) -> bool:
    name = _normal(item)[1:-1]
    return name in _NAMES or bool(_SITE_STYLE.fullmatch(name))
