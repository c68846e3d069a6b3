"""Unlabelled samples and lists of labels."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import cross_validate

from rtk import api
from rtk.api import Classifier
from tests.support import column, jsonl, sample


def test_unlabelled_samples_in_memory_teach_what_a_file_does():
    many = sample("train")
    few = list({record["label"]: record for record in many}.values())
    Path("many").write_bytes(jsonl(many))
    api.classify(few, save="m.rtk", unlabelled="many")
    expected = Classifier.load("m.rtk").predict_proba(many)
    assert (Classifier().fit(few, unlabelled=column(many, "text")).predict_proba(many) == expected).all()
    assert (clone(Classifier(unlabelled=pd.DataFrame(many))).fit(few).predict_proba(many) == expected).all()
    assert (Classifier().fit(few).predict_proba(many) != expected).any()


def test_lists_of_labels_come_back_in_the_form_of_y():
    table = np.random.RandomState(0).randint(2, size=(60, 3))
    lists = [(np.flatnonzero(row) + 9).tolist() for row in table]
    tokens = [["always", *(f"w{label}" for label in labels)] for labels in lists]
    model = Classifier().fit(tokens, lists)
    model.save("m.rtk")
    for one in (model, Classifier.load("m.rtk")):
        assert one.predict(tokens) == lists and one.score(tokens, lists) == 1
        assert ((one.predict_proba(tokens) > 0.5) == table).all()
    scores = cross_validate(Classifier(), tokens, table, cv=2, scoring=["f1_micro", "roc_auc"], error_score="raise")
    assert min(*scores["test_f1_micro"], *scores["test_roc_auc"]) > 0.95
