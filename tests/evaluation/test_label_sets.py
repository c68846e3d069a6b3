"""Lists of labels, tracked topics, merged events, and the accuracy at each coverage."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from rtk import api
from tests.runtime.faults import forked
from tests.support import column, jsonl, labelled

label_lists = st.lists(st.sampled_from("abc"), max_size=3)
regions = st.dictionaries(st.sampled_from("abc"), st.sampled_from(["positive", "boundary"]))


def scores(records, **options):
    return next(api.evaluate(records, **{"bootstrap": 0} | options))


def picked(found, names):
    return [found[name] for name in names.split()]


@given(st.lists(st.tuples(label_lists, label_lists), max_size=12))
def test_lists_equal_scikit_learn(pairs):
    pairs = [(["a"], ["d"]), *pairs]
    records = [{"label": gold[0] if len(gold) == 1 else gold, "predicted": called} for gold, called in pairs]
    found = scores([*records, {"predicted": ["a"]}], per_class=True)
    names = sorted({name for pair in pairs for side in pair for name in side})
    gold, called = (np.array([[name in labels for name in names] for labels in side]) for side in zip(*pairs))
    *by_label, support = metrics.precision_recall_fscore_support(gold, called, zero_division=0)
    for name, expected in zip(("precision", "recall", "f1"), by_label):
        assert column(found["per_class"], name) == pytest.approx(expected)
        assert found[f"macro_{name}"] == pytest.approx(expected.mean())
    micro = metrics.precision_recall_fscore_support(gold.ravel(), called.ravel(), average="binary")
    assert picked(found, "micro_precision micro_recall micro_f1") == pytest.approx(micro[:3])
    assert found["exact_match"] == pytest.approx((gold == called).all(1).mean())
    assert column(found["per_class"], "support") == support.tolist() and found["unlabelled"] == 1


@given(st.lists(st.tuples(label_lists, regions), max_size=12))
def test_regions_by_label_equal_their_definition(rows):
    rows = [(["a", "b", "c"], {}), *rows]
    losses = {"positive": (8, 0), "boundary": (1, 2), "negative": (0.5, 6)}
    records = [{"label": gold, "predicted": [], "region": region} for gold, region in rows]
    found = scores(records, per_class=True, costs="0,2,6,8,1,0.5")
    for row in found["per_class"]:
        cells = [(region.get(row["label"], "negative"), row["label"] in gold) for gold, region in rows]
        assert [row[name] for name in losses] == [column(cells, 0).count(name) for name in losses]
        assert row["wrongly_rejected"] == cells.count(("negative", True))
        assert row["decision_cost"] == pytest.approx(np.mean([losses[region][member] for region, member in cells]))
    covered = [set(gold) == set(region) for gold, region in rows if "boundary" not in region.values()]
    assert picked(found, "coverage accepted_accuracy decision_cost") == pytest.approx(
        [len(covered) / len(rows), np.mean(covered), sum(column(found["per_class"], "decision_cost"))]
    )


def test_lists_are_compared_in_pairs_and_no_answer_is_no_match():
    def run(wrong):
        return [{"id": n, "label": [1, 2], "predicted": ["1"] if n < wrong else [2.0, 1]} for n in range(200)]

    found = scores(run(40), against=run(60)[::-1], bootstrap=200)
    assert found["exact_match_interval"] == pytest.approx([0.745, 0.855], abs=0.015)
    assert found["exact_match_difference_interval"] == pytest.approx([0.06, 0.14], abs=0.015)
    assert found["micro_f1_p_value"] < 0.02
    assert picked(scores([*run(0)[:1], {"label": [], "predicted": None}]), "exact_match unanswered") == [0.5, 1]


@pytest.mark.parametrize(
    ("record", "options", "cause"),
    [
        ({"label": ["a"], "predicted": "a"}, {"confusion": True}, "no confusion matrix"),
        ({"label": [["a"]], "predicted": "a"}, {}, "line 1: `label` must be"),
        ({"label": ["a"], "event": 1}, {}, "line 1: .* a story is in one event"),
        ({"label": [], "predicted": []}, {}, "every list of labels is empty"),
        ({"label": "a", "predicted": "a", "confidence": "high"}, {"per_coverage": True}, "line 1: `confidence` must"),
        ({"label": "a", "predicted": "a"}, {"per_coverage": True}, "needs answers with a"),
        ({"label": "a", "topics": {"a": 2}}, {}, "line 1: `topics` must be"),
        ({"label": "a", "topics": ["a"]}, {}, "nothing to evaluate"),
        ({"label": "a", "topics": {"a": 1}}, {"seeds": [{"id": "b"}]}, "no seed names the topic 'a'"),
        ({"label": "a", "topics": {}}, {"per_class": True}, "--per-class is not for topics"),
    ],
)
def test_refusals(record, options, cause):
    with pytest.raises(api.RtkError, match=cause):
        scores([record], **options)


TRACKED = [
    {"id": 1, "label": "quake", "text": "地震", "topics": {"quake": 1}},
    {"id": 2, "label": ["quake", "sport"], "text": "余震", "topics": {"quake": 0.9}},
    {"id": 3, "text": "震撼", "topics": {"quake": 0.5}},
    {"id": 4, "label": "flood", "text": "洪水", "topics": {}},
    {"id": 5, "label": "sport", "text": "比赛", "topics": {}},
]


def test_a_topic_that_never_matched_counts_and_a_seed_does_not():
    seeds = [TRACKED[0], {"id": 4, "label": "flood", "text": "暴雨"}, {"id": "drought", "text": "干旱"}]
    found = scores(TRACKED, seeds=seeds, per_topic=True, per_coverage=True)
    assert picked(found, "records unlabelled seeds topics topics_absent") == [4, 1, 1, 2, 1]
    assert [picked(row, "label precision recall") for row in found["per_topic"]] == [["flood", 0, 0], ["quake", 0.5, 1]]
    assert found["macro_f1"] == pytest.approx(1 / 3)
    assert [picked(row, "alpha precision recall") for row in found["per_coverage"]] == [
        [0.8999, 1, 0.5],
        [0.4999, 0.5, 0.5],
    ]


def test_without_seeds_every_label_is_a_topic(caplog):
    assert picked(scores(TRACKED), "topics macro_f1") == pytest.approx([3, 0.8 / 3])
    assert "2 labels that nothing matched" in caplog.text and "--matching" not in caplog.text
    scores(TRACKED[:3])
    assert "--matching" in caplog.text


def test_merged_events_are_one():
    stories = [{"label": "a", "event": event} for event in (3, 7, 9)] + [{"label": "b", "event": 4}]
    merges = [{"op": "merge", "events": events, "event": min(events)} for events in ([9, 7], [3, 7])]
    found = scores([*stories[:2], merges[0], *stories[2:], merges[1]])
    assert picked(found, "records unlabelled events bcubed_f1") == [4, 0, 2, 1]


def test_each_alpha_accepts_what_its_row_says():
    api.classify(labelled(90), save="m.rtk")
    held_out = [*labelled(150, seed=1), {"label": "c0", "tokens": ["q"]}]
    rows = scores(api.classify(held_out, load="m.rtk"), per_coverage=True)["per_coverage"]
    assert len(rows) == 20
    for row in rows[::6]:
        found = scores(api.classify(held_out, load="m.rtk", alpha=row["alpha"], beta=0))
        assert picked(found, "coverage accepted_accuracy") == picked(row, "coverage accuracy")


def test_ties_enter_together_in_the_table_and_the_plot():
    answers = [("a", 0.9), ("a", 0.6), ("b", 0.6), ("b", 0.6), (None, 1)]
    records = [{"label": "a", "predicted": answer, "confidence": confidence} for answer, confidence in answers]
    assert forked("evaluate --per-coverage --table --bootstrap 0", jsonl(records)).output.decode().splitlines()[
        -3:
    ] == [
        "alpha   accepted  coverage  accuracy",
        "0.8999  1         0.2000    1.0000",
        "0.5999  4         0.8000    0.5000",
    ]
    scores(records, per_coverage=True, plot="p.svg")
    assert "0.5999" in Path("p.svg").read_text()


def test_coverage_of_events_and_of_lists():
    rows = [("a", 1, True, 0.9), ("a", 1, False, 0.8), ("b", 1, False, 0.7), ("b", 2, True, 0.6)]
    stories = [dict(zip(("label", "event", "new", "confidence"), row)) for row in rows]
    assert column(scores(stories, per_coverage=True)["per_coverage"], "accuracy") == pytest.approx([1, 1, 2 / 3, 0.5])
    record = {"label": ["a", "c"], "predicted": ["a", "b"], "confidence": {"a": 0.9, "b": 0.6, "c": 0.1}}
    assert column(scores([record], per_coverage=True)["per_coverage"], "precision") == [1, 0.5]
