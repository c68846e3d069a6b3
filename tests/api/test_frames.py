from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from rtk import api
from tests.support import column, sample, stories


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (datetime(2026, 5, 1, 8), "2026-05-01T08:00:00"),
        (datetime(2026, 5, 1, tzinfo=UTC), "2026-05-01T00:00:00Z"),
        (date(2026, 5, 1), "2026-05-01"),
        (pd.Timestamp("2026-05-01 08:00", tz="Asia/Tokyo"), "2026-05-01T08:00:00+09:00"),
        (np.datetime64("2026-05-01T08:00", "ns"), "2026-05-01T08:00:00"),
        (np.array(["2026-05-01", "NaT"], "M8[ns]"), ["2026-05-01T00:00:00", None]),
        ([pd.NA, pd.NaT, np.nan, np.float32("nan"), np.datetime64("NaT", "s")], [None] * 5),
        (
            [np.int8(1), np.bool_(True), np.str_("a"), np.eye(1), pd.Series([1, None], dtype="Int64")],
            [1, True, "a", [[1]], [1, None]],
        ),
        ([pd.Timedelta(minutes=1), np.timedelta64(60, "s"), timedelta(minutes=1)], ["PT60S"] * 3),
        (["\ud83d", np.nan, pd.NaT, date(2026, 5, 1)], ["\ufffd", None, None, "2026-05-01"]),
    ],
)
def test_values_become_json_data(value, expected):
    assert next(api.weight([{"tokens": [], "value": value}]))["value"] == expected


@pytest.mark.parametrize("zone", [None, "America/New_York"])
def test_timestamps_are_the_times_that_they_spell(zone):
    records = stories(40)
    frame = pd.DataFrame(records)
    times = pd.to_datetime(frame["time"], unit="s", utc=True)
    frame["time"] = times.dt.tz_convert(zone) if zone else times.dt.tz_convert("Asia/Shanghai").dt.tz_localize(None)
    options = {"window": "7h", "fields": ["id", "weights"]}
    assert list(api.weight(frame.set_index("time"), **options)) == list(api.weight(records, **options))


def test_a_frame_with_gaps_goes_through_a_pipeline():
    frame = pd.DataFrame(sample("news")).convert_dtypes()
    frame["time"] = pd.to_datetime(frame["time"], format="mixed")
    frame.loc[3, ["time", "title", "label"]] = None
    before = frame.copy()
    events = pd.DataFrame(api.detect(api.Stream(frame, batch=5)))
    scores = next(api.evaluate(events))
    assert (scores["records"], scores["unlabelled"]) == (23, 1) and scores["bcubed_f1"] > 0.8
    assert sum(column(api.report(events), "size")) == 24 and frame.equals(before)


def test_a_frame_of_numbers_is_a_table():
    fruit = sample("fruit")
    frame = pd.DataFrame(column(fruit, "values")).assign(id=column(fruit, "id"), label=column(fruit, "label"))
    assert column(api.regions(frame, delta=0.2), "region") == column(api.regions(fruit, delta=0.2), "region")


@pytest.mark.parametrize(
    ("names", "cause"), [(["text", "text"], "more than one column"), (["body", "label"], "no `text`")]
)
def test_unclear_columns_are_refused(names, cause):
    with pytest.raises(api.DataError, match=cause):
        list(api.classify(pd.DataFrame([["甲", "乙"]], columns=names), save="m.rtk"))


def test_seeds_may_be_a_frame_too():
    news = pd.DataFrame(sample("news"))
    seeds = news.drop_duplicates("label").head(2)
    scores = next(api.evaluate(api.track(news, seeds=seeds), seeds=seeds))
    assert (scores["topics"], scores["seeds"]) == (2, 2) and scores["macro_f1"] > 0.7
