import inspect
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from rtk import api
from rtk.commands import COMMANDS, command_class
from tests.support import parsed, run, sample, shell, stories


def test_it_gives_what_the_command_gives_and_leaves_its_input_alone():
    records = sample("news")
    assert list(api.detect(api.Stream(records, jobs=2), threshold=np.float64(0.2))) == run("rtk detect", records)
    assert records == sample("news")


def test_a_batch_of_one_does_not_read_ahead():
    feed = iter(sample("news"))
    assert (next(api.detect(api.Stream(feed, batch=1)))["id"], next(feed)["id"]) == (1, 2)


@pytest.mark.parametrize(
    ("command", "options"),
    [
        (api.select_features, {"method": "IG"}),
        (api.select_features, {"top": -1}),
        (api.segment, {"pos": "ns"}),
        (api.segment, {"pos": ["noun"]}),
        (api.regions, {"delta": float("nan")}),
        (api.detect, {"treshold": 0.3}),
    ],
)
def test_wrong_options_are_refused(command, options):
    with pytest.raises(api.UsageError):
        list(command(sample("news"), **options))


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"export", "import", "merge", "tune"}))
def test_every_option_of_a_command_is_a_keyword_of_its_function(name):
    _, *keywords = inspect.signature(getattr(api, name.replace("-", "_"))).parameters
    assert keywords == [one.name for one in command_class(name).options() if one.name not in ("table", "reply")]


def test_options_are_given_by_name():
    with pytest.raises(api.UsageError):
        api.detect([], 0.99)
    assert list(api.detect(sample("news")[:1], fields=["event"])) == [{"event": 1}]


def test_failures_are_rtks_own():
    output = api.segment([{"text": "北京\ud83d"}, {"text": object()}])
    assert next(output)["tokens"] == ["北京"]
    with pytest.raises(api.DataError, match="line 2: object is not JSON data"):
        next(output)
    with pytest.raises(api.DataError, match="absent"):
        list(api.weight([], load="absent"))
    with pytest.raises(api.UnmetError):
        next(api.evaluate([{"label": 1, "predicted": 2}], require=["accuracy>0"]))


def test_notices_show_without_any_setting_up():
    script = "from rtk import api; list(api.segment([{'id': 1}] * 2, rejects='bad\\x1b'))"
    assert shell("python", script.encode()).stderr == b"2 bad lines copied to bad \n"
    assert parsed(Path("bad\x1b").read_bytes()) == [{"id": 1}] * 2


def test_a_call_that_writes_a_file_needs_no_iterating():
    api.weight(stories(5), save="idf.rtk")
    api.weight(stories(5), state="s.rtk", output="log")
    assert Path("idf.rtk").exists() and parsed(Path("log").read_bytes()) == list(api.weight(stories(5)))


def test_a_state_has_one_writer_and_says_when_it_was_left(caplog):
    first = api.detect(stories(5), state="s.rtk")
    next(first)
    with pytest.raises(api.DataError, match="locked"):
        next(api.detect(stories(5), state="s.rtk"))
    del first
    assert "not read to their end" in caplog.text and len(list(api.detect(stories(5), state="s.rtk"))) == 5


def test_it_does_not_fork_beside_threads(caplog, monkeypatch):
    monkeypatch.delattr("os.fork")
    with ThreadPoolExecutor(1) as threads:
        events = threads.submit(lambda: list(api.detect(api.Stream(sample("news"), jobs=2)))).result()
    assert len(events) == 24 and "not safe to fork" in caplog.text
