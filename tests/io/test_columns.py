"""Models match the columns of `values` by name."""

import random
from pathlib import Path

import pytest

from rtk import api
from tests.support import column, run


def table(order, rows=range(40)):
    """Imported from a file with these columns; `a` tells the classes apart."""
    lines = [f"id,{','.join(order)},label"]
    for row in rows:
        chance = random.Random(row)
        cells = {"a": row % 2 * 5 + chance.random(), "b": chance.random(), "c": 9 * chance.random(), "d": 1}
        lines.append(f"{row},{','.join(str(cells[name.lower()]) for name in order)},c{row % 2}")
    Path(f"{order}.csv").write_text("\n".join(lines))
    return list(api.read(f"{order}.csv"))


def answers(records, fields=("predicted", "confidence", "explanation")):
    return [[record[name] for name in fields] for record in records]


def test_a_table_in_another_order_gets_the_same_predictions():
    table("abc"), table("CAb")
    run("rtk import abc.csv | rtk classify --method linear --save m.rtk")
    same, other = (run(f"rtk import {name}.csv | rtk classify --load m.rtk --explain") for name in ("abc", "CAb"))
    assert answers(same) == answers(other) and column(other, "predicted") == column(other, "label")
    assert next(iter(other[1]["explanation"])) == "a"


def test_orders_may_mix_in_folds_and_across_the_runs_of_a_state():
    whole, first, rest = table("abc"), table("abc", range(20)), table("bca", range(20, 40))
    assert answers(api.classify(first + rest, folds=2, explain=True)) == answers(
        api.classify(whole, folds=2, explain=True)
    )
    for state, parts in (("whole.rtk", [whole]), ("parts.rtk", [first, rest, []])):
        for part in parts:
            list(api.classify(part, state=state))
    expected, found = (api.classify(whole, load=state, explain=True) for state in ("whole.rtk", "parts.rtk"))
    assert answers(found) == answers(expected)


def test_regions_remembers_its_columns():
    options, fields = {"delta": 0.3, "bounds": "0:9"}, ("id", "neighbours", "region")
    list(api.regions(table("abc", range(20)), state="r.rtk", **options))
    resumed = api.regions(table("cba", range(20, 40)), state="r.rtk")
    assert answers(resumed, fields) == answers(api.regions(table("abc"), **options), fields)


@pytest.mark.parametrize(("order", "cause"), [("abd", "lacks c and adds d"), ("ab", "lacks c"), ("abcd", "adds d")])
def test_other_columns_are_refused(order, cause):
    list(api.classify(table("abc"), save="m.rtk"))
    with pytest.raises(api.DataError, match=f"line 1: `columns` {cause}, .*--values"):
        list(api.classify(table(order), load="m.rtk"))


def test_records_and_models_without_names_match_by_position():
    named = table("abc")
    bare = [{name: record[name] for name in ("label", "values")} for record in named]
    for training, test in ((named, bare), (bare, named)):
        list(api.classify(training, save="m.rtk"))
        assert column(api.classify(test, load="m.rtk"), "predicted") == column(named, "label")


def test_shards_in_another_order_are_not_merged():
    for order in ("abc", "bac"):
        list(api.classify(table(order), method="soft-set", save=f"{order}.rtk"))
    with pytest.raises(api.DataError, match="its columns are b, a, c"):
        api.merge(["abc.rtk", "bac.rtk"], save="m.rtk")


def imported(*lines):
    Path("t.csv").write_text("\n".join(lines))
    return list(api.read("t.csv"))


CARS = ["plate,doors,price,paid,label"] + [
    f"{chr(65 + n) * 3},{['02', '4', '5more'][n % 3]},{n * n % 7}.5,TRUE,{['small', 'medium', 'large'][n % 3]}"
    for n in range(24)
]


@pytest.mark.parametrize("method", ["knn", "rules"])
@pytest.mark.parametrize("price", ["2.5", "?", "-"])
def test_a_small_file_is_read_as_the_training_file_was(method, price):
    """Alone, its `plate` is no id, its `doors` is a number, and its `price` may be nothing."""
    list(api.classify(imported(*CARS), method=method, save="m.rtk"))
    asked = imported("plate,doors,price,paid", f"XYZ,02,{price},true", f"QRS,4,{price},true")
    assert column(api.classify(asked, load="m.rtk"), "predicted") == ["small", "medium"]


def test_a_column_that_was_taken_for_ids_is_found_again():
    known = imported("code,size,label", *(f"k{n % 4},{n % 3},c{n % 4}" for n in range(24)))
    asked = imported("code,size,label", *(f"k{n},1,c{n}" for n in range(4)))
    assert asked[0]["columns"] == ["size"]
    list(api.classify(known, save="m.rtk"))
    assert column(api.classify(asked, load="m.rtk"), "predicted") == column(asked, "label")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[1.5], [None], ["tall"]], "line 3: column 1 of `values` holds numbers, and 'tall' is none"),
        ([["?"], *([n / 2] for n in range(30))], "line 22: column 1 of `values` began with a string"),
        ([["a", 1], ["b", 1e70]], "line 2: .* no number beyond"),
        ([["a"], [True]], "line 2: `values` must be a list of numbers, strings and nulls"),
    ],
)
def test_a_column_has_one_kind(rows, cause):
    with pytest.raises(api.DataError, match=cause):
        list(api.classify([{"label": n % 2, "values": row} for n, row in enumerate(rows)], save="m.rtk"))
