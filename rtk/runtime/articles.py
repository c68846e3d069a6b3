"""Reading the output of `detect` for a report: its articles, their terms, and the merges among them."""

import re
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import msgspec

from rtk.core.documents import Documents, Label
from rtk.core.merging import united
from rtk.core.terms import Terms
from rtk.io import fields
from rtk.io.merges import read_merge, with_merges_apart
from rtk.io.readers import readers_for
from rtk.io.records import Record
from rtk.runtime.planner import Plan, Planner
from rtk.runtime.source import Source
from rtk.runtime.steps import Step, flow
from rtk.text.markup import strip_markup
from rtk.text.segmenter import Segmenter
from rtk.weighting.tfidf import Weighter

TERMS_A_STORY = 20
LEAD_LENGTH = 80

_URL_NAMES = ("url", "link", "链接", "网址", "原文链接")
_SOURCE_NAMES = ("source", "来源", "媒体")
_WEB_ADDRESS = re.compile(r"https?://[^\s/]", re.IGNORECASE | re.ASCII)
_LAID_OUT_IN_HTML = re.compile(r"</p>|</div>|<br\s*/?>|&nbsp;", re.IGNORECASE)

_read_event, _read_id = fields.name_reader("event", any_type=True), fields.name_reader("id", any_type=True)
_read_original = fields.name_reader("duplicate_of", any_type=True)


class Details(NamedTuple):
    """What only the page shows."""

    id: str = ""
    text: str = ""
    url: str = ""
    source: str = ""


class Article(NamedTuple):
    event: Label | None
    title: str
    time: float
    written_time: Label | None
    is_copy: bool
    joined: bool
    details: Details


class Log(NamedTuple):
    articles: list[Article]
    weights: Terms
    """The heaviest terms of each article."""
    survivors: dict[str, Label]
    """For each event in a merge, the one that it has become."""


def read_log(source: Source, with_details: bool) -> Log:
    """The terms come from whatever the records hold."""
    merges: list[list[int]] = []
    source = replace(source, chunks=with_merges_apart(source.chunks))
    steps = Planner(source.first("event")).lacking([Step.learning(Segmenter()), Step.learning(Weighter())])
    needed = Plan(steps, None).fields(["weights"])
    readers = readers_for({"wording" if name == "text" else name for name in needed})  # It may lack its text.
    read_article = partial(_read_article, with_details=with_details)

    def kept(documents: Documents) -> tuple[list[Article], Terms]:
        return list(documents.answers["article"]), documents.weights.top(TERMS_A_STORY).compact()

    def noted(merge: Record) -> tuple[list[Article], Terms]:
        events = read_merge(merge) or []
        survivor = _read_event(merge)  # An earlier merge, in another file, may have chosen it.
        merges.append([*events, int(survivor)] if survivor and survivor.isdecimal() else events)
        return [], Terms()

    batches = list(flow(source, {"article": read_article} | readers, steps, kept, on_merge=noted))
    return Log(
        [article for articles, _ in batches for article in articles],
        Terms.join([Terms(), *(weights for _, weights in batches)]),
        {str(number): Label.of(str(survivor), b"%d" % survivor) for number, survivor in united(merges).items()},
    )


def _read_article(record: Record, with_details: bool) -> Article:
    if "event" not in record:
        raise fields.missing("event", record)
    title, text = fields.read_title(record).strip(), fields.read_optional_text(record)
    if with_details or not title:
        text = _readable(text)
    details = Details()
    if with_details:
        url = _first_text(record, _URL_NAMES)
        safe_url = url if _WEB_ADDRESS.match(url) else ""
        details = Details(str(_read_id(record) or ""), text, safe_url, _first_text(record, _SOURCE_NAMES))
    return Article(
        event=_read_event(record),
        title=title or _lead(text),
        time=fields.read_time(record),
        written_time=fields.to_label(bytes(record.get("time", b"null"))),
        is_copy=_read_original(record) is not None,
        joined=bytes(record.get("new", b"")) == b"false",
        details=details,
    )


def _readable(text: str) -> str:
    """A crawled page loses its markup. Prose that merely mentions a tag keeps it."""
    return (strip_markup(text) if _LAID_OUT_IN_HTML.search(text) else text).strip()


def _lead(text: str) -> str:
    lead = " ".join(text[: 4 * LEAD_LENGTH].split())
    return lead[:LEAD_LENGTH] + "…" if len(lead) > LEAD_LENGTH else lead


def _first_text(record: Record, names: tuple[str, ...]) -> str:
    values = (msgspec.json.decode(record[name]) for name in names if name in record)
    return next((value.strip() for value in values if isinstance(value, str) and value.strip()), "")
