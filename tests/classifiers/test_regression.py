"""The fast learners against their definitions."""

from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse import csc_array, csr_array
from sklearn import linear_model

from rtk import api
from rtk.classifiers import calibration, regression, tables, views
from rtk.classifiers.soft_set import comparison_votes
from rtk.core.sparse import Sparse
from tests.support import column, jsonl, labelled


def problem():
    """Sparse features, many of which only one record has; and three classes."""
    chance = np.random.default_rng(0)
    table = chance.random((30, 50)) * (chance.random((30, 50)) < np.linspace(0.01, 0.4, 50))
    return table, np.eye(3)[chance.integers(3, size=30)], chance.random((50, 3)) + 0.1


@pytest.mark.parametrize("many_records", [0, 100])
def test_ridge_equals_scikit_learn(many_records, monkeypatch):
    monkeypatch.setattr(regression, "MANY_RECORDS", many_records)
    table, targets, freedom = problem()
    roots = np.sqrt(freedom[:, :1])
    expected = linear_model.Ridge(0.5, fit_intercept=False).fit(table * roots.T, targets).coef_.T * roots
    found = regression.Ridge(csr_array(table)).solve(targets, 0.5, 1e-9, freedom[:, :1])
    assert found == pytest.approx(expected, abs=1e-6)


def test_hinged_ridge_minimises_the_squared_hinge_loss():
    table, targets, freedom = problem()

    def loss(weights):
        errors = np.maximum((targets[:, 0] - table @ weights) * (2 * targets[:, 0] - 1), 0)
        return errors @ errors + 0.2 * weights @ (weights / freedom[:, 0])

    found = regression.Ridge(csr_array(table)).solve_hinged(targets, 0.2, 1e-9, freedom, targets > 0, rounds=12)
    assert found[:, 0] == pytest.approx(minimize(loss, np.zeros(50)).x, abs=1e-3)


def test_relevance_is_the_root_of_a_divergence():
    table, members, _ = problem()
    table = (table > 0) * 1.0
    prior = members.mean(0)
    posterior = (table.T @ members + 2.5 * prior) / (table.sum(0)[:, None] + 2.5)
    expected = np.sqrt(np.abs((posterior * np.log(posterior / prior)).sum(1))) + regression.LEAST_RELEVANCE
    found = regression.relevance(csc_array(table), csr_array(table.T @ members), members.sum(0))
    assert found[:, 0] == pytest.approx(expected / (table @ expected).mean(), abs=1e-3)


def test_complement_bayes_equals_its_definition():
    table, members, _ = problem()
    table = table[:, table.any(0)]
    outside = table.T @ (1 - members) + 0.1
    difference = regression.complement_bayes(table.T @ members, 0.1) + np.log(outside / outside.sum(0))
    assert np.ptp(difference, axis=1) == pytest.approx(0, abs=1e-9)


def test_embeddings_are_learnt_whatever_their_units():
    table, targets, _ = problem()
    points = np.column_stack([table[:, 30:], np.ones(30)]).astype(np.float32)
    moved = points * np.float32([*np.geomspace(1e-3, 1e3, 20), 1]) + np.float32([0] * 19 + [5e3, 0])
    scores = [rows @ views.of_embeddings(rows, targets.astype(np.float32))[0] for rows in (points, moved)]
    assert scores[0] == pytest.approx(scores[1], abs=0.01)


def test_a_large_table_keeps_the_largest_of_each_block(monkeypatch):
    monkeypatch.setattr(tables, "WHOLE_CELLS", 100)
    monkeypatch.setattr(tables, "BLOCK_CELLS", 600)
    monkeypatch.setattr(tables, "KEPT_CELLS", 300)
    whole = np.random.default_rng(0).normal(size=(60, 30))
    found = tables.solved(lambda classes: whole[:, classes], 60, 30).toarray()
    for ours, block in zip(np.hsplit(found, 3), np.hsplit(whole, 3)):
        assert (ours == np.where(abs(block) >= np.sort(abs(block).ravel())[-100], block, 0)).all()


def test_a_pruned_model_answers_nearly_as_the_whole_one(monkeypatch):
    def answers():
        list(api.classify(labelled(600, classes=30), unlabelled="archive", save="m.rtk"))
        return list(api.classify(labelled(200, seed=1, classes=30), load="m.rtk", explain=True))

    Path("archive").write_bytes(jsonl(labelled(200, seed=2, classes=30)))
    whole = answers()
    monkeypatch.setattr(tables, "WHOLE_CELLS", 100)
    monkeypatch.setattr(tables, "KEPT_CELLS", 3000)
    pruned = answers()
    assert column(pruned, "confidence") != column(whole, "confidence") and all(column(pruned, "explanation"))
    assert next(api.evaluate(pruned))["accuracy"] > next(api.evaluate(whole))["accuracy"] - 0.03


@pytest.mark.parametrize("method", ["linear", "neighborhood"])
def test_answers_in_parts_are_those_of_one_batch(method, monkeypatch):
    list(api.classify(labelled(60), method=method, save="m.rtk"))
    whole = list(api.classify(labelled(20, seed=1), load="m.rtk", explain=True))
    monkeypatch.setattr("rtk.classifiers.base.CELLS", 8)
    assert list(api.classify(labelled(20, seed=1), load="m.rtk", explain=True)) == whole


def test_tempering_bends_only_high_confidence_and_keeps_the_order():
    logits = np.random.default_rng(0).normal(size=(200, 4)) * np.geomspace(0.1, 300, 200)[:, None]
    plain, bent = calibration.softmax(logits), calibration.tempered(logits, 2.0)
    unsure = plain.max(1) <= 0.5
    assert bent.sum(1) == pytest.approx(1) and bent[unsure] == pytest.approx(plain[unsure])
    assert (bent.max(1)[~unsure] < plain.max(1)[~unsure]).all() and (bent.argmax(1) == logits.argmax(1)).all()
    assert calibration.tempered(np.array([[6.0, 0]]), 2.0)[0, 0] == pytest.approx(1 / (1 + np.exp(-2 * np.arcsinh(3))))


def test_comparison_votes_count_wins_less_losses():
    table = np.random.default_rng(0).integers(4, size=(20, 7)) / 10
    assert (comparison_votes(table) == np.sign(table[:, :, None] - table[:, None, :]).sum(2)).all()


def test_sparse_rows_side_by_side():
    table = problem()[0]
    parts = [Sparse.of(csr_array(part)) for part in np.hsplit(table, [3, 20])]
    assert (Sparse.side_by_side(parts).dense() == table).all()
