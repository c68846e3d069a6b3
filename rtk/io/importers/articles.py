"""Text files that begin with lines such as 标题：…, 发布时间：… and 正文：…"""

import io
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from rtk.io.importers.notices import Notices
from rtk.io.importers.rows import Row
from rtk.io.names import plain, usual_name

_KEYED = re.compile(r"\s*(?:[【\[](\w[\w ]{0,19})[】\]]\s*[:：]?|(\w[\w ]{0,19})[:：])[ \t\u3000]*(.*)", re.DOTALL)
_OTHER_KEYS = "来源 來源 作者 编辑 链接 网址 关键词 source author url link keywords".split()
_LONGEST_HEAD = 30
_FIELDS = ("title", "time", "text")
_TAKEN_NAMES = ("id", "label", "values", "source")


class _Entry(NamedTuple):
    key: str
    value: str
    place: int


@lru_cache(1 << 12)
def _field_or_key(key: str) -> str:
    return next((field for field in _FIELDS if usual_name(field, [key])), key)


def _keyed(line: str) -> tuple[str, str]:
    """The key, as a field's name if it stands for one, and what follows it. Both are empty if there is none."""
    found = _KEYED.match(line)
    return (_field_or_key((found[1] or found[2]).strip()), found[3]) if found else ("", "")


def _is_known(key: str) -> bool:
    return key in _FIELDS or plain(key) in _OTHER_KEYS


def _entries(lines: list[str]) -> list[_Entry]:
    """The unbroken run of lines with different keys at the top, as far as the text's."""
    entries: dict[str, _Entry] = {}
    for place, line in enumerate(lines[:_LONGEST_HEAD]):
        if not line.strip():
            continue
        key, value = _keyed(line)
        if not key or key in entries:
            break
        entries[key] = _Entry(key, value if key == "text" else value.strip(), place)
        if key == "text":
            break
    return list(entries.values())


def _head(lines: list[str]) -> list[_Entry]:
    """An unknown key such as 记者： may begin the text, unless 正文： is still to come."""
    entries = _entries(lines)
    if entries and entries[-1].key == "text":
        return entries
    return list(takewhile(lambda entry: _is_known(entry.key), entries))


def _cells(lines: list[str]) -> dict[str, Any] | None:
    head = _head(lines)
    cells = {entry.key: entry.value for entry in head}
    if "title" not in cells and not cells.keys() >= {"time", "text"}:  # Prose too may begin with 时间： or 内容：.
        return None
    text = cells.pop("text", "") + "".join(lines[head[-1].place + 1 :])
    renamed = {f"{key}_original" if key in _TAKEN_NAMES else key: value for key, value in cells.items()}
    return renamed | {"text": _unix_lines(text).strip()}


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def document_row(text: str, source: str) -> Row:
    """A whole file as one document."""
    cells = _cells(io.StringIO(text, newline="").readlines()) if _KEYED.match(text[:100]) else None
    return Row("line 1", (cells or {"text": _unix_lines(text)}) | {"source": source}, source, named=True)


def _first_filled(lines: list[str]) -> int:
    return next((place for place, line in enumerate(lines) if line.strip()), 0)


def has_head(lines: list[str]) -> bool:
    """One key alone is no proof: each line may be a document that begins so."""
    start = _first_filled(lines)
    top = lines[start : start + _LONGEST_HEAD]
    return _cells(top) is not None and sum(entry.key in _FIELDS for entry in _entries(top)) > 1


def _begins_article(lines: list[str], first_keys: list[str], after_gap: bool) -> bool:
    """A text too may hold a line such as 时间：…, so it takes a whole head, and one like the file's first."""
    entries = _entries(lines)
    places = {entry.key: entry.place for entry in _head(lines)}
    if entries[0].key == "title":
        return after_gap or any(_is_known(entry.key) for entry in entries[1:])
    if "title" not in places and ("title" in first_keys or not places.keys() >= {"time", "text"}):
        return False
    # A line above a title may as well be the last of the text before it. Two signs of three settle it.
    joined = all(map(str.strip, lines[: places.get("title") or places["text"]]))
    return after_gap + joined + (entries[0].key == first_keys[0]) > 1


def _starts(lines: list[str], notices: Notices) -> Iterator[int]:
    start = _first_filled(lines)
    first = _head(lines[start : start + _LONGEST_HEAD])
    first_keys, body = [entry.key for entry in first], start + first[-1].place + 1
    yield start
    for place in range(body, len(lines)):
        key = _keyed(lines[place])[0]
        if place < body or not key or not (_is_known(key) or key == first_keys[0]):
            continue
        top = lines[place : place + _LONGEST_HEAD]
        if _begins_article(top, first_keys, after_gap=not lines[place - 1].strip()):
            yield place
            body = place + _head(top)[-1].place + 1
        elif key in ("title", "text"):
            what = "kept in an article's text a line that may begin another"
            notices.add(what, f"line {place + 1}", lines[place].strip())


def article_rows(lines: list[str], notices: Notices) -> Iterator[Row]:
    """For lines that have a head."""
    starts = list(_starts(lines, notices))
    count = "1 article" if len(starts) == 1 else f"{len(starts)} articles"
    notices.add(f"read as {count}; for a document a line, use --format lines")
    for start, end in zip(starts, [*starts[1:], len(lines)]):
        article = lines[start:end]
        whole = "".join(article)
        yield Row(f"line {start + 1}", _cells(article) or {"text": _unix_lines(whole).strip()}, whole, named=True)
