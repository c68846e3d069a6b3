import random
from pathlib import Path
from statistics import mean

import pytest

from rtk import api
from rtk.events import base, detector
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
    assert second["similarity"] > 0.8


@pytest.mark.parametrize("horizon", [None, "30d"])
@pytest.mark.parametrize("time", ["1970-01-01", "3732-01-01", None, "2024-02-20"])
@pytest.mark.parametrize("place", [0, 4])
def test_one_odd_time_leaves_the_events_alone(horizon, time, place):
    records = sample("news")
    expected = events(records)
    records[place]["time"] = time
    assert events(records, horizon=horizon) == expected


def test_the_longer_the_gap_the_less_similar():
    def similarity(days):
        records = [{"time": 1.7e9, "text": text} for text in [*column(sample("train"), "text"), "临川发布暴雨红色预警"]]
        records.append({"time": 1.7e9 + days * 86_400, "text": "临川暴雨致多条道路积水"})
        return list(api.detect(records))[-1]["similarity"]

    assert similarity(0) > similarity(30) + 0.1 > similarity(400) + 0.1


QUAKE = "中国地震台网正式测定：{}在{}发生{}级地震，震源深度10千米。"


@pytest.mark.parametrize("before", [0, 24])
@pytest.mark.parametrize(
    "texts",
    [
        (QUAKE.format("6月1日17时", "四川雅安市芦山县", 6.1), QUAKE.format("6月2日2时", "新疆阿克苏地区乌什县", 7.1)),
        ("华星科技：一季度净利润3.2亿元 同比增长25%", "东方电子：一季度净利润1.1亿元 同比增长12%"),
    ],
)
def test_two_happenings_of_one_kind_are_two_events(texts, before):
    *_, first, second = events(sample("news")[:before] + [{"text": text} for text in texts])
    assert first != second


@pytest.mark.parametrize("retrospective", [False, True])
def test_no_times_are_as_one_constant_time(retrospective):
    untimed, constant = ([record | {"time": time} for record in stories(400)] for time in (None, "2024-05-01"))
    options = {"retrospective": retrospective, "fields": ["event", "similarity", "confidence"]}
    assert list(api.detect(untimed, **options)) == list(api.detect(constant, **options))


def test_a_repost_days_later_joins_its_original():
    records = [record | {"time": 1.7e9 + 3600 * at} for at, record in enumerate(sample("news") + sample("train"))]
    found = events(records + [record | {"time": 1.7e9 + 9 * 86_400} for record in records[:24:4]])
    assert found[len(records) :] == found[:24:4]


def test_a_copy_joins_its_original_however_little_that_counts_in_its_event():
    chance = random.Random(0)
    records = [record | {"tokens": chance.sample(record["tokens"], 4)} for record in stories(600)]
    output = list(api.detect([record for record in records for _ in range(2)], threshold=0.05))
    assert not any(column(output[1::2], "new")) and min(column(output[1::2], "similarity")) > 0.9


def test_copies_leave_the_events_as_they_were():
    records = list(api.weight(api.segment(sample("news"))))
    output = list(api.detect([record for record in records for _ in range(5)]))
    assert column(output[::5], "event") == events(records)


def test_tiny_weights_leave_a_state_usable():
    assert [events([{"weights": {"a": 1e-200}}], state="s.rtk") for _ in range(2)] == [[1], [1]]


def test_what_went_with_an_earlier_answer_is_dropped():
    (paper,) = api.detect(api.detect(sample("news")[:1], alpha=0.9), paper=True)
    (after_classify,) = api.detect([{"text": "地震", "predicted": "a", "confidence": 0.1, "region": "negative"}])
    assert not paper.keys() & {"confidence", "region"} and "region" not in after_classify
    assert next(api.detect([{"text": "地震", "region": "四川"}]))["region"] == "四川"


NOTICE = (
    "版权声明：本网站所刊载的文字、图片和视频均受著作权法保护，未经书面许可，任何单位和个人不得转载、摘编或建立镜像。"
)


def test_a_repeated_sign_off_ties_no_stories_together():
    records = sample("news")
    assert events([record | {"text": record["text"] + NOTICE} for record in records]) == events(records)


def test_stories_whose_body_is_one_notice_go_by_their_titles():
    records = [{"title": record["title"], "text": NOTICE, "label": record["label"]} for record in sample("news")]
    scores = next(api.evaluate(api.detect(records)))
    assert scores["bcubed_precision"] > 0.9 and scores["bcubed_f1"] > scores["bcubed_f1_alone"] + 0.2


def test_confidence_tells_right_answers_from_wrong_ones():
    chance = random.Random(0)
    records = [record | {"tokens": chance.sample(record["tokens"], 4)} for record in stories(1500)]
    openers, right = {}, {True: [], False: []}
    for record in api.detect(records):
        if openers.setdefault(record["event"], record) is not record:
            right[record["confidence"] >= 0.9].append(openers[record["event"]]["label"] == record["label"])
    assert mean(right[True]) > max(mean(right[False]), 0.9)


def test_regions_follow_from_the_confidence():
    output = run("rtk detect --alpha 0.9 --beta 0.3", [*sample("news"), {"text": ""}])
    expected = ["positive" if r["confidence"] >= 0.9 else "boundary" for r in output[:-1]] + ["negative"]
    assert column(output, "region") == expected and len(set(expected)) == 3
    assert not any("region" in record for record in run("rtk detect", output))
    assert "do not go with --paper" in failure("rtk detect --paper --alpha 0.9", status=2)


def test_a_higher_threshold_gives_more_events():
    assert [max(events(sample("news"), threshold=value)) for value in (0, 0.2, 1)] == [1, 7, 24]


@pytest.mark.parametrize("horizon", ["2", "1d"])
def test_retired_events_take_no_stories_and_ids_are_not_reused(horizon):
    records = [
        {"time": 1.7e9 + 40_000 * at, "tokens": [f"{term}{k}" for k in range(9)]} for at, term in enumerate("abacda")
    ]
    assert events(records) == [1, 2, 1, 3, 4, 1]
    assert events(records, horizon=horizon) == [1, 2, 1, 3, 4, 5]


def test_the_state_stops_growing(monkeypatch):
    monkeypatch.setattr(base, "PRUNE_EVERY", 100)
    found = events(list(api.weight(stories(3000))), horizon=100, state="state.rtk")
    stage = load_model(Path("state.rtk"), detector.Detector).stage
    assert len(stage.memory.events) < 30 < 200 < max(found) and len(stage.vocabulary) < 600


def test_a_loaded_model_only_assigns():
    records = sample("news")
    learnt = run("rtk detect --save events.rtk", records)
    before = Path("events.rtk").read_bytes()
    output = run("rtk detect --load events.rtk", [records[3], {"text": "量子通信实验"}, records[3]])
    assert column(output, "event") == [learnt[3]["event"], None, learnt[3]["event"]]
    assert output[0] == output[2] and Path("events.rtk").read_bytes() == before
    assert "--horizon conflicts" in failure("rtk detect --load events.rtk --horizon 5", status=2)
