from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtk import api
from tests.support import column, sample, shell


def story(event, time, title="", **more):
    return {"event": event, "time": time, "title": title} | more


def hourly(event, start, count, **more):
    return [story(event, str(datetime.fromisoformat(start) + timedelta(hours=n)), **more) for n in range(count)]


def summary(records, *names, **options):
    return [tuple(line[name] for name in names) for line in api.report(records, **options)]


def merge(*events, **more):
    return {"op": "merge", "events": list(events)} | more


FEED = [
    *hourly(1, "2026-04-28 08:00", 6, title="青岚县发生地震"),
    *hourly(2, "2026-04-28 20:00", 2, title="芯片订单"),
    *hourly(1, "2026-04-29 08:00", 2, title="灾区学校复课"),
    *hourly(3, "2026-04-29 21:59:30", 3, title="台风登陆"),
    story(4, "2026-04-27 09:00", "足协杯决赛"),
]


def test_the_released_fields_come_first():
    assert list(next(api.report(FEED))) == ["event", "size", "first_time", "last_time", "terms", "headline", "distinct"]


@pytest.mark.parametrize("since", ["2026-04-29", "24h", "1D", "2026年4月29日", "2026-04-28T16:00Z", date(2026, 4, 29)])
def test_what_is_new_and_growing(since):
    found = summary(FEED, "event", "size", "recent", "growth", "new", since=since, sort="growth")
    assert found == [(3, 3, 3, 3, True), (1, 8, 2, -4, False)]


def test_headline_and_terms_are_those_of_the_period():
    (whole, *_), (today, _) = api.report(FEED), api.report(FEED, since="24h")
    assert (whole["headline"], today["headline"]) == ("青岚县发生地震", "灾区学校复课")
    assert "复课" in today["terms"] and "地震" not in today["terms"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"until": "2026-04-28"}, [(1, 6), (2, 2), (4, 1)]),
        ({"until": "20260428"}, [(1, 6), (2, 2), (4, 1)]),
        ({"until": "2026-04-28 00:00"}, [(4, 1)]),
        ({"since": "2026-04-28 09:00", "until": "2026-04-28 10:00"}, [(1, 2)]),
        ({"since": "2026-04-29", "until": "2026-04-29"}, [(1, 2), (3, 3)]),
        ({"since": "2d", "until": "1d"}, [(1, 6), (2, 2)]),
        ({"since": "2027-01-01"}, []),
    ],
)
def test_the_ends_of_a_period(options, expected):
    assert summary(FEED, "event", "recent", **options) == expected


@pytest.mark.parametrize("since", ["1d", "2026-04-29"])
def test_a_day_of_stories_that_have_only_dates(since):
    records = [story(1, f"2026-04-{day}") for day in (27, 28, 28, 28, 29)]
    assert summary(records, "recent", "growth", since=since) == [(1, -2)]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"sort": "size"}, [1, 3, 2, 4, 5]),
        ({"sort": "latest"}, [3, 1, 2, 4, 5]),
        ({"sort": "first"}, [4, 1, 2, 3, 5]),
        ({"sort": "growth"}, [3, 4, 5, 2, 1]),
        ({"top": 2}, [1, 3]),
        ({"min_size": 2}, [1, 2, 3]),
        ({"min_size": 2, "sort": "first", "top": 1}, [1]),
    ],
)
def test_order_and_choice(options, expected):
    assert column(api.report([*FEED, {"event": 5}], **options), "event") == expected


@pytest.mark.parametrize(
    "options",
    [
        {"since": "yesterday"},
        {"since": "500"},
        {"until": ""},
        {"since": "0d"},
        {"since": "1d", "until": "2d"},
        {"since": "2026-04-29", "until": "2026-04-28"},
    ],
)
def test_a_period_that_makes_no_sense_is_a_wrong_call(options):
    with pytest.raises(api.UsageError, match=r"--since|--until"):
        list(api.report(FEED, **options))


def test_records_without_a_time(caplog):
    with pytest.raises(api.DataError, match="no record has a `time`"):
        list(api.report([{"event": 1}], since="1d"))
    assert summary([*FEED, {"event": 3}], "size", "recent", since="3h") == [(4, 3)]
    assert "no time: 1 record" in caplog.text and summary([], since="1d") == []


def test_wrong_dates_move_neither_a_range_nor_the_latest_story(caplog):
    wrong = [story(3, "1970-01-01"), story(3, "0001-01-01"), story(2, "2027-04-29"), story(9, "9999-12-31")]
    names = ("event", "first_time", "last_time", "recent", "growth", "new")
    assert summary(FEED + wrong, *names, since="24h") == summary(FEED, *names, since="24h")
    assert "2 records; the latest story is taken to be of 2026-04-29 23:59" in caplog.text
    assert summary(FEED + wrong, "first_time")[-1] == ("9999-12-31",)


