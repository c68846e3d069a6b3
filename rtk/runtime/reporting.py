"""From the output of `detect` to a line an event, and a page."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rtk.core.extent import DAY, Extent
from rtk.errors import DataError, UsageError, counted
from rtk.io.columns import listed
from rtk.io.files import replace_file
from rtk.io.times import epoch_seconds, in_beijing_time, parse_time
from rtk.report.briefing import ORDERS, Event, Story, gather, measure
from rtk.report.dates import FEED_SILENCE, Span, believable
from rtk.report.events import heaviest_terms, most_central_first
from rtk.report.periods import Ago, Bound, Period, check_order, is_bare_date, last_instant_of_day, period_of
from rtk.report.table import as_event_table
from rtk.runtime.articles import Log, read_log
from rtk.runtime.page_data import Contents, html_page
from rtk.runtime.source import Source

_TABLE_COLUMNS = "event size distinct recent growth new first_time last_time headline terms".split()
_DURATION = re.compile(r"0*[1-9][0-9]{0,11}[smhdw]", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"[:：时点]|T\d|\d{9}|[AP]\.?M", re.IGNORECASE)


@dataclass
class Choice:
    """Which events to report, and in what order."""

    since: Bound
    until: Bound
    order: str | None
    top: int | None
    min_size: int

    def __post_init__(self) -> None:
        check_order(self.since, self.until)
        if self.top and not self.order:
            self.order = "size"

    @property
    def has_period(self) -> bool:
        return self.since is not None or self.until is not None


def read_bound(option: str, text: str | None) -> Bound:
    """The value of --since or --until. For --until, a date alone means the end of that day."""
    if text is None:
        return None
    if _DURATION.fullmatch(text):
        return Ago(Extent.parse(text).seconds)
    try:
        moment = parse_time(text)
    except ValueError:
        moment = None
    if moment is None:
        raise UsageError(
            f"{option} takes a time (2026-04-29, '2026-04-29 08:00') or a duration (30m, 24h, 7d, 2w), not {text!r}"
        )
    time = epoch_seconds(moment)
    if option == "--until" and is_bare_date(time) and not _TIME_OF_DAY.search(text):
        return last_instant_of_day(time)
    return time


def report(source: Source, choice: Choice, terms: int, html: Path | None, table: bool) -> Iterator[bytes]:
    """One record, or one line of a table, for each chosen event; and with `html` a page of them."""
    log = read_log(source, with_details=html is not None)
    _report_unknown_events(log, source.notify)
    stories = [
        Story(row, article.event, article.time, article.is_copy, article.joined)
        for row, article in enumerate(log.articles)
        if article.event is not None
    ]
    feed = _believed_span(log, choice)
    all_events = gather(stories, log.survivors, feed)
    period = _period(choice, feed, stories, source.notify)
    events = _chosen(all_events, choice, period, feed)

    telling = [event.telling_rows() for event in events]
    headline_rows = [rows[0] for rows in most_central_first(log.weights, telling)]
    heaviest = heaviest_terms(log.weights, telling, terms)
    if html:
        shown_period = period if choice.has_period else None
        contents = Contents(events, heaviest, headline_rows, len(all_events), feed, shown_period, choice.order)
        replace_file(html, html_page(contents, log, source.notify))
    lines = [_line(event, log, words, row) for event, words, row in zip(events, heaviest, headline_rows)]
    if not table:
        yield from source.encode_all(lines)
    elif lines:
        yield _table(events, lines, source.fields).encode()


def _report_unknown_events(log: Log, notify: Callable[[str], None]) -> None:
    """It may be a slip of the hand, but it is no error, since the log may have been cut."""
    present = {article.event for article in log.articles}
    if unknown := [name for name in log.survivors if name not in present]:
        notify(f"named in a merge, but in no record: event {listed(unknown)}")


def _believed_span(log: Log, choice: Choice) -> Span:
    """Of the whole input. A period that the user names wholly outside it shows that the dates there are meant."""
    times = [article.time for article in log.articles]
    feed = believable(times, FEED_SILENCE) or Span()
    if isinstance(choice.since, float) and choice.since > feed.last:
        later = believable((time for time in times if time >= choice.since), FEED_SILENCE)
        return Span(feed.first, later.last) if later else feed
    if isinstance(choice.until, float) and choice.until < feed.first:
        return Span(min(time for time in times if not math.isnan(time)), feed.last)
    return feed


def _period(choice: Choice, feed: Span, stories: list[Story], notify: Callable[[str], None]) -> Period | None:
    """Growth needs one, so by default it is that of the last day."""
    if not stories or not (choice.has_period or choice.order == "growth"):
        return None
    if feed == Span():
        raise DataError("no record has a `time`, which --since, --until and --sort growth need")
    period = period_of(choice.since if choice.has_period else Ago(DAY), choice.until, feed)
    if undated := sum(math.isnan(story.time) for story in stories):
        notify(f"left out of the period, for having no time: {counted(undated, 'record')}")
    asked_for = Period(period.start, choice.until if isinstance(choice.until, float) else math.inf)
    if doubted := [story.time for story in stories if asked_for.holds(story.time) and not feed.holds(story.time)]:
        notify(
            f"left out of the period, for a date far from all others, such as {in_beijing_time(doubted[0])}: "
            f"{counted(len(doubted), 'record')}; the latest story is taken to be of {in_beijing_time(feed.last)}"
        )
    return period


def _chosen(events: list[Event], choice: Choice, period: Period | None, feed: Span) -> list[Event]:
    events = [event for event in events if len(event.stories) >= choice.min_size]
    if period:
        for event in events:
            measure(event, period, feed)
    if choice.has_period:
        events = [event for event in events if event.activity and event.activity.stories]
    if choice.order:
        events.sort(key=ORDERS[choice.order])
    return events[: choice.top]


def _line(event: Event, log: Log, terms: list[str], headline_row: int) -> dict[str, Any]:
    written = {story.time: log.articles[story.row].written_time for story in event.stories}
    line = {
        "event": event.name,
        "size": len(event.stories),
        "first_time": written[event.span.first] if event.span else None,
        "last_time": written[event.span.last] if event.span else None,
        "terms": terms,
        "headline": log.articles[headline_row].title,
        "distinct": event.distinct,
    }
    if activity := event.activity:
        line |= {"recent": len(activity.stories), "growth": activity.growth, "new": activity.new}
    return line


def _table(events: list[Event], lines: list[dict[str, Any]], fields: Sequence[str] | None) -> str:
    for event, line in zip(events, lines):
        if event.span:
            line |= {"first_time": in_beijing_time(event.span.first), "last_time": in_beijing_time(event.span.last)}
    return as_event_table(lines, fields or [name for name in _TABLE_COLUMNS if name in lines[0]])
