"""From the output of `detect` to a line an event, and a page."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rtk.core.documents import Documents, Label
from rtk.core.terms import Terms
from rtk.io import fields
from rtk.io.files import replace_file
from rtk.io.records import Record, encode
from rtk.report.events import describe
from rtk.report.page import page
from rtk.runtime.planner import Plan, Planner
from rtk.runtime.source import Source
from rtk.runtime.steps import Step, flow
from rtk.text.segmenter import Segmenter
from rtk.weighting.tfidf import Weighter

TERMS_A_STORY = 20
LEAD_LENGTH = 80

_read_event, _read_id = fields.name_reader("event", any_type=True), fields.name_reader("id", any_type=True)
_read_text = fields.wording("text")


class _Article(NamedTuple):
    event: Label | None
    id: Label | None
    title: str
    lead: str
    time: float
    written_time: Label | None


def _read_article(record: Record) -> _Article:
    if "event" not in record:
        raise fields.missing("event", record)
    title, lead = fields.read_title(record).strip(), " ".join(_read_text(record)[: 4 * LEAD_LENGTH].split())
    if len(lead) > LEAD_LENGTH:
        lead = lead[:LEAD_LENGTH] + "…"
    time, written = fields.read_time(record), fields.to_label(bytes(record.get("time", b"null")))
    return _Article(_read_event(record), _read_id(record), title or lead, lead if title else "", time, written)


def report(source: Source, terms: int, html: Path | None) -> Iterator[bytes]:
    """One record an event, in order of first appearance; and with `html` a page of them."""
    articles, weights = _read(source)
    members: dict[Label | None, list[int]] = {}
    for row, article in enumerate(articles):
        members.setdefault(article.event, []).append(row)
    numbers = {event: number for number, event in enumerate(members)}
    described = describe(weights, np.array([numbers[article.event] for article in articles], np.int64), terms)
    lines, entries = [], []
    for (event, rows), heaviest, central in zip(members.items(), *described):
        if event is None:
            continue
        timed = sorted((articles[row] for row in rows if not math.isnan(articles[row].time)), key=lambda a: a.time)
        about = {"terms": heaviest, "headline": articles[central].title}
        first, last = (timed[0].written_time, timed[-1].written_time) if timed else (None, None)
        lines.append({"event": event, "size": len(rows), "first_time": first, "last_time": last} | about)
        if html:
            entries.append({"event": str(event), "articles": [_entry(articles[row], row) for row in rows]} | about)
    if html:
        replace_file(html, page(b"[" + b",".join(encode(entries).splitlines()) + b"]"))
    yield from source.encode_all(lines)


def _entry(article: _Article, row: int) -> dict[str, object]:
    time = None if math.isnan(article.time) else article.time
    return {
        "row": row + 1,
        "id": article.id and str(article.id),
        "title": article.title,
        "lead": article.lead,
        "time": time,
    }


def _read(source: Source) -> tuple[list[_Article], Terms]:
    """The articles, and the heaviest terms of each, from whatever the records hold."""
    steps = Planner(source.first("event")).lacking([Step.learning(Segmenter()), Step.learning(Weighter())])
    needed = Plan(steps, None).fields(["weights"])
    readers = fields.readers_for({"wording" if name == "text" else name for name in needed})  # It may lack its text.

    def kept(documents: Documents) -> tuple[list[_Article], Terms]:
        return list(documents.answers["article"]), documents.weights.top(TERMS_A_STORY).compact()

    batches = list(flow(source, readers | {"article": _read_article}, steps, kept))
    return [article for part, _ in batches for article in part], Terms.join([Terms(), *(w for _, w in batches)])