def test_a_date_that_is_wrong_only_for_its_event():
    year = [story(0, str(date(2025, 1, 1) + timedelta(days))) for days in range(480)]
    records = [*year, *hourly(1, "2026-04-20 08:00", 20), story(1, "2025-04-20")]
    assert summary(records, "first_time", "new", since="7d")[1] == ("2026-04-20 08:00:00", True)


def test_a_late_sequel_is_in_its_briefing():
    records = [*hourly(1, "2025-04-20 08:00", 20), *hourly(2, "2026-04-28 08:00", 20), story(1, "2026-04-29 01:00")]
    assert summary(records, "last_time", "recent", "new", since="1d")[0] == ("2026-04-29 01:00", 1, False)


def test_a_feed_that_starts_again_after_a_pause():
    before = hourly(1, "2026-01-01 08:00", 1000)
    assert summary([*before, *hourly(2, "2026-03-01 08:00", 10)], "event", "recent", since="1d") == [(2, 10)]
    assert summary([*before, story(2, "2026-03-01 08:00")], "event", since="2026-03-01") == [(2,)]


def test_reposts_are_neither_growth_nor_the_headline():
    reposts = hourly(2, "2026-04-29 10:00", 9, title="转载 芯片订单", duplicate_of=0)
    records = [*FEED, *reposts, story(2, "2026-04-29 11:00", "芯片量产", duplicate_of=None)]
    found = summary(records, "event", "size", "distinct", "recent", "growth", "headline", since="24h", sort="growth")
    assert found[1] == (2, 12, 3, 10, -1, "芯片量产")


def test_an_event_that_began_in_another_file_is_not_new():
    time = "2026-04-29 08:00"
    records = [story(1, time, "旧闻", duplicate_of="y7"), story(2, time, new=False), story(3, time, new=True)]
    found = summary(records, "distinct", "new", "headline", since="1d")
    assert found == [(0, False, "旧闻"), (1, False, ""), (1, True, "")]
    assert summary([*records, merge(2, 3)], "event", "new", since="1d") == [(1, False), (2, False)]


@given(st.permutations([*FEED, merge(3, 4), merge(4, 2, event=2)]))
def test_merges_count_wherever_they_stand(records):
    found = summary(records, "event", "size", "first_time", sort="size")
    assert found == [(1, 8, "2026-04-28 08:00:00"), (2, 6, "2026-04-27 09:00")]


def test_a_merge_changes_nothing_else():
    events = list(api.detect(api.weight(api.segment(sample("news")))))
    renumbered = [record | {"event": 1} if record["event"] == 3 else record for record in events]
    assert list(api.report([merge(1, 3, event=1), *events])) == list(api.report(renumbered))
    assert summary([merge(7, 9, event=3), {"event": 9}, {"event": "3"}], "event", "size") == [(3, 2)]
    assert summary([{"event": 1, "op": "insert", "events": [1, 2]}, {"event": 2}], "size") == [(1,), (1,)]


def test_a_merge_of_an_event_that_no_record_has_gets_a_notice(caplog):
    caplog.set_level("INFO", "rtk")
    assert summary([{"event": 1}, {"event": 2}, merge(1, 2)], "size") == [(2,)] and not caplog.messages
    assert summary([{"event": 1}, {"event": 2}, merge(1, 22)], "size") == [(1,), (1,)]
    assert "in no record: event 22" in caplog.text


def test_a_malformed_merge_is_a_bad_line():
    records = [merge(1, 2), FEED[0], merge(1, "x", event=1)]
    with pytest.raises(api.DataError, match="line 3: the `events` of a merge"):
        list(api.report(records))
    assert summary(records, "size", rejects="bad") == [(1,)]


def test_the_table():
    done = shell("rtk report --since 24h --sort growth --table --terms 1", FEED)
    assert done.stdout.decode().splitlines() == [
        "event  size  distinct  recent  growth  new  first_time        last_time         headline      terms",
        "3      3     3         3       +3      new  2026-04-29 21:59  2026-04-29 23:59  台风登陆      台风",
        "1      8     8         2       -4           2026-04-28 08:00  2026-04-29 09:00  灾区学校复课  灾区",
    ]


def test_the_table_has_every_column_that_was_asked_for():
    done = shell("rtk report --table --top 1 --fields event,growth", FEED)
    assert done.stdout.decode().splitlines() == ["event  growth", "1      -"]
