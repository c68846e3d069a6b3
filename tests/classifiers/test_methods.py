from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import KNeighborsClassifier

from rtk import api
from rtk.classifiers import grams, reduction
from rtk.classifiers.soft_set import comparison_votes
from rtk.core.sparse import Sparse
from rtk.core.terms import Terms
from tests.support import column, sample


def dropped(table):
    matrix = Sparse.from_dense(np.array(table, float))
    hashes = Terms.named(matrix, [str(n) for n in range(matrix.width)]).row_keys(by_data=True)
    return np.flatnonzero(reduction.dispensable(*reduction.moments(matrix, hashes))).tolist()


def predictions(table, labels, asked, **options):
    list(api.classify([{"values": row, "label": y} for row, y in zip(table, labels)], save="m.rtk", **options))
    return list(api.classify([{"values": row} for row in asked], load="m.rtk"))


def test_the_comparison_table_of_roy_and_maji():
    rows = ["3144115", "3351315", "4351316", "7421213", "2523554", "3522433"]
    table = np.array([list(map(int, row)) for row in rows]) / 10
    assert comparison_votes(table.T).sum(0).tolist() == [-5, -2, 5, -9, 8, 3]


@given(st.lists(st.lists(st.integers(0, 2), min_size=5, max_size=5), min_size=2, max_size=4))
def test_reduction_finds_the_largest_dispensable_set(rows):
    def level(columns):
        return len({sum(row[column] for column in columns) for row in rows}) == 1

    found = dropped(np.array(rows) / 10)
    assert level(found)
    assert len(found) == max(size for size in range(5) if any(map(level, combinations(range(5), size))))


def test_a_wide_table_loses_constant_columns_and_complementary_pairs():
    table = np.random.default_rng(0).random((9, 40)).round(3)
    table[:, 3], table[:, 30] = 0.4, 1 - table[:, 7]
    assert dropped(table) == [3, 7, 30]


@pytest.mark.parametrize("sparse", [False, True])
def test_paper_soft_set_equals_the_definition(sparse):
    chance = np.random.default_rng(1)
    table, asked = (chance.random((40, 6)) * (chance.random((40, 6)) < 0.7) for _ in range(2))
    table[:, 4], table[:, 5], labels = 0, 1 - table[:, 0], np.arange(40) % 4
    centroids = np.array([table[labels == label, 1:4].mean(0) for label in range(4)])

    def literal(row):
        closeness = 1 - abs(centroids - row[1:4]) / centroids.max(0)
        comparison = np.array([[(ours >= theirs).sum() for theirs in closeness] for ours in closeness])
        return (comparison.sum(1) - comparison.sum(0)).argmax()

    def record(row):
        return {"weights": {f"t{n}": x for n, x in enumerate(row) if x}} if sparse else {"values": row}

    list(api.classify([record(row) | {"label": y} for row, y in zip(table, labels)], paper=True, save="m.rtk"))
    assert column(api.classify(map(record, asked), load="m.rtk"), "predicted") == list(map(literal, asked))


def test_default_soft_set_keeps_dispensable_columns_that_separate_the_classes():
    table = [[1, 0, 0.3], [0.9, 0.1, 0.6], [0, 1, 0.3], [0.1, 0.9, 0.6]]
    assert column(predictions(table, "aabb", table, method="soft-set"), "predicted") == list("aabb")


@pytest.mark.parametrize("size", [1, 2, 3])
def test_grams_equal_scikit_learn(size, monkeypatch):
    monkeypatch.setattr(grams, "IDF_POWER", 1)
    known, asked = column(sample("train"), "text"), [*column(sample("test"), "text"), "", "𠀀"]
    theirs, ours = TfidfVectorizer(analyzer="char", ngram_range=(size, size), sublinear_tf=True), grams.Grams(size)
    expected, found = theirs.fit_transform(known).toarray(), ours.learn(known).csr().toarray()
    if size == 3:  # They are in the order of their hashes, and those that occur once are left out.
        expected = expected[:, np.count_nonzero(expected, axis=0) > 1]
        assert np.allclose(found @ found.T, expected @ expected.T, atol=1e-6)
        assert np.allclose(ours.apply(known).unit().dense(), ours.learn(known).unit().dense(), atol=1e-6)
    else:
        assert np.allclose(found, expected, atol=1e-6)
        assert np.allclose(ours.apply(asked).unit().csr().toarray(), theirs.transform(asked).toarray(), atol=1e-6)


def test_knn_equals_scikit_learn():
    chance = np.random.default_rng(0)
    table, asked, labels = chance.random((200, 4)), chance.random((100, 4)), chance.integers(0, 3, 200)
    expected = KNeighborsClassifier(7, weights="distance").fit(table, labels).predict(asked).tolist()
    assert column(predictions(table, labels, asked, neighbours=7, scale="none"), "predicted") == expected


def test_neighborhood_takes_the_majority_and_else_the_nearest():
    options = {"method": "neighborhood", "delta": 1, "scale": "none"}
    output = predictions([[0], [0.8], [1], [9]], "abbc", [[0], [20]], **options)
    assert [(record["predicted"], record["neighbours"]) for record in output] == [("b", 3), ("c", 0)]
