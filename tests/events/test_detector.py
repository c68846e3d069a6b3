from pathlib import Path

import pytest

from rtk import api
from rtk.events import detector
from rtk.runtime.model import load_model
from tests import literal
from tests.support import column, failure, run, sample, stories


def events(records, **options):
    return column(api.detect(records, **options), "event")


@pytest.mark.parametrize("seed", range(3))
def test_paper_equals_the_literal_single_pass(seed):
    records = list(api.weight(api.tolerance(stories(300, seed), paper=True, theta=8), paper=True))
    expected_events, cosines = zip(*literal.single_pass(column(records, "weights"), 0.3))
    output = list(api.detect(records, paper=True, threshold=0.3))
    assert column(output, "event") == list(expected_events)
    assert column(output, "similarity") == pytest.approx(cosines, abs=1e-5)


@pytest.mark.parametrize(
    ("single", "stages"),
    [
        ("rtk detect", "rtk segment | rtk tolerance | rtk weight | rtk detect"),
        (
            "rtk detect --paper",
            "rtk segment --pos n | rtk select-features --method dictionary | rtk tolerance --paper"
            " | rtk weight --paper | rtk detect --paper",
        ),
    ],
)
def test_raw_text_gives_exactly_what_the_pipeline_gives(single, stages):
    records = sample("news") + [record | {"text": " ".join(record.pop("tokens"))} for record in stories(2300)]
    fields = " --fields event,new,similarity"
    assert run(single + fields, records) == run(stages + fields, records)


def test_background_classes_equal_the_loaded_stage():
    run("rtk segment | rtk tolerance --save classes.rtk", sample("news"))
    titles = [{"text": record["title"]} for record in sample("news")]
    piped = run("rtk segment | rtk tolerance --load classes.rtk | rtk weight | rtk detect --fields similarity", titles)
    assert run("rtk detect --background classes.rtk --fields similarity", titles) == piped
    assert run("rtk detect --fields similarity", titles) != piped


def test_the_sample_comes_out_right_without_its_labels():
    records = sample("news")
    found = events([record | {"label": ["not", "read"]} for record in records])
    assert len(set(zip(found, column(records, "label")))) == len(set(found)) == 7


def test_no_look_ahead_and_no_dependence_on_batches():
    whole = list(api.detect(stories(2600)))
    assert list(api.detect(api.Stream(stories(2600)[:1000], batch=37))) == whole[:1000]
    assert next(api.evaluate(whole))["bcubed_f1"] > 0.9


def test_records_without_terms_join_nothing():
    texts = ["", "！！！", "", "的了", "zzqx", "qqzv"]
    assert events([{"text": text} for text in texts]) == [None, None, None, None, 1, 2]


def test_identical_first_records_are_one_event():
    first, second = api.detect([sample("news")[0]] * 2)
    assert (first["new"], second["new"], second["event"]) == (True, False, 1)
    assert second["similarity"] > 0.9


@pytest.mark.parametrize("horizon", [None, "30d"])
@pytest.mark.parametrize("time", ["1970-01-01", "3732-01-01", None, "2024-02-20"])
@pytest.mark.parametrize("place", [0, 4])
def test_one_odd_time_leaves_the_events_alone(horizon, time, place):
    records = sample("news")
    expected = events(records)
    records[place]["time"] = time
    assert events(records, horizon=horizon) == expected


def test_a_higher_threshold_gives_more_events():
    assert [max(events(sample("news"), threshold=value)) for value in (0, 0.2, 1)] == [1, 7, 24]


@pytest.mark.parametrize("horizon", ["2", "1d"])
def test_retired_events_take_no_stories_and_ids_are_not_reused(horizon):
    records = [{"time": 1.7e9 + 40_000 * at, "tokens": [term]} for at, term in enumerate("abacda")]
    assert events(records) == [1, 2, 1, 3, 4, 1]
    assert events(records, horizon=horizon) == [1, 2, 1, 3, 4, 5]


def test_the_state_stops_growing(monkeypatch):
    monkeypatch.setattr(detector, "PRUNE_EVERY", 100)
    found = events(list(api.weight(stories(3000))), horizon=100, state="state.rtk")
    stage = load_model(Path("state.rtk"), detector.Detector).stage
    assert len(stage.events) < 30 < 200 < max(found) and len(stage.vocabulary) < 600


def test_a_loaded_model_only_assigns():
    records = sample("news")
    learnt = run("rtk detect --save events.rtk", records)
    before = Path("events.rtk").read_bytes()
    output = run("rtk detect --load events.rtk", [records[3], {"text": "量子通信实验"}, records[3]])
    assert column(output, "event") == [learnt[3]["event"], None, learnt[3]["event"]]
    assert output[0] == output[2] and Path("events.rtk").read_bytes() == before
    assert "--horizon conflicts" in failure("rtk detect --load events.rtk --horizon 5", status=2)
