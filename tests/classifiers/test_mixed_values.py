"""Every classifier on nominal and missing values."""

from collections import Counter

import numpy as np
import pytest

from rtk import api
from rtk.core import distance, euclidean
from rtk.core.attributes import Attributes
from rtk.core.documents import Documents
from rtk.runtime.registry import CLASSIFIERS
from tests.decision_tables import random_rows, records_of, squared_distance
from tests.support import column

NOMINAL = (1, 2)


def answers(known, asked, **options):
    list(api.classify(known, save="m.rtk", **options))
    return list(api.classify(asked, load="m.rtk", explain=True))


@pytest.mark.parametrize("delta", [0, 0.25, 1, 1.25])
def test_tiles_equal_the_definition(delta):
    rows = [row[:-1] for row in random_rows(0, 300, NOMINAL, 4)]
    attributes, coded = Attributes.of(Documents(values=rows))
    table = euclidean.Table.of(coded, attributes.nominal)
    places = euclidean.places(table, delta)
    order, found = np.argsort(places), np.zeros((300, 300), bool)
    ordered = table.take(order)
    for row, first, near in distance.within(ordered, ordered, delta, places=(places[order],) * 2):
        found[np.ix_(order[row : row + len(near)], order[first : first + near.shape[1]])] = near
    assert found[::6].tolist() == [[squared_distance(a, b, NOMINAL) <= delta**2 for b in rows] for a in rows[::6]]


def test_knn_equals_the_definition():
    known, asked = random_rows(0, 80, NOMINAL, 5), random_rows(1, 40, NOMINAL, 5)
    asked[0][1] = "unseen"
    for row, record in zip(asked, answers(records_of(known), records_of(asked), scale="none")):
        distances, votes = [squared_distance(row[:-1], other[:-1], NOMINAL) ** 0.5 for other in known], Counter()
        for apart, other in zip(distances, known):
            votes[other[-1]] += (apart <= sorted(distances)[4]) / (apart + 1e-12)
        assert votes[record["predicted"]] == pytest.approx(max(votes.values()))


@pytest.mark.parametrize("method", CLASSIFIERS)
def test_unseen_and_missing_values_get_an_answer(method):
    rows = [[n % 7, ["red", "blue"][n % 2], None, ["stop", "go"][n % 2]] for n in range(40)]
    asked = [[None, "red", "new", None], [3, "blue", 5, None], [3, "green", None, None], [None] * 4]
    names = ["size", "colour", "empty"]
    red, blue, green, blank = answers(records_of(rows, names), records_of(asked, names), method=method)
    assert column([red, blue], "predicted") == ["stop", "go"] and green["predicted"] and blank["confidence"] < 0.6
    assert "colour" in str(red["explanation"]) and "colour = red" not in blue["explanation"]


def test_shards_with_nominal_values_say_why_they_do_not_merge():
    for name in ("a.rtk", "b.rtk"):
        list(api.classify(records_of(random_rows(0, 20, NOMINAL, 3)), method="soft-set", save=name))
    with pytest.raises(api.DataError, match="nominal or missing values do not merge"):
        api.merge(["a.rtk", "b.rtk"], save="m.rtk")
