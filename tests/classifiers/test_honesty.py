"""No score or confidence is better than the evidence behind it."""

import random
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from rtk import api
from rtk.classifiers import selected
from rtk.core.sparse import Sparse
from rtk.runtime.registry import CLASSIFIERS
from tests.support import column, failure, jsonl, run, sample


def learn(records, **options):
    list(api.classify(records, save="m.rtk", **options))


def predict(records, **options):
    return list(api.classify(records, load="m.rtk", **options))


def noise(count):
    """Texts, tokens and values that say nothing of the label."""
    chance = random.Random(0)
    words = [chr(0x4E00 + 7 * number) + chr(0x7000 + number) for number in range(900)]
    rows = [chance.choices(words, k=30) for _ in range(count)]
    return [
        {"id": n, "label": n % 2, "text": "".join(row), "tokens": row, "values": [chance.random() for _ in range(4)]}
        for n, row in enumerate(rows)
    ]


def only(records, *names):
    return [{name: record[name] for name in ("id", "label", *names)} for record in records]


@pytest.mark.parametrize("field", ["text", "tokens", "values"])
def test_folds_give_the_score_without_the_repeats(field):
    records = only(noise(100), field)
    edit = {"text": "快讯：{}（来源：晨光网）".format, "tokens": lambda row: ["转载", *row[:-2]], "values": list}[field]
    copies = [record | {"id": -1 - record["id"], field: edit(record[field])} for record in records[:60]]
    plain, repeated = (run("rtk classify --folds 4", data) for data in (records, records + copies))
    assert repeated[:100] == [record | {"is_copy": False} for record in plain]
    assert column(repeated[100:], "fold") == column(plain[:60], "fold")
    Path("other.jsonl").write_bytes(jsonl(repeated))
    (scores,) = api.evaluate(repeated, against="other.jsonl")
    assert (scores["records"], scores["copies"]) == (100, 60)
    assert scores["macro_f1"] == scores["macro_f1_against"] == next(api.evaluate(plain))["macro_f1"]


def test_a_copy_with_another_label_shares_the_fold_and_is_scored():
    records = only(noise(20), "text")
    output = list(api.classify([*records, records[0] | {"label": 1}], folds=4))
    assert output[-1]["fold"] == output[0]["fold"] and "is_copy" not in output[-1]
    assert "2 distinct records cannot fill 3 folds" in failure("rtk classify --folds 3", records[:2] * 5)


def test_versions_of_a_text_share_a_fold_but_the_notices_of_a_template_do_not():
    records = only(noise(30), "text")
    versions = [record | {"text": record["text"][:30] + "某" + record["text"][31:]} for record in records]
    notices = [
        {"label": 0, "text": f"临川水文站今晨发布通报，青岚江的水位是{number}米，请沿岸居民留意"}
        for number in range(12)
    ]
    output = list(api.classify(records + versions + notices, folds=4))
    folds = column(output, "fold")
    assert folds[:30] == folds[30:60] and set(folds[60:]) == {1, 2, 3, 4}
    assert "is_copy" not in output[0]


def test_own_weights_on_the_same_terms_are_copies_only_if_equal():
    records = [record | {"weights": dict(zip("abcd", record.pop("values")))} for record in only(noise(20), "values")]
    (scores,) = api.evaluate(api.classify(records + records[:3], folds=4))
    assert (scores["records"], scores["copies"]) == (20, 3)


@pytest.mark.parametrize("method", CLASSIFIERS)
@pytest.mark.parametrize("ranking", ["chi2-star", "nmifs"])
def test_a_separate_selection_does_not_make_noise_look_certain(method, ranking):
    records = only(noise(500), "tokens")
    learn(api.weight(api.select_features(records[:300], method=ranking, top=100, save="f.rtk")), method=method)
    asked = api.weight(api.select_features(records[300:], load="f.rtk"))
    assert np.mean(column(predict(asked), "confidence")) < 0.62


def test_impartial_terms_pass_under_every_label():
    chance = np.random.default_rng(0)
    classes = np.arange(60) % 3
    table = chance.random((60, 40)) < 0.1 + 0.25 * (classes[:, None] == np.arange(40) % 3)
    matrix, sizes = Sparse.from_dense(table * 1.0).keep(table.ravel()), np.full(3, 20.0)
    counts = matrix.by_class(classes, 3)
    cutoffs = np.quantile(selected._scores(counts, sizes), selected.CUTOFF_QUANTILE, axis=0)

    def passes(row, term):
        return (selected._scores(counts[term] - np.eye(3)[classes[row]] + np.eye(3), sizes) >= cutoffs).all()

    kept = selected.impartial(matrix, classes, counts, sizes)
    expected = [(row, term) for row, term in zip(*np.nonzero(table)) if passes(row, term)]
    assert list(zip(kept.rows, kept.indices)) == expected and 0 < len(expected) < table.sum()


