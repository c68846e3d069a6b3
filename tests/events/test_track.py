"""All text here is model-written."""

import random
from itertools import pairwise
from pathlib import Path

import pytest

from rtk import api
from rtk.runtime.detecting import load_scorer
from rtk.runtime.tracking import load_topic_scorer
from tests.events import literal_detector, literal_tracker
from tests.support import column, failure, jsonl, noticed, parsed, run, sample, stories

NEWS = sample("news")
FIRSTS = list({record["label"]: record for record in reversed(NEWS)}.values())
LATER = [record for record in NEWS if record not in FIRSTS]


def tracked(seeds, records, **options):
    Path("seeds").write_bytes(jsonl(seeds))
    return column(api.track(records, seeds="seeds", **options), "topics")


def test_each_topic_is_followed_from_its_first_story():
    assert [list(topics) for topics in tracked(FIRSTS, LATER)] == [[record["label"]] for record in LATER]


def test_keywords_are_a_seed_an_id_names_it_and_matching_leaves_out_the_rest():
    Path("seeds").write_bytes(jsonl([{"id": 7, "text": "禾丰乳业 奶粉"}]))
    output = run("rtk track --seeds seeds --matching", NEWS)
    assert [(record["label"], list(record["topics"])) for record in output] == [("recall", ["7"])] * 3


def test_a_story_with_all_the_keywords_matches_whatever_else_it_says():
    aside = NEWS[1] | {"text": NEWS[1]["text"] * 3 + "发布会因地震推迟了一小时。"}
    assert tracked([{"label": "q", "text": "地震"}], [*NEWS, aside])[-1]["q"] >= 0.75


def test_a_keyword_is_found_inside_a_compound_but_not_inside_a_latin_word():
    seeds = [{"label": word, "text": word} for word in ("霍尔木兹", "ice", "DeepSeek")]
    texts = ["一艘油轮通过霍尔木兹海峡", "The police found nothing", "DeepSeek-V4今日发布", "Ice closed the port"]
    found = tracked(seeds, [{"text": text} for text in texts], threshold=0.75)
    assert list(map(list, found)) == [["霍尔木兹"], [], ["DeepSeek"], ["ice"]]


def test_one_seed_alone_gives_what_it_gives_among_many():
    records = stories(400)
    seeds = records[40:400:30]
    together = tracked(seeds, records, threshold=0)
    name = str(seeds[3]["label"])
    alone = tracked([seed for seed in seeds if str(seed["label"]) == name], records, threshold=0)
    assert [topics.get(name) for topics in together] == [topics.get(name) for topics in alone] and any(alone)


@pytest.mark.parametrize("place", [0, 7, 14])
def test_it_equals_its_literal_definition(place):
    chance = random.Random(place)
    records = [record | {"time": 1.7e9 + 40_000 * record["id"]} for record in api.weight(api.segment(NEWS))]
    for record in records:  # Rounding would decide between equal weights.
        record["weights"] = {term: weight * chance.uniform(0.9, 1) for term, weight in record["weights"].items()}
    first = records.pop(place)
    seed = {name: first[name] for name in ("weights", "time", "label")}
    detector = literal_detector.Detector(load_scorer().joining)
    slow = literal_tracker.Tracker(detector, load_topic_scorer().network, seed["weights"], seed["time"])
    expected = [slow.confidence(record["weights"], record["time"]) for record in records]
    found = [topics.get(seed["label"], 0) for topics in tracked([seed], records, threshold=0)]
    assert found == pytest.approx(expected, abs=0.002) and max(found) > 0.5


def test_a_state_cut_anywhere_gives_the_output_of_one_run_even_when_words_are_forgotten(monkeypatch):
    monkeypatch.setattr("rtk.events.base.MOST_EVENTS", 20)
    records = stories(4300)
    seeds = [records[5], records[2040], records[4200]]
    whole = tracked(seeds, records)
    cuts = [0, 0, 3, 2048, 2500, 4300]
    parts = [tracked(seeds, api.Stream(records[a:b], 300), state="s.rtk") for a, b in pairwise(cuts)]
    assert [topics for part in parts for topics in part] == whole
    late = [record["label"] for record, topics in zip(records[4096:], whole[4096:]) if topics]
    assert late.count(records[4200]["label"]) > len(late) / 2


def test_a_state_keeps_its_topics_until_the_seeds_change():
    tracked(NEWS[:2], NEWS[2:6], state="s.rtk")
    assert list(map(list, column(api.track([NEWS[9]], state="s.rtk"), "topics"))) == [["quake"]]
    Path("seeds").write_bytes(jsonl([NEWS[0], NEWS[7]]))
    output, notices = noticed("rtk track --state s.rtk --seeds seeds", [NEWS[10], NEWS[15]])
    assert [list(record["topics"]) for record in output] == [["typhoon"], []]
    assert notices == ["rtk track: no longer following chip: seeds has no seeds for it"]
    _, quake, typhoon = api.inspect("s.rtk")
    assert (quake["topic"], quake["learnt_from"], typhoon["seeds"]) == ("quake", 3, 1) and "地震" in quake["terms"]


def test_new_seeds_are_kept_even_if_no_record_is_new():
    for seed in NEWS[:2]:
        list(api.track(NEWS[:4], seeds=[seed], state="s.rtk", resume=True, output="log"))
    assert column(list(api.inspect("s.rtk"))[1:], "topic") == ["chip"]
    list(api.track(NEWS[:6], state="s.rtk", resume=True, output="log"))
    assert [list(record["topics"]) for record in parsed(Path("log").read_bytes())[4:]] == [[], ["chip"]]


@pytest.mark.parametrize(
    ("seeds", "cause"),
    [
        ([], "seeds: no seeds"),
        ([NEWS[0], {"text": "地震"}], "seeds: line 2: a seed needs a `label` or an `id`"),
        ([NEWS[0], {"label": "x", "text": "的，了"}], "a seed of the topic 'x' has no words"),
        ([{"id": number, "tokens": ["a"]} for number in range(5001)], "5001 topics, and the limit is 5000"),
    ],
)
def test_bad_seeds_are_refused(seeds, cause):
    with pytest.raises(api.DataError, match=cause):
        tracked(seeds, NEWS)


def test_seeds_are_required_and_must_be_cut_as_the_feed_is():
    assert "give --seeds" in failure("rtk track", NEWS, status=2)
    assert "both be standard input" in failure("rtk track --seeds -", NEWS, status=2)
    nouns = list(api.segment(NEWS, pos=["n"]))
    with pytest.raises(api.DataError, match="the same `rtk segment`"):
        tracked(FIRSTS, nouns)
    assert "quake" in tracked(nouns[:1], nouns)[2]


def test_a_model_of_one_story_does_not_match_by_a_dateline():
    wire = [{"text": f"晨光社4月2日电，{text}"} for text in column(NEWS, "title")]
    list(api.detect(wire[:1], save="one.rtk"))
    matched = [record["label"] for record, out in zip(NEWS, api.detect(wire, load="one.rtk")) if out["event"]]
    assert set(matched) == {"quake"} and len(matched) > 1
