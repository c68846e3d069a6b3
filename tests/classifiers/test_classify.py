import random

import numpy as np
import pytest

from rtk import api
from rtk.runtime.registry import CLASSIFIERS
from tests.support import column, failure, labelled, run, sample, shell

METHODS = list(CLASSIFIERS)


def learn(records, **options):
    return list(api.classify(records, **({"save": "m.rtk"} if "state" not in options else {}) | options))


def predict(records, model="m.rtk", **options):
    return list(api.classify(records, load=model, **options))


@pytest.mark.parametrize("method", METHODS)
def test_raw_text_with_explanations(method):
    assert learn(sample("train"), method=method) == sample("train")
    output = predict([*sample("test"), {"text": "qqzv！"}], explain=True, runners_up=5)
    assert output.pop() == {
        "text": "qqzv！",
        "predicted": None,
        "confidence": 0,
        "runners_up": [],
        "explanation": {},
    } | ({"neighbours": 0} if method == "neighborhood" else {})
    assert next(api.evaluate(output))["accuracy"] > 0.85
    for record in output:
        assert record["confidence"] + sum(column(record["runners_up"], "confidence")) == pytest.approx(1, abs=1e-5)
        if method != "rules":  # Its explanation is a rule.
            assert record["explanation"] and all(term in record["text"] for term in record["explanation"])


@pytest.mark.parametrize("method", METHODS)
def test_values(method):
    output = list(api.classify(sample("fruit"), method=method, folds=4, explain=True))
    assert column(output, "id") == column(sample("fruit"), "id")
    assert next(api.evaluate(output))["accuracy"] > {"linear": 0.6, "rules": 0.85}.get(method, 0.9)


@pytest.mark.parametrize("method", METHODS)
def test_confidence_is_calibrated(method):
    learn(labelled(1500), method=method)
    output = predict(labelled(3000, seed=1))
    confidence = np.array(column(output, "confidence"))
    right = np.array([record["predicted"] == record["label"] for record in output])
    for third in np.array_split(np.argsort(confidence), 3):
        assert confidence[third].mean() == pytest.approx(right[third].mean(), abs=0.08)


@pytest.mark.parametrize("method", METHODS)
def test_a_prediction_depends_on_neither_label_nor_company(method):
    learn(labelled(80), method=method)
    asked = labelled(30, seed=1)
    alone = predict(api.Stream([record | {"label": {}} for record in reversed(asked)], batch=1))[::-1]
    assert [record | {"label": {}} for record in predict(asked)] == alone


@pytest.mark.parametrize("method", METHODS)
def test_a_state_takes_new_records_and_classes(method):
    records = sorted(sample("train"), key=lambda record: record["label"])
    options = {"method": method} | ({"features": 60} if method == "soft-set" else {})
    learn(records[:20], state="s.rtk", **options)
    learn(records[20:], state="s.rtk")
    learn(records, **options)
    assert predict(sample("test"), "s.rtk") == predict(sample("test"))
    with pytest.raises(api.DataError, match="start a new model with --state"):
        learn(records, state="m.rtk")


def test_stage_by_stage_equals_one_step():
    stages = "rtk segment | rtk select-features {} features.rtk | rtk weight {} idf.rtk | rtk classify {} model.rtk"
    run(stages.format("--top 50 --save", "--save", "--method soft-set --save"), sample("train"))
    run("rtk classify --method soft-set --features 50 --save one.rtk", sample("train"))
    fields = " --fields predicted"
    piped = run(stages.format(*["--load"] * 3) + fields, sample("test"))
    assert run("rtk classify --load one.rtk" + fields, sample("test")) == piped
    skewed = "rtk segment | rtk select-features --load features.rtk | rtk weight | rtk classify --load model.rtk"
    assert "`rtk weight` ran with other options" in failure(skewed, sample("test"))
    assert "`rtk select-features` did not run" in failure("rtk segment | rtk weight --load idf.rtk", sample("test"))
    assert "prepare this input in the same way" in failure("rtk classify --load model.rtk", sample("test"))


