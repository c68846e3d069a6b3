import inspect
import pickle
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rtk import api
from rtk.api import Classifier
from tests.support import column, labelled, sample, shell

TRAIN, TEST = sample("train"), sample("test")
TEXTS, LABELS = column(TRAIN, "text"), column(TRAIN, "label")
VALUES, FRUIT = np.array(column(sample("fruit"), "values")), column(sample("fruit"), "label")


@pytest.mark.parametrize(
    "options", [{}, {"method": "knn", "features": 100}, {"paper": True}, {"method": "neighborhood"}]
)
def test_it_learns_the_commands_model_and_keeps_it(options):
    api.classify(TRAIN, save="command.rtk", **options)
    model = Classifier(**options).fit(TRAIN)
    expected = list(api.classify(TEST, load="command.rtk", alpha=0.9, explain=True))
    assert model.answers(TEST, alpha=0.9, explain=True) == expected
    assert model.predict(TEST).tolist() == column(expected, "predicted")
    assert model.predict_proba(TEST).max(1) == pytest.approx(column(expected, "confidence"), abs=1e-5)
    model.save("ours.rtk")
    assert Path("ours.rtk").read_bytes() == Path("command.rtk").read_bytes()
    loaded = Classifier.load("ours.rtk")
    for same in (loaded, pickle.loads(pickle.dumps(model)), clone(loaded).fit(TRAIN)):
        assert (same.predict_proba(TEST) == model.predict_proba(TEST)).all()


def test_every_form_of_text_gives_one_result():
    expected = Classifier().fit(TEXTS, LABELS).predict_proba(TEXTS)
    frame = pd.DataFrame({"review": TEXTS, "label": "unused"}, index=range(48, 0, -1))
    for form in (
        frame,
        frame["review"],
        np.array(TEXTS),
        np.array(TEXTS)[:, None],
        frame.rename(columns={"review": "text"}),
    ):
        assert (Classifier().fit(form, pd.DataFrame(LABELS)).predict_proba(form) == expected).all()


def test_columns_are_matched_by_name():
    frame = pd.DataFrame(VALUES).add_prefix("c")
    expected = Classifier().fit(VALUES, FRUIT).predict_proba(VALUES.tolist())
    assert (Classifier().fit(frame.assign(label=FRUIT)).predict_proba(frame.iloc[:, ::-1]) == expected).all()


@pytest.mark.parametrize(
    "names", [np.array([10, 9, -1], np.int8), np.array([True, False]), np.array([0.5, 2.0]), ["2", "10"]]
)
def test_labels_keep_their_type_and_order(names):
    records = labelled(60, classes=len(names))
    tokens, y = column(records, "tokens"), np.array([names[int(label[1])] for label in column(records, "label")])
    model = Classifier().fit(tokens, y)
    model.save("m.rtk")
    assert model.predict(tokens).dtype == y.dtype and model.score(tokens, y) > 0.8
    for one in (model, Classifier.load("m.rtk"), Classifier().fit(tokens, y.tolist())):
        assert one.classes_.tolist() == sorted(names) and one.classes_.dtype.kind == y.dtype.kind
        assert (one.classes_[one.predict_proba(tokens).argmax(1)] == one.predict(tokens)).all()


def test_nothing_known_is_no_failure():
    model = Classifier().fit(TEXTS, LABELS)
    assert (model.predict_proba(["", np.nan]) == 1 / len(model.classes_)).all()
    assert model.predict([""]) == model.classes_[0] and model.answers([""])[0]["predicted"] is None
    assert model.predict([]).shape == (0,)


def test_it_works_in_scikit_learn():
    assert is_classifier(Classifier())
    is_first = np.array(LABELS) == LABELS[0]
    scoring = ["f1_macro", "roc_auc", "neg_log_loss"]
    scores = cross_validate(Classifier(), TEXTS, is_first, cv=3, scoring=scoring, error_score="raise")
    assert scores["test_roc_auc"].mean() > 0.9 and scores["test_neg_log_loss"].mean() > -0.5
    vectorized = make_pipeline(TfidfVectorizer(analyzer="char"), Classifier())
    with joblib.parallel_config("threading"):
        assert cross_val_score(vectorized, TEXTS, LABELS, cv=3, n_jobs=2).mean() > 0.6
    grid = {"classifier__neighbours": np.array([3, 25])}
    search = GridSearchCV(make_pipeline(StandardScaler(), Classifier()), grid, cv=2, scoring="neg_log_loss")
    search.fit(VALUES, FRUIT)
    assert search.best_score_ > -0.5 and len(set(search.cv_results_["mean_test_score"])) == 2


def test_it_needs_neither_library_and_shows_its_options():
    script = "import sys, rtk.api; rtk.api.Classifier().fit([[0], [1]], [0, 1]).predict([[1]]); print(*sys.modules)"
    assert {"rtk.api", "sklearn", "pandas"} & set(shell("python", script.encode()).stdout.decode().split()) == {
        "rtk.api"
    }
    assert list(inspect.signature(Classifier).parameters) == list(Classifier().get_params())
    assert repr(Classifier(method="knn")) == "Classifier(method='knn')"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Classifier(folds=3), "no option folds"),
        (lambda: Classifier(method="svm").fit(TEXTS, LABELS), "not one of"),
        (lambda: Classifier().predict(TEXTS), "call fit"),
        (lambda: Classifier().fit("北京", "ab"), "not one str"),
        (lambda: Classifier().fit(TEXTS, LABELS[1:]), "48 samples, and y has 47"),
        (lambda: Classifier().fit(TEXTS[:3], ["a", "b", np.nan]), "X: line 3: `label` is empty"),
        (lambda: Classifier().fit(TEXTS[:3], np.array(["a", "b", "a "])), "are one to rtk"),
        (lambda: Classifier().fit(pd.DataFrame({"body": map(str, range(60)), "n": 1}), [0, 1] * 30), "rename it"),
        (lambda: Classifier().fit(VALUES, FRUIT).predict(VALUES[:, :1]), "were expected"),
        (lambda: Classifier.load("absent"), "absent"),
        (lambda: Classifier().fit(VALUES, FRUIT).save("data"), "not overwritten"),
    ],
)
def test_mistakes_are_named(call, cause):
    Path("data").write_text("{}")
    with pytest.raises(api.RtkError, match=cause):
        call()
