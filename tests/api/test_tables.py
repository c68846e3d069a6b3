"""Tables with nominal values and gaps, from Python."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from rtk import api
from rtk.api import Classifier
from tests.support import EXAMPLES, column

LOANS = list(api.read(EXAMPLES / "loans.csv"))
X, Y = pd.DataFrame(column(LOANS, "values"), columns=LOANS[0]["columns"]), column(LOANS, "label")


def test_a_model_with_a_reduct_loads_with_its_options():
    model = Classifier(method="rules", select="reduct", delta=0.05).fit(X, Y)
    model.save("model.rtk")
    loaded = Classifier.load("model.rtk")
    assert (loaded.select, loaded.delta) == ("reduct", 0.05)
    assert np.array_equal(clone(loaded).fit(X, Y).predict_proba(X), model.predict_proba(X))


def test_each_call_judges_a_rule_by_its_own_alpha():
    model = Classifier(method="rules").fit(X, Y)
    rules = [model.answers(X[:1], explain=True, alpha=alpha)[0]["explanation"] for alpha in (0.9, 0.999, 0.9)]
    assert column(rules, "certainty") == ["certain", "possible", "certain"]


def test_categories_are_codes_and_booleans_may_have_gaps():
    codes, flags = pd.Categorical([100, 200, 300, None] * 10), pd.array([True, False, None, True, True] * 8)
    frame = pd.DataFrame({"zip": codes, "flag": flags})
    model = Classifier(method="rules").fit(frame, ["far", "near", "far", "far"] * 10)
    answers = model.answers(frame[:4], explain=True)
    assert column(answers, "values") == [["100", 1], ["200", 0], ["300", None], [None, 1]]
    assert answers[1]["explanation"]["rule"] == "zip = 200 → near"
    assert model.predict(pd.DataFrame({"zip": [200], "flag": [True]})).tolist() == ["near"]


def test_rows_of_words_with_a_gap_among_them_are_a_table():
    rows = [["y", "n"], ["n", "y"], ["y", None], ["n", "n"]] * 5
    model = Classifier().fit(rows, ["a", "b"] * 10)
    assert model.predict(rows[:2]).tolist() == ["a", "b"]


def test_a_frame_with_words_and_gaps_is_a_table_to_the_commands():
    frame = X.assign(id=column(LOANS, "id"), label=Y)
    for command, options in [
        (api.classify, {"method": "rules", "folds": 2, "fields": ["predicted"]}),
        (api.regions, {"delta": 0.5, "fields": ["region"]}),
        (api.select_features, {"method": "reduct", "delta": 0.05, "listing": True}),
    ]:
        assert list(command(frame, **options)) == list(command(LOANS, **options))
    with pytest.raises(api.DataError, match="'body' holds text or ids"):
        api.classify(frame[:30].assign(body=[f"第{number}篇" for number in range(30)]), save="model.rtk")


def test_an_attribute_called_title_does_not_hide_the_others():
    frame = X.assign(Title=["Mr", "Mrs"] * 60, label=Y)
    for learn in (Classifier().fit, lambda records: api.classify(records, save="model.rtk")):
        with pytest.raises(api.DataError, match="'title' repeats a few words"):
            learn(frame)
