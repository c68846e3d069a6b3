from itertools import combinations, product

import numpy as np
import pytest

from rtk import api
from rtk.selection.dependency import DecisionTable
from tests.decision_tables import flu, random_rows, records_of, squared_distance
from tests.support import EXAMPLES, column, failure, run

LOANS = list(api.read(EXAMPLES / "loans.csv"))


def listing(records, **options):
    return list(api.select_features(records, method="reduct", listing=True, **options))


def test_pawlaks_patients():
    """Their reducts are temperature with either pain, and two patients cannot be told apart."""
    first, second = listing(flu())
    assert first == {"attribute": "temperature", "gain": 0.5, "dependency": 0.5, "core": True}
    assert second["attribute"] in ("headache", "muscle pain") and not second["core"]
    assert (second["gain"], second["dependency"]) == pytest.approx((1 / 6, 2 / 3), abs=1e-6)


@pytest.mark.parametrize(
    ("nominal", "delta"), [(range(5), 0), (range(5), 1), ((), 0), ((), 0.25), ((0, 3), 0.375), ((0, 3), 1)]
)
@pytest.mark.parametrize("seed", range(4))
def test_dependency_core_and_reduct_equal_brute_force(seed, nominal, delta):
    rows = random_rows(seed, 7 if delta == 1 else 18, nominal, 5)

    def dependency(columns):
        def is_sure(row):
            return all(
                row[-1] == other[-1] or squared_distance(row, other, nominal, columns) > delta**2 for other in rows
            )

        return sum(map(is_sure, rows)) / len(rows)

    subsets = [set(some) for size in range(6) for some in combinations(range(5), size)]
    whole = dependency(range(5))
    keeping = [some for some in subsets if dependency(some) == whole]
    reducts = [some for some in keeping if not any(other < some for other in keeping)]
    if whole == 0:
        with pytest.raises(api.DataError, match=r"no reduct.*smaller --delta"):
            listing(records_of(rows), delta=delta, scale="none")
        return
    lines = listing(records_of(rows), delta=delta, scale="none")
    chosen = [int(name) - 1 for name in column(lines, "attribute")]
    assert set(chosen) in reducts and len(chosen) == min(map(len, reducts))
    assert {place for place, line in zip(chosen, lines) if line["core"]} == set.intersection(*reducts)
    expected = [dependency(chosen[: size + 1]) for size in range(len(chosen))]
    assert column(lines, "dependency") == pytest.approx(expected, abs=1e-6)


def test_a_table_larger_than_the_sample_and_the_tiles():
    chance = np.random.default_rng(0)
    table, classes = chance.integers(0, 60, (1500, 3)) / 64, chance.integers(0, 2, 1500)
    table[:, 2] = table[:, 2] > 0.5
    squares = sum(np.subtract.outer(cells, cells) ** 2 for cells in table.T)
    expected = ((squares <= (1 / 32) ** 2) & (classes[:, None] != classes)).any(1).sum()
    found = DecisionTable(table, np.array([False, False, True]), classes, 1 / 32)
    assert 0 < expected == found.size(found.doubtful([0, 1, 2], found.everyone)) < 1500


def test_columns_that_tell_nothing_alone_are_found():
    rows = [[*map(str, bits), bits[1] ^ bits[4] ^ bits[5]] for bits in product((0, 1), repeat=6)]
    assert sorted(column(listing(records_of(rows)), "attribute")) == ["2", "5", "6"]


def test_a_saved_reduct_needs_only_its_own_columns():
    reduced = run("rtk select-features --delta 0.05 --save r.rtk", LOANS)
    assert reduced[0]["columns"] == ["住房", "逾期记录", "月收入", "负债率"]
    assert reduced[0]["values"] == ["自有", "无", 8000, 0.07]
    assert list(api.select_features(LOANS, load="r.rtk")) == reduced == list(api.select_features(reduced, load="r.rtk"))
    assert listing([], load="r.rtk") == listing(LOANS, delta=0.05)
    with pytest.raises(api.DataError, match="lacks 住房"):
        list(api.select_features([{"values": ["无", 1, 1], "columns": reduced[0]["columns"][1:]}], load="r.rtk"))


def test_a_reduct_stays_out_of_a_score_on_its_own_records():
    reduced = list(api.select_features(LOANS[:60], delta=0.05, save="r.rtk"))
    assert "--select" in failure("rtk classify --folds 2", reduced)
    assert len(list(api.classify(api.select_features(LOANS[60:], load="r.rtk"), folds=2))) == 60


@pytest.mark.parametrize("method", ["knn", "rules", "linear"])
def test_selecting_inside_classify_equals_the_pipeline(method):
    list(api.classify(api.select_features(LOANS, delta=0.05, save="r.rtk"), method=method, save="two.rtk"))
    for part in (LOANS[:70], LOANS[70:]):
        list(api.classify(part, method=method, select="reduct", delta=0.05, state="one.rtk"))
    options = {"explain": True, "fields": ["predicted", "confidence", "explanation"]}
    piped = api.classify(api.select_features(LOANS, load="r.rtk"), load="two.rtk", **options)
    assert list(api.classify(LOANS, load="one.rtk", **options)) == list(piped)


def test_what_has_no_reduct():
    with pytest.raises(api.DataError, match="needs two classes"):
        listing(flu()[:3])
    with pytest.raises(api.DataError, match="no `values` field"):
        listing([{"tokens": ["a"], "label": 1}])
    with pytest.raises(api.UsageError, match="--top does not go with --method reduct"):
        listing(flu(), top=2)
