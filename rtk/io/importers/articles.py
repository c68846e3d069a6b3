"""Text files that begin with lines such as 标题：…, 发布时间：… and 正文：…"""

import io
import re
from collections.abc import Iterator
from typing import Any

from rtk.io.importers.rows import Row
from rtk.io.names import plain, usual_name

_KEYED = re.compile(r"\s*(?:[【\[](\w[\w ]{0,19})[】\]]\s*[:：]?|(\w[\w ]{0,19})[:：])[ \t\u3000]*(.*)", re.DOTALL)
_OTHER_KEYS = "来源 來源 作者 编辑 链接 网址 关键词 source author url link keywords".split()
_LONGEST_HEAD = 30
_FIELDS = ("title", "time", "text")


def _keyed(line: str) -> tuple[str, str] | None:
    """The key, as a field's name if it stands for one, and what follows it."""
    found = _KEYED.match(line)
    if not found:
        return None
    key = (found[1] or found[2]).strip()
    return next((field for field in _FIELDS if usual_name(field, [key])), key), found[3]


def _cells(lines: list[str]) -> dict[str, Any] | None:
    """The head ends at its last known key: a line such as 新华社：… after that is the text's."""
    head: dict[str, str] = {}
    cells: dict[str, str] = {}
    body = 0
    for number, line in enumerate(lines[:_LONGEST_HEAD], 1):
        if not line.strip():
            continue
        key, value = _keyed(line) or ("", "")
        if not key or key in head:
            break
        head[key] = value if key == "text" else value.strip()
        if key in _FIELDS or plain(key) in _OTHER_KEYS:
            cells, body = dict(head), number
        if key == "text":
            break
    if "title" not in cells and not cells.keys() >= {"time", "text"}:  # Prose too may begin with 时间： or 内容：.
        return None
    text = cells.pop("text", "")
    renamed = {f"{key}_original" if key in ("id", "label", "values", "source") else key: cells[key] for key in cells}
    return renamed | {"text": _unix_lines(text + "".join(lines[body:])).strip()}


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def document_row(text: str, source: str) -> Row:
    """A whole file as one document."""
    cells = _cells(io.StringIO(text, newline="").readlines()) if _KEYED.match(text[:100]) else None
    return Row("line 1", (cells or {"text": _unix_lines(text)}) | {"source": source}, source, named=True)


def has_head(lines: list[str]) -> bool:
    """One key alone is no proof: each line may be a document that begins so."""
    first = next(_articles(lines[:_LONGEST_HEAD]), (0, []))[1]
    keys = {keyed[0] for keyed in map(_keyed, first) if keyed}
    return _cells(first) is not None and len(keys.intersection(_FIELDS)) > 1


def _articles(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each with the number of its first line. The file's first key begins every one."""
    keys = [(place, (_keyed(line) or ("",))[0]) for place, line in enumerate(lines) if line.strip()]
    starts = [place for place, key in keys if key == keys[0][1]]
    for start, end in zip(starts, [*starts[1:], len(lines)]):
        yield start + 1, lines[start:end]


def article_rows(lines: list[str]) -> Iterator[Row]:
    for number, article in _articles(lines):
        whole = "".join(article)
        yield Row(f"line {number}", _cells(article) or {"text": _unix_lines(whole).strip()}, whole, named=True)