@pytest.mark.parametrize("stages", ["rtk weight --paper", "rtk tolerance | rtk weight"])
def test_a_lone_document_is_predicted_as_in_a_batch(stages):
    train, test = (list(api.segment(sample(name))) for name in ("train", "test"))
    run(f"{stages} | rtk classify --save m.rtk", train)
    (alone,) = run(f"{stages} | rtk classify --load m.rtk --fields predicted,confidence", test[-1:])
    assert alone["predicted"] and alone == predict(sample("test"), fields=["predicted", "confidence"])[-1]


@pytest.mark.parametrize("options", [{"window": 10}, {"fields": ["label", "weights", "prepared"]}])
def test_an_idf_that_the_model_cannot_learn_itself_is_refused(options):
    weighted = list(api.weight(api.segment(sample("train")), **options))
    with pytest.raises(api.DataError, match=r"line 1: `rtk weight` learnt on the fly.*rtk weight --save"):
        learn(weighted)
    assert len(list(api.classify(weighted, folds=2))) == len(weighted)


REVIEWS = [
    *(
        {"label": "good", "text": text}
        for text in ("推荐，很实惠", "实惠又好吃😋", "推荐这家", "好吃，推荐😋", "分量足，实惠")
    ),
    *(
        {"label": "bad", "text": text}
        for text in ("不新鲜😡", "太慢了😡😡", "不好吃", "汤洒了，不满意", "又贵又不卫生")
    ),
]


def test_n_grams_answer_where_no_token_is_known():
    learn(REVIEWS)
    output = predict([{"text": text} for text in ("😡😡😡", "😋", "不推荐", "不太实惠", "，qqzv")], explain=True)
    assert column(output, "predicted") == ["bad", "good", "bad", "bad", None]
    assert set(output[0]["explanation"]) == {"😡", "😡😡"}
    learn(sample("train"))
    assert column(predict([{"text": "银行利率"}]), "predicted") == ["财经"]


def test_texts_without_any_word_can_be_learnt():
    learn([{"label": "bad", "text": "😡"}, {"label": "good", "text": "😋"}])
    assert column(predict([{"text": "😡😡😡"}], explain=True), "predicted") == ["bad"]
    with pytest.raises(api.DataError, match="nothing to learn from"):
        learn([{"label": "bad", "text": "。"}, {"label": "good", "text": "<br>"}])


@pytest.mark.parametrize("method", ["neighborhood", "knn"])
@pytest.mark.parametrize("alpha", [0.75, 0.1])
def test_a_far_outlier_is_never_accepted(method, alpha):
    learn(sample("fruit"), method=method)
    near, far = predict([sample("fruit")[0], {"values": [1e5, 1e5]}], alpha=alpha, beta=0.05)
    assert near["region"] == "positive"
    assert (far["region"], far["confidence"]) == ("boundary", pytest.approx(1 / 3, abs=1e-6))


def test_one_faint_neighbour_is_less_sure_than_many_close_ones():
    learn([{"label": n % 2, "tokens": [f"own{n}", f"class{n % 2}"]} for n in range(40)], method="knn")
    faint, close = column(predict([{"tokens": ["own0", *"abcdefgh"]}, {"tokens": ["class0"]}]), "confidence")
    assert 1 - faint > 2 * (1 - close)


def test_no_prediction_is_certain():
    learn(sample("train"))
    assert set(column(predict(sample("train"), alpha=1, beta=0), "region")) == {"boundary"}


@pytest.mark.parametrize("method", ["knn", "neighborhood"])
def test_tied_neighbours_take_little_memory(method):
    learn([{"label": n % 3, "values": [n % 6]} for n in range(6000)], method=method)
    asked = api.Stream([{"values": [n % 6 + n / 1e4]} for n in range(2000)], batch=2000)
    tracemalloc.start()
    output = predict(asked)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert column(output, "predicted") == [n % 3 for n in range(2000)]
    assert peak < 25e6  # The two million pairs of neighbours alone would take 32 MB.
