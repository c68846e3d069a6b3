"""What the page is told about its events and their articles. `report/web/data.js` reads it."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from rtk.errors import counted
from rtk.report.briefing import Event, Story
from rtk.report.dates import Span
from rtk.report.events import most_central_first
from rtk.report.page import page, text_limit
from rtk.report.periods import Period
from rtk.runtime.articles import Log


class Contents(NamedTuple):
    events: list[Event]
    terms: list[list[str]]
    headline_rows: list[int]
    events_in_input: int
    feed: Span
    period: Period | None
    order: str | None


def html_page(contents: Contents, log: Log, notify: Callable[[str], None]) -> bytes:
    """The articles are in columns, event after event, and within each in order of time."""
    stories = [story for event in contents.events for story in sorted(event.stories, key=_in_time_order)]
    articles = [log.articles[story.row] for story in stories]
    texts = [_body(article.title, article.details.text) for article in articles]
    limit = text_limit(list(map(len, texts)))
    cut = [place for place, text in enumerate(texts) if len(text) > limit]
    if cut:
        notify(
            f"to keep the page small, it has only the first {limit} characters of {counted(len(cut), 'article')}; "
            "--since, --top and --min-size choose fewer events"
        )
    ranks = _ranks(contents, log)
    index = {
        "events": _events(contents, log),
        "articles": {
            "title": [article.title for article in articles],
            "time": [None if math.isnan(story.time) else round(story.time * 1000) for story in stories],
            "row": [story.row + 1 for story in stories],
            "rank": [ranks[story.row] for story in stories],
            "id": [article.details.id for article in articles],
            "url": [article.details.url for article in articles],
            "source": [article.details.source for article in articles],
        },
        "copies": [place for place, story in enumerate(stories) if story.is_copy],
        "cut": cut,
        "eventsInInput": contents.events_in_input,
        "feed": _milliseconds(contents.feed),
        "period": _milliseconds(contents.period),
        "order": contents.order,
    }
    return page(msgspec.json.encode(index), msgspec.json.encode([text[:limit] for text in texts]))


def _in_time_order(story: Story) -> float:
    return math.inf if math.isnan(story.time) else story.time


def _body(title: str, text: str) -> str:
    """A paragraph to a line. A text often begins with its title, and a short post is nothing else."""
    paragraphs = list(filter(None, map(str.strip, text.splitlines())))
    return "\n".join(paragraphs[1:] if paragraphs[:1] == [title] else paragraphs)


def _ranks(contents: Contents, log: Log) -> dict[int, int]:
    """How good a headline each story makes, 0 being the best, so that the page can choose one for any period."""
    rows = [[story.row for story in event.stories] for event in contents.events]
    ranks = {row: rank for ranked in most_central_first(log.weights, rows) for rank, row in enumerate(ranked, 1)}
    return ranks | dict.fromkeys(contents.headline_rows, 0)


def _events(contents: Contents, log: Log) -> dict[str, Any]:
    events = contents.events
    return {
        "name": [str(event.name) for event in events],
        "size": [len(event.stories) for event in events],
        "span": [_milliseconds(event.span) for event in events],
        "terms": contents.terms,
        "beganElsewhere": [place for place, event in enumerate(events) if event.began_elsewhere],
        "mergedInto": {name: str(survivor) for name, survivor in log.survivors.items()},
    }


def _milliseconds(ends: tuple[float, float] | None) -> list[int | None] | None:
    return None if ends is None else [round(end * 1000) if math.isfinite(end) else None for end in ends]
