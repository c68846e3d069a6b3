import random

import numpy as np
import pytest

from rtk import api
from rtk.runtime.registry import CLASSIFIERS
from tests.support import column, run, sample


def tagged(count, seed=0):
    """Each of four labels has its own terms, which are sometimes missing and sometimes stray."""
    chance = random.Random(seed)
    records = []
    for number in range(count):
        labels = [name for name in "abcd" if chance.random() < 0.3]
        shown = [name for name in "abcd" for _ in range(2) if chance.random() < (0.8 if name in labels else 0.05)]
        tokens = [f"{name}{chance.randrange(5)}" for name in shown] + [f"w{chance.randrange(30)}" for _ in range(3)]
        records.append({"id": number, "label": labels, "tokens": tokens})
    return records


TRAIN, ASKED = tagged(300), tagged(300, seed=1)


def answers(records, asked=ASKED, **options):
    list(api.classify(records, save="m.rtk"))
    return list(api.classify(asked, load="m.rtk", **options))


def exact(output):
    return np.mean([set(record["predicted"]) == set(record["label"]) for record in output])


def test_each_label_has_a_calibrated_confidence():
    output = answers(TRAIN, runners_up=4)
    assert exact(output) > 0.55 and {0, 1, 2} <= set(map(len, column(output, "predicted")))
    pairs = np.array([(share, name in r["label"]) for r in output for name, share in r["confidence"].items()])
    for low, high in ((0, 0.1), (0.1, 0.9), (0.9, 1)):
        said, right = pairs[(low <= pairs[:, 0]) & (pairs[:, 0] <= high)].mean(0)
        assert said == pytest.approx(right, abs=0.15 if low == 0.1 else 0.07)


def test_regions_and_explanations_are_by_label():
    everything = column(answers(TRAIN, runners_up=4), "confidence")
    for record, shares in zip(answers(TRAIN, alpha=0.9, beta=0.2, explain=True), everything):
        regions = {name: "positive" if share > 0.9 else "boundary" for name, share in shares.items() if share >= 0.2}
        assert record["region"] == regions
        assert record["confidence"] == {name: shares[name] for name in [*regions, *record["predicted"]]}
        assert record["explanation"].keys() == set(record["predicted"])
        assert all(terms.keys() <= set(record["tokens"]) for terms in record["explanation"].values())
    for record in answers(TRAIN, runners_up=1):
        assert len(record["confidence"]) == min(len(record["predicted"]) + 1, 4)


def test_a_lone_string_is_a_list_of_one_and_order_and_repeats_do_not_matter():
    respelt = [r | {"label": r["label"][0] if len(r["label"]) == 1 else r["label"][::-1] * 2} for r in TRAIN]
    assert answers(respelt) == answers(TRAIN)


def test_a_record_gets_a_label_if_all_did_and_anything_is_known_of_it():
    output = answers([record for record in TRAIN if record["label"]], [{"tokens": ["w1"]}, {"tokens": []}], alpha=0.9)
    assert len(output[0]["predicted"]) == 1
    assert [output[1][name] for name in ("predicted", "confidence", "region")] == [[], {}, {}]


def test_one_label_is_enough_and_keeps_its_type():
    records = [record | {"label": [7] if "a" in record["label"] else []} for record in TRAIN]
    (record,) = answers(records, [{"tokens": ["a1", "a2"]}])
    assert (record["predicted"], list(record["confidence"])) == ([7], ["7"])


def test_a_state_turns_to_lists_when_it_meets_one():
    records = [*sample("train"), {"label": ["体育", "健康"], "text": "球员受伤后就医"}]
    run("rtk classify --state s.rtk", records[:-1])
    list(api.classify(records[-1:], state="s.rtk"))
    output = list(api.classify(sample("test"), load="s.rtk"))
    assert output == answers(records, sample("test"))
    assert np.mean([record["predicted"] == [record["label"]] for record in output]) > 0.8
    assert all(isinstance(labels, list) for labels in column(api.classify(records, folds=2), "predicted"))


@pytest.mark.parametrize("options", [{}, {"features": 20}])
def test_folds(options):
    assert exact(api.classify(TRAIN, folds=3, **options)) > 0.55


def test_values_and_embeddings_can_have_lists():
    def numbers(record):
        return [float(name in record["label"]) for name in "abcd"]

    assert exact(api.classify([{"label": r["label"], "values": [*numbers(r), r["id"]]} for r in TRAIN], folds=2)) > 0.95
    assert exact(api.classify([record | {"embedding": numbers(record)} for record in TRAIN], folds=2)) > 0.95


@pytest.mark.parametrize(
    ("labels", "options", "cause"),
    [
        ([["a"], ["b", None]], {}, "line 2: each label in the list"),
        ([["a"], [["b"]]], {}, "line 2: each label in the list"),
        ([[], []], {}, r"every record has the label \[\]"),
        (["a", ["b"]], {"method": "knn"}, "line 2: `label` is a list, but --method knn has the classes compete"),
        ([["a"], ["b"]], {"unlabelled": "archive"}, "line 1: `label` is a list, but --unlabelled"),
    ],
)
def test_what_cannot_be_learnt_says_why(labels, options, cause):
    with pytest.raises(api.DataError, match=cause):
        list(api.classify([{"label": label, "tokens": ["w"]} for label in labels], save="m.rtk", **options))


@pytest.mark.parametrize("method", [name for name in CLASSIFIERS if name != "rules"])
def test_a_model_lists_its_classes(method):
    list(api.classify(sample("train"), method=method, save="m.rtk"))
    _, *lines = api.inspect("m.rtk")
    assert [(line["label"], line["records"]) for line in lines] == [
        (name, 12) for name in ("体育", "健康", "科技", "财经")
    ]
    assert method in ("knn", "neighborhood") or "医生" in lines[1]["terms"][:5]
