import gzip
from pathlib import Path

import pytest

from rtk import api
from tests.support import ROOT, column, exchange, failure, noticed, parsed, run, sample, start

NEWS = sample("news")
MERGE = {"op": "merge", "events": [3, 2]}
FEED = [*NEWS[:8], MERGE, *NEWS[8:]]


def corrected(records):
    return [record | {"event": 2} if record["event"] == 3 else record for record in records]


@pytest.mark.parametrize("paper", [False, True])
def test_a_merge_renumbers_the_later_stories_and_changes_nothing_else(paper):
    records = list(api.weight(api.segment(NEWS)))
    plain = list(api.detect(records, paper=paper))
    output = list(api.detect([*records[:8], MERGE, *records[8:]], paper=paper))
    assert output == [*plain[:8], MERGE | {"event": 2}, *corrected(plain[8:])] and 3 in column(plain[8:], "event")


def test_it_passes_through_earlier_commands_and_report_honours_it():
    output = run("rtk dedup | rtk segment | rtk tolerance | rtk weight | rtk detect --fields event,title", FEED)
    assert output == list(api.detect(FEED, fields=["event", "title"])) and output[8] == MERGE | {"event": 2}
    sizes = {line["event"]: line["size"] for line in api.report(output)}
    assert sizes[2] == 6 and 3 not in sizes


def test_it_holds_for_good_in_a_state_and_chains():
    list(api.detect(NEWS[:8], state="s.rtk"))
    for events, survivor in (([4, 3], 3), ([4, 2], 2)):
        assert column(api.detect([{"op": "merge", "events": events}], state="s.rtk"), "event") == [survivor]
    later = list(api.detect(NEWS[8:], state="s.rtk"))
    assert {record["event"] for record in later if record["label"] in ("chip", "final", "typhoon")} == {2}
    assert next(api.detect([NEWS[3]], load="s.rtk"))["event"] == 2
    model, *events = api.inspect("s.rtk")
    assert (model["command"], model["records"], column(events, "event")) == ("detect", 24, [1, 2, 5, 6, 7])
    assert (events[1]["size"], events[1]["merged"], events[1]["last_time"]) == (10, [3, 4], "2024-03-08 17:00")


def test_a_live_feed_logs_it_once():
    with start("exec rtk detect --state s.rtk") as monitor:
        assert [exchange(monitor, line)["event"] for line in FEED[5:10]][-2:] == [2, 4]
    for stop in (9, 9, 25):
        api.detect(FEED[:stop], state="t.rtk", resume=True, output="log")
    assert parsed(Path("log").read_bytes()) == list(api.detect(FEED))


def test_a_wrong_merge_is_a_bad_line():
    feed = [*NEWS[:2], MERGE, *NEWS[2:4]]
    assert "line 3: cannot merge the unknown event 3: the last is 2" in failure("rtk detect --state s.rtk", feed)
    output, notices = noticed("rtk detect --state s.rtk --resume --rejects bad", feed)
    assert column(output, "id") == [3, 4] and parsed(Path("bad").read_bytes()) == [MERGE] and len(notices) == 1
    for options, cause in (({"load": "s.rtk"}, "give --state"), ({"retrospective": True}, "to its output instead")):
        with pytest.raises(api.DataError, match=f"line 9: .*{cause}"):
            list(api.detect(FEED, **options))
    with pytest.raises(api.DataError, match="line 1: a merge needs two"):
        list(api.segment([{"op": "merge", "events": [1]}]))


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/io/released/1/*.rtk.gz")), ids=lambda path: path.name)
def test_inspect_opens_every_released_model(path):
    Path("m.rtk").write_bytes(gzip.decompress(path.read_bytes()))
    model, *lines = api.inspect("m.rtk")
    assert model["format"] == 1 and (model["command"] != "detect" or all(line["terms"] for line in lines))


def test_inspect_writes_a_table_and_names_a_wrong_file():
    list(api.detect(NEWS, save="m.rtk", alpha=0.9))
    with start("rtk inspect --table --fields event,size m.rtk") as process:
        lines = [line.split() for line in process.stdout.read().decode().splitlines()]
    assert ["alpha", "0.9000"] in lines and lines[-8:-6] == [["event", "size"], ["1", "5"]]
    assert "not an rtk model file" in failure(f"rtk inspect {ROOT}/README.md")
