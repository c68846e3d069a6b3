import random

import pytest

from rtk import api
from tests.support import column, failure, parsed, run, sample, shell, stories


def groups(records):
    members = {}
    for record in records:
        members.setdefault(record["event"], set()).add(record["id"])
    return sorted(map(sorted, members.values()))


def vague(count):
    """With so few words left that one pass makes mistakes."""
    chance = random.Random(0)
    return [record | {"tokens": chance.sample(record["tokens"], 4)} for record in stories(count)]


@pytest.mark.parametrize("timed", [True, False])
def test_the_order_of_the_input_makes_no_difference(timed):
    records = [record | {"time": record["time"] if timed else None} for record in vague(2300)]
    records = list({frozenset(record["tokens"]): record for record in records}.values())  # Twins could trade places.
    records.sort(key=lambda record: record["id"])
    shuffled = random.Random(1).sample(records, len(records))
    output, other = (list(api.detect(given, retrospective=True)) for given in (records, shuffled))
    assert column(other, "id") == column(shuffled, "id")
    assert sorted(other, key=lambda record: record["id"]) == output


def test_a_story_with_no_time_is_not_taken_for_a_late_one():
    records = stories(600)
    records[3]["time"] = None
    assert groups(api.detect(records, retrospective=True, horizon="1d")) == groups(
        api.detect(stories(600), retrospective=True, horizon="1d")
    )


def test_it_writes_the_fields_of_one_pass_with_their_meaning():
    records = [*vague(600), {"id": 600, "time": 1.8e9, "label": -1, "tokens": []}]
    output = list(api.detect(records, retrospective=True))
    assert list(map(list, output)) == list(map(list, api.detect(records)))
    assert (output[-1]["event"], output[-1]["new"], output[-1]["similarity"]) == (None, False, None)
    opened = 0
    for record in output[:-1]:
        opened += record["new"]
        assert record["event"] == opened if record["new"] else record["event"] <= opened
        assert record["new"] == (record["similarity"] < 0.2)


def test_it_mends_what_one_pass_got_wrong():
    live, whole = (next(api.evaluate(api.detect(vague(1500), retrospective=late))) for late in (False, True))
    assert whole["cost"] < live["cost"] and whole["bcubed_f1"] > live["bcubed_f1"]


def test_the_stages_before_it_leave_no_trace_of_their_order():
    command = "rtk detect --retrospective --fields id,event,similarity"
    output = run(command, sample("news"))
    assert run(f"rtk segment | rtk tolerance | rtk weight | {command}", sample("news")) == output
    assert len(groups(output)) == 7


def test_a_bad_line_comes_after_the_records_before_it():
    done = shell("(cat; echo nonsense) | rtk detect --retrospective", sample("news")[:3])
    assert done.returncode == 1 and b"line 4" in done.stderr
    assert ["event" in record for record in parsed(done.stdout)] == [True, True, True, False]


def test_it_keeps_no_model():
    assert "keeps no model" in failure("rtk detect --retrospective --state s.rtk", status=2)
    assert run("rtk detect --retrospective") == []
