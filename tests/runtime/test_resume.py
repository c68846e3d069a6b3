"""Which records --resume knows again."""

import json
import random
from pathlib import Path

import pytest

from rtk import api
from rtk.io import ledger
from rtk.runtime import checkpoints
from tests.runtime.faults import forked
from tests.support import column, exchange, jsonl, parsed, run, start, stories

RECORDS = stories(400)


def resumed(numbers, batch=7):
    """The numbers of the records that are taken."""
    records = api.Stream([RECORDS[number] for number in numbers], batch)
    return column(api.weight(records, state="s.rtk", resume=True), "id")


@pytest.mark.parametrize(
    ("seen", "sent", "taken"),
    [
        ([0, 1, 2, 3], [2, 3, 4], [4]),
        ([0, 1, 2, 3], [5, 4, 3, 2, 1], [5, 4]),
        ([0, 1, 2, 3], [0, 9, 2, 3, 4], [9, 4]),
        ([0, 1, 2, 3], [2, 3, 4, 0, 1], [4]),
        ([2, 3], [0, 1, 2, 3, 4], [0, 1, 4]),
        ([0, 1, 0], [0, 1, 0, 0, 1, 2, 2], [0, 1, 2, 2]),
        ([0, 0], [0, 0, 0], [0]),
        ([0, 1, 2, 3], [2, 3, 4, 1, 5], [4, 5]),
        ([0, 1, 2, 3], [0, 1, 2, 3, 4, 1, 5], [4, 1, 5]),
    ],
)
def test_records_are_known_wherever_the_source_starts_and_repeats_count(seen, sent, taken):
    assert (resumed(seen), resumed(sent), resumed(sent)) == (seen, taken, [])


def test_a_list_that_is_sent_in_another_order_adds_only_its_new_record():
    records = [{"id": number, "tokens": ["a"]} for number in range(11)]
    list(api.weight(records[:10], state="s.rtk", resume=True))
    assert [record["id"] for record in api.weight(records[9:] + records[1:9], state="s.rtk", resume=True)] == [10]


def test_order_and_spelling_make_no_difference():
    resumed(range(30))
    shuffled = random.Random(0).sample(RECORDS[:40], 40)
    data = "".join(json.dumps(record, sort_keys=True) + "\r\n" for record in shuffled).encode()
    outcome = forked("weight --state s.rtk --resume", data)
    assert sorted(column(parsed(outcome.output), "id")) == list(range(30, 40)) and "among new ones" in outcome.errors


def test_a_bad_line_keeps_its_number_among_skipped_ones():
    resumed(range(5))
    data = jsonl([RECORDS[0], RECORDS[9], RECORDS[1]]) + b"{oops\n"
    assert "line 4: malformed" in forked("weight --state s.rtk --resume", data, batch_bytes=9999).errors


def test_past_the_limit_a_source_is_whole_or_refused(monkeypatch):
    monkeypatch.setattr(ledger, "RECENT_RECORDS", 50)
    assert len(resumed(range(300))) == 300 and resumed(range(310)) == list(range(300, 310))
    assert resumed(range(270, 320)) == list(range(310, 320))
    before = Path("s.rtk").read_bytes()
    for numbers, cause in (
        (range(100, 330), "knows only its last 50"),
        (range(200), "ends before"),
        ([0, *range(2, 330)], "differ"),
    ):
        with pytest.raises(api.DataError, match=cause):
            resumed(numbers, batch=256)
    assert Path("s.rtk").read_bytes() == before


@pytest.mark.parametrize("command", ["weight", "tolerance"])
def test_input_that_comes_late_is_known_again(command):
    idle = "import rtk.cli.streams as s, rtk.cli.main as m, itertools as i; read = s.read_chunks; "
    idle += 's.read_chunks = lambda paths: i.chain([s.Chunk("standard input", 1, [])] * 2, read(paths)); m.main()'
    for count in (5, 0):
        assert len(run(f"python -c '{idle}' {command} --state s.rtk --resume", RECORDS[:5])) == count


def test_a_setting_may_be_spelt_otherwise():
    list(api.detect(RECORDS[:5], state="d.rtk", horizon="1d"))
    assert len(list(api.detect(RECORDS[5:9], state="d.rtk", horizon="24H"))) == 4
    with pytest.raises(api.UsageError, match="conflicts"):
        list(api.detect([], state="d.rtk", horizon="86400"))
    fruit = [{"id": 1, "label": 1, "values": [1, 2]}]
    for bounds in ("0:9", "0.0:9,0:9e0"):
        assert len(list(api.regions(fruit, state="r.rtk", delta=0.1, bounds=bounds))) == 1


def staged(count, last=""):
    """`weight | detect`, each with its state. The first stage has finished before the second starts."""
    weighted = forked("weight --state w.rtk --resume", jsonl(RECORDS[:count])).output
    return forked(f"detect --state d.rtk --resume {last}", weighted)


@pytest.mark.parametrize("count", [20, 30])
def test_a_pipeline_that_lost_records_between_its_states_refuses(count):
    assert staged(10).status == 0
    forked("weight --state w.rtk --resume", jsonl(RECORDS[:20]))
    outcome = staged(count)
    assert outcome.status == 1 and "lost in the pipe" in outcome.errors and len(parsed(outcome.output)) == 1


@pytest.mark.parametrize("count", [1, 30])
def test_so_does_one_that_was_killed_before_its_first_checkpoint(count):
    (weighted,) = parsed(forked("weight --state w.rtk --resume", jsonl(RECORDS[:1])).output)
    never = f"import {checkpoints.__name__} as c, rtk.cli.main as m; c.CHECKPOINT_SECONDS = 1e6; m.main()"
    with start(f"exec python -c '{never}' detect --state d.rtk --resume") as process:
        exchange(process, weighted)
        process.kill()
    assert "remove every state and d.rtk.starting" in staged(count).errors


def test_a_pipeline_whose_first_stage_is_behind_resumes():
    first = staged(10).output
    behind = Path("w.rtk").read_bytes()
    Path("w.rtk").unlink()
    second = staged(20).output
    Path("w.rtk").write_bytes(behind)
    assert parsed(first + second + staged(30).output) == list(api.detect(api.weight(RECORDS[:30])))


def test_stages_that_read_each_others_logs_resume():
    for count in (10, 20, 20, 30):
        forked("weight --state w.rtk --resume --output weighted", jsonl(RECORDS[:count]))
        assert forked("detect --state d.rtk --resume --output log weighted").status == 0
    assert parsed(Path("log").read_bytes()) == list(api.detect(api.weight(RECORDS[:30])))
