import random
from pathlib import Path

import pytest

from rtk import api
from rtk.events import fitting
from tests.support import column, failure, jsonl, run, sample, stories


def by_the_day(seed):
    """A newsroom for which the same story on another day is another event."""
    chance, records = random.Random(seed), []
    for day in range(25):
        for _ in range(16):
            subject = chance.randrange(day // 3, day // 3 + 4)
            words = [f"s{seed}x{subject}w{k}" for k in chance.sample(range(9), 6)] + [f"n{chance.randrange(99)}"]
            records.append({"time": 1.7e9 + 86_400 * day, "label": f"{subject} on {day}", "tokens": words})
    return records


def f1(records, **options):
    return next(api.evaluate(api.detect(records, **options)))["bcubed_f1"]


def test_a_few_hundred_labels_teach_another_idea_of_an_event_which_a_state_keeps():
    api.tune(by_the_day(0), save="ours.rtk")
    other_days = by_the_day(1)
    for retrospective in (False, True):
        assert f1(other_days, scorer="ours.rtk", retrospective=retrospective) > 0.85
        assert f1(other_days, retrospective=retrospective) < 0.7
    first = list(api.detect(other_days[:150], state="s.rtk", scorer="ours.rtk"))
    rest = list(api.detect(other_days[150:], state="s.rtk"))
    assert first + rest == list(api.detect(other_days, scorer="ours.rtk"))


def test_a_handful_of_labels_hardly_moves_the_scorer():
    api.tune(sample("news"), save="ours.rtk")
    before, after = (column(api.detect(stories(300), scorer=path), "similarity") for path in (None, "ours.rtk"))
    assert after == pytest.approx(before, abs=0.05)


def test_learning_is_repeatable_and_each_file_is_a_stream():
    for seed in range(2):
        Path(f"{seed}.jsonl").write_bytes(jsonl(stories(100, seed)))
    assert run("rtk tune --save a.rtk 0.jsonl 1.jsonl") == []
    api.tune(stories(100, 0), stories(100, 1), save="b.rtk")
    # A program's own threads can change the last digits of a matrix product.
    one, other = (column(api.detect(stories(200, 2), scorer=path), "similarity") for path in ("a.rtk", "b.rtk"))
    assert one == pytest.approx(other, abs=0.01)


def test_learning_from_nothing(monkeypatch):
    for schedule in ("ROUGH", "FINAL"):
        monkeypatch.setattr(fitting, schedule, getattr(fitting, schedule)._replace(steps=100))
    api.tune(by_the_day(0), by_the_day(1), save="ours.rtk", afresh=True)
    assert f1(by_the_day(2), scorer="ours.rtk") > 0.85

    api.tune([record | {"time": None} for record in stories(400)], save="untimed.rtk", afresh=True)
    assert f1(stories(400, seed=1), scorer="untimed.rtk") > 0.9


def test_records_without_a_label_are_passed_over():
    records = by_the_day(0)
    api.tune([record | {"label": None} for record in records[::2]] + records[200:], save="ours.rtk")
    assert set(column(api.detect(records[:1], scorer="ours.rtk"), "event")) == {1}


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([], "no records"),
        ([{"text": "地震"}], "no record has a `label`"),
        ([record | {"label": record["id"]} for record in sample("news")], "too little to learn from"),
    ],
)
def test_what_teaches_nothing_is_refused(records, cause):
    assert cause in failure("rtk tune --save ours.rtk", records)
    assert not Path("ours.rtk").exists()


def test_only_a_scorer_is_taken_as_one():
    list(api.weight(stories(5), save="w.rtk"))
    assert "not of `rtk tune`" in failure("rtk detect --scorer w.rtk", sample("news"))