def test_text_and_its_default_tokens_are_interchangeable():
    learn(sample("train"))
    learn(api.segment(sample("train")), save="tokens.rtk")
    answers = [
        column(predict(records, model), "confidence")
        for model in ("m.rtk", "tokens.rtk")
        for records in (sample("test"), list(api.segment(sample("test"))))
    ]
    assert answers == answers[:1] * 4
    with pytest.raises(api.DataError, match="`rtk segment` ran with other options"):
        predict(api.segment(sample("test"), pos=["n"]))
    assert column(predict([{"tokens": ["银行", "利率"]}]), "predicted") == ["财经"]


def test_folds_do_not_leak():
    chance = random.Random(0)
    noise = [{"id": n, "label": n % 2, "tokens": [f"w{chance.randrange(900)}" for _ in range(30)]} for n in range(200)]
    output = list(api.classify(noise, folds=5, features=100))
    assert next(api.evaluate(output))["accuracy"] < 0.62
    assert all(column(output, "fold")[label::2].count(fold) == 20 for label in (0, 1) for fold in range(1, 6))
    for options in ({"save": "features.rtk"}, {"load": "features.rtk"}):
        selected = list(api.weight(api.select_features(noise, **options)))
        with pytest.raises(api.DataError, match="its own label"):
            list(api.classify(selected, folds=5))
    others = [record | {"id": -1 - record["id"], "tokens": record["tokens"][1:]} for record in noise]
    assert len(list(api.classify(api.select_features(others, load="features.rtk"), folds=2))) == 200


def test_labels_keep_their_type_and_one_rule_joins_them():
    lines = [
        '{"label":98765432109876543210,"tokens":["a"]}',
        '{"label":1,"tokens":["b"]}',
        '{"label":"1","tokens":["c"]}',
    ]
    data = "\n".join(lines).encode()
    run("rtk classify --save m.rtk", data)
    assert column(run("rtk classify --load m.rtk", data), "predicted") == [98765432109876543210, 1, 1]


def test_nothing_to_learn_from():
    assert "nothing to learn" in failure("rtk classify --save m.rtk")
    assert "needs two classes" in failure("rtk classify --save m.rtk", sample("train")[::4])
    assert "line 1: no `label` field" in failure("rtk classify --save m.rtk", [{"text": "地震"}])
    assert shell("test ! -e m.rtk").returncode == 0


def test_regions_follow_confidence():
    learn(labelled(300))
    output = predict([*labelled(300, seed=1), {"tokens": []}], alpha=0.8, beta=0.5)
    shares = column(output, "confidence")
    assert column(output, "region") == [
        "positive" if p > 0.8 else "negative" if p < 0.5 else "boundary" for p in shares
    ]
    assert len(set(column(output, "region"))) == 3
    assert "region" not in predict(output[:1])[0]


@pytest.mark.parametrize("options", [{"features": 50}, {"method": "knn"}])
def test_neither_selection_nor_repeats_make_noise_look_certain(options):
    chance = random.Random(0)
    noise = [{"label": n % 2, "tokens": [f"w{chance.randrange(900)}" for _ in range(30)]} for n in range(500)]
    learn(noise[:300] * 2, **options)
    assert np.mean(column(predict(noise[300:]), "confidence")) < 0.6


def test_a_users_own_fields_survive():
    learn(labelled(30))
    own = {"tokens": ["t0x0"], "region": "华东", "costs": 12, "explanation": "备注"}
    assert own.items() <= predict([own])[0].items()


def test_weights_learnt_on_the_fly_cause_no_skew():
    learn(api.weight(api.segment(sample("train"))))
    streamed = predict(api.weight(api.segment(sample("test"))))
    assert column(streamed, "confidence") == column(predict(sample("test")), "confidence")


def test_input_of_mixed_forms_is_refused():
    learn(sample("train"))
    with pytest.raises(api.DataError, match="line 2: it has its own `tokens`"):
        predict([{"text": "银行"}, {"text": "今天", "tokens": ["银行"]}])
