import json
from pathlib import Path
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from rtk import api
from tests.support import failure, jsonl, shell

pairs = st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from(["a", "b", "d", None])), min_size=1, max_size=25)


def scores(records, **options):
    return next(api.evaluate(records, **options))


def predictions(labels, predicted):
    return [{"id": n, "label": a, "predicted": b} for n, (a, b) in enumerate(zip(labels, predicted))]


@given(pairs)
def test_event_scores_equal_their_definitions(pairs):
    def cost(topic, event):
        own, others = ([e for t, e in pairs if (t == topic) is side] for side in (True, False))
        return 1 - own.count(event) / len(own) + 4.9 * others.count(event) / max(len(others), 1)

    topics, events = zip(*pairs)
    costs = [min((cost(topic, e) for t, e in pairs if t == topic and e), default=1) for topic in set(topics)]
    precision = mean([pairs.count(pair) / events.count(pair[1]) for pair in pairs if pair[1]] or [0])
    recall = mean(pairs.count(pair) / topics.count(pair[0]) if pair[1] else 0 for pair in pairs)
    found = scores([{"label": topic, "event": event} for topic, event in pairs] + [{"event": "a"}])
    assert [found["cost"], found["bcubed_precision"], found["bcubed_recall"]] == pytest.approx(
        [mean(costs), precision, recall]
    )
    assert found["unlabelled"] == 1 and "first_story_cost" not in found


@given(pairs)
def test_clustering_scores_equal_scikit_learn(pairs):
    topics = [topic for topic, _ in pairs]
    events = [event or f"alone {place}" for place, (_, event) in enumerate(pairs)]
    (_, strays), (missed, found_pairs) = metrics.pair_confusion_matrix(topics, events)
    found = scores([{"label": topic, "event": event} for topic, event in pairs] + [{"event": "a"}])
    alone = scores([{"label": topic, "event": place} for place, topic in enumerate(topics)])
    assert found["nmi"] == pytest.approx(metrics.normalized_mutual_info_score(topics, events), abs=1e-6)
    assert found["bcubed_f1_alone"] == pytest.approx(alone["bcubed_f1"])
    if found_pairs:
        assert found["pairwise_f1"] == pytest.approx(2 * found_pairs / (2 * found_pairs + strays + missed))


def test_first_stories():
    rows = zip("aabba", [True, False, False, True, False], [0, 0.9, 0.3, 0.1, 0.8])
    records = [{"label": label, "event": [1], "new": new, "similarity": value} for label, new, value in rows]
    found = scores(records, per_topic=True)
    assert [found[f"first_story_{name}"] for name in ("miss", "false_alarm", "min_cost")] == pytest.approx(
        [0.5, 1 / 3, 0.5]
    )
    assert scores(records, cost_false_alarm=1, p_target=0.5)["first_story_min_cost"] == pytest.approx(1 / 3)
    assert found["per_topic"][0] == {"label": "a", "stories": 3, "event": [1], "miss": 0, "false_alarm": 1, "cost": 4.9}


@given(pairs)
def test_class_scores_equal_scikit_learn(pairs):
    labels, predicted = zip(*pairs)
    found = scores(predictions(labels, predicted), bootstrap=0, confusion=True, per_class=True)
    names, predicted = sorted({*labels, *predicted} - {None}), [name or "-" for name in predicted]
    for average in ("macro", "micro"):
        expected = metrics.precision_recall_fscore_support(
            labels, predicted, labels=names, average=average, zero_division=0
        )
        assert [found[f"{average}_{name}"] for name in ("precision", "recall", "f1")] == pytest.approx(expected[:3])
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(labels, predicted))
    assert (
        found["confusion"]["counts"]
        == metrics.confusion_matrix(labels, predicted, labels=[*names, "-"])[:-1, :-1].tolist()
    )


def test_intervals_are_seeded_and_comparisons_paired():
    labels = "ab" * 200
    ours, theirs = predictions(labels, "ba" * 40 + labels[80:]), predictions(labels, "ba" * 50 + labels[100:])
    Path("theirs").write_bytes(jsonl(reversed(theirs)))
    found = scores(ours, against="theirs")
    assert found == scores(ours, against="theirs") != scores(ours, against="theirs", seed=1)
    assert found["accuracy_interval"] == pytest.approx([0.76, 0.84], abs=0.01)
    assert found["accuracy_difference_interval"] == pytest.approx([0.03, 0.07], abs=0.006)
    assert found["accuracy_p_value"] < 0.01
    with pytest.raises(api.DataError, match="the same records"):
        scores(ours[1:], against="theirs")


def test_decisions():
    regions = ["positive", "positive", "boundary", "negative"]
    records = [r | {"region": region} for r, region in zip(predictions("aaaa", "abab"), regions)]
    found = scores(records, costs="0,2,6,8,1,0")
    assert [found[name] for name in ("coverage", "accepted_accuracy", "decision_cost")] == [0.5, 0.5, 2.5]
    assert scores([record | {"costs": [0, 2, 6, 8, 1, 0]} for record in records]) == found
    assert "coverage" not in scores([record | {"region": "华东"} for record in records])


def test_require_fails_the_step_after_printing():
    done = shell("rtk evaluate --require 'accuracy>=0.9' --require 'macro_f1>0'", predictions("ab", "aa"))
    assert (done.returncode, json.loads(done.stdout)["accuracy"]) == (1, 0.5)
    assert done.stderr == b"rtk evaluate: accuracy is 0.5, not >= 0.9\n"
    assert "no score cost" in failure("rtk evaluate --require 'cost<1'", predictions("ab", "aa"), 2)
    assert "nothing to evaluate" in failure("rtk evaluate")


def test_an_interval_holds_its_estimate_despite_rare_classes():
    found = scores(predictions(["a"] * 200 + list("bcdefghijk"), ["a"] * 210))
    assert found["macro_f1_interval"][0] <= found["macro_f1"] <= found["macro_f1_interval"][1]
