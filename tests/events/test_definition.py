"""The compiled detector and its fitting, against slow and literal definitions."""

import random

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from rtk import api
from rtk.events import fitting
from rtk.events.scorer import logistic
from rtk.runtime.detecting import load_scorer
from tests.events import literal_detector
from tests.support import column, sample, stories

SIGN_OFF = "未经授权禁止转载，欢迎关注本报客户端获取更多资讯。"


def news(seed):
    """The sample twice, the second time reworded by shuffling its clauses, some with a sign-off; and copies."""
    chance, records = random.Random(seed), sample("news")
    for record in sample("news"):
        clauses = record["text"].split("，")
        text = "，".join(chance.sample(clauses, len(clauses))) + chance.choice(["", SIGN_OFF])
        records.append(record | {"text": text})
    records += records[:3]
    return [record | {"time": 1.7e9 + 20_000 * place} for place, record in enumerate(records)]


@pytest.mark.parametrize(("make", "threshold"), [(news, 0.2), (news, 0.8), (lambda seed: stories(150, seed), 0.2)])
@pytest.mark.parametrize("seed", range(2))
def test_the_default_equals_its_literal_definition(make, threshold, seed):
    chance = random.Random(seed)
    records = make(seed)
    records = list(api.weight(api.tolerance(records if "tokens" in records[0] else api.segment(records), theta=3)))
    for record in records:  # Rounding would decide between equal weights.
        record["weights"] = {term: weight * chance.uniform(0.9, 1) for term, weight in record["weights"].items()}
    assert any(column(records, "upper"))
    slow = literal_detector.Detector(load_scorer().joining, threshold)
    events, similarities = zip(*(slow.place(record["weights"], record["upper"], record["time"]) for record in records))
    output = list(api.detect(records, threshold=threshold))
    assert column(output, "event") == list(events)
    assert column(output, "similarity") == pytest.approx(similarities, abs=0.005)


def test_gradients_equal_finite_differences():
    chance = np.random.default_rng(0)
    layers = [chance.normal(size=shape) for shape in ((5, 3), (4, 2), (3, 1))]
    evidence, shares = chance.normal(size=(20, 4)), chance.random(20)

    def loss():
        values = evidence
        for layer in layers[:-1]:
            values = np.maximum(values @ layer[:-1] + layer[-1], 0)
        odds = (values @ layers[-1][:-1] + layers[-1][-1]).ravel()
        return np.mean(np.logaddexp(0, odds) - shares * odds)

    for layer, gradient in zip(layers, fitting.gradients_of(layers, evidence, shares)):
        for place in np.ndindex(layer.shape):
            before = loss()
            layer[place] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[place], abs=1e-4)


def test_calibration_equals_logistic_regression_given_enough_outcomes():
    chance = np.random.default_rng(0)
    odds = chance.normal(1, 2, 20_000)
    right = chance.random(len(odds)) < logistic(0.6 * odds - 0.5)
    line = fitting.calibrated(odds, right, np.ones(len(odds)), prior=np.array([1.0, 0.0]))
    oracle = LogisticRegression(C=1e9).fit(odds[:, None], right)
    assert line == pytest.approx([oracle.coef_[0, 0], oracle.intercept_[0]], abs=0.01)
