import operator
import random
import re
from itertools import product

import pytest

from rtk import api
from rtk.classifiers.rules.conditions import threshold_between
from tests.decision_tables import flu, random_rows, records_of
from tests.support import column

TESTS = {"=": operator.eq, "≠": operator.ne, "≤": operator.le, ">": operator.gt}


def rules_of(records, **options):
    list(api.classify(records, method="rules", save="m.rtk", **options))
    return list(api.inspect("m.rtk"))[1:]


def holds(rule, record):
    """By the words of the rule alone, as a reader would judge it."""

    def meets(condition):
        if "tokens" in record:
            return condition in record["tokens"]
        name, test, value = re.fullmatch(r"column (\d+) (\S+) (.+)", condition).groups()
        cell = record["values"][int(name) - 1]
        if test == "is":
            return (cell is None) == (value == "missing")
        return TESTS[test](cell, value) if test in "=≠" else cell is not None and TESTS[test](cell, float(value))

    premise = rule["rule"].partition(" → ")[0]
    return premise == "otherwise" or all(map(meets, premise.split(" and ")))


def planted(seed, count):
    """Rows whose class follows from three rules, but for one in twenty."""
    rows = random_rows(seed, count, nominal=(0, 1), width=4)
    for row in rows[: count * 19 // 20]:
        is_high = row[2] is not None and row[2] > 0.5
        row[-1] = "z" if row[3] is None else "y" if row[0] != "a" and is_high else "x"
    return records_of(rows)


def texts(seed, count):
    chance, records = random.Random(seed), []
    for _ in range(count):
        tokens = chance.sample(["地震", "震级", "球队", "夺冠", "今天", "记者", "消息"], 3)
        label = "灾害" if {"地震", "震级"} <= {*tokens} else "体育" if "球队" in tokens else "其他"
        records.append({"label": label, "tokens": tokens})
    return records


@pytest.mark.parametrize("make", [planted, texts])
def test_the_listing_says_exactly_what_the_model_does(make):
    known, asked = make(0, 500), make(1, 200)
    rules = rules_of(known)
    for rule in rules:
        others = rules[:-1] if rule is rules[-1] else []
        matches = [one for one in known if holds(rule, one) and not any(holds(other, one) for other in others)]
        support = column(matches, "label").count(rule["class"])
        assert (rule["support"], rule["confidence"]) == (
            support,
            pytest.approx(support / max(len(matches), 1), abs=1e-6),
        )
        assert rule["certainty"] == ("certain" if rule["confidence"] > 0.75 else "possible")
    output = list(api.classify(asked, load="m.rtk", explain=True))
    for record in output:
        fired = next(rule for rule in rules if holds(rule, record))
        assert (record["explanation"], record["predicted"]) == (fired, fired["class"])
    assert len(rules) < 14 and next(api.evaluate(output, bootstrap=0))["accuracy"] > 0.93


def test_terms_that_tell_only_together():
    disasters = [rule["rule"] for rule in rules_of(texts(0, 300)) if rule["class"] == "灾害"]
    assert disasters[0] in ("地震 and 震级 → 灾害", "震级 and 地震 → 灾害")


def test_a_textbooks_table_gets_its_rules():
    assert "temperature = normal → no" in column(rules_of(flu()), "rule")
    assert [record["predicted"] for record in api.classify(flu(), load="m.rtk")][2:4] == ["yes", "no"]


def test_an_exclusive_or():
    records = records_of([[*map(str, bits), bits[0] ^ bits[1]] for bits in product((0, 1), repeat=7)])
    assert len(rules_of(records)) == 3
    assert column(api.classify(records, load="m.rtk"), "predicted") == column(records, "label")


def test_a_threshold_is_found_between_those_that_are_tried():
    rules = rules_of(records_of([[age, "old" if age > 637 else "young"] for age in range(1000)], ["age"]))
    assert rules[0]["rule"] in ("age > 637 → old", "age ≤ 637 → young") and len(rules) == 2


def test_noise_gets_hardly_a_rule_and_little_confidence():
    assert len(rules_of(records_of(random_rows(0, 400, nominal=(0, 1, 2), width=8)))) <= 4
    asked = records_of(random_rows(1, 100, nominal=(0, 1, 2), width=8))
    assert max(column(api.classify(asked, load="m.rtk"), "confidence")) < 0.75


def test_the_order_of_the_records_changes_no_rule():
    assert rules_of(planted(0, 300)) == rules_of(planted(0, 300)[::-1])


def test_alpha_says_which_rules_are_certain():
    rules = rules_of(planted(0, 500), alpha=1.0)
    assert "possible" in column(rules, "certainty")
    assert all((rule["certainty"] == "certain") == (rule["confidence"] == 1) for rule in rules)


@pytest.mark.parametrize(
    ("low", "high", "expected"), [(2, 3, 2), (0.31, 0.48, 0.4), (9800, 10300, 10000), (-1, 1, 0), (1, 1 + 2**-52, 1)]
)
def test_thresholds_are_round(low, high, expected):
    assert threshold_between(float(low), float(high)) == expected
