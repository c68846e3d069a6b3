import math
import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule
from scipy.spatial.distance import cdist

from rtk import api
from rtk.core.decision import Rule
from tests.decision_tables import squared_distance
from tests.support import column, failure, parsed, run, sample, shell

MEMBERSHIPS = ("region", "lower_of", "upper_of")


def literal(objects, near):
    """From nothing, in exact arithmetic, at α = 1/2 and β = 1/4."""
    classes, results = sorted({record["label"] for record in objects}), []
    for record in objects:
        labels = [other["label"] for other in objects if other is record or near(record, other)]
        shares = {name: Fraction(labels.count(name), len(labels)) for name in classes}
        own = shares[record["label"]]
        results.append(
            record
            | {
                "neighbours": len(labels),
                "isolated": len(labels) == 1,
                "probability": pytest.approx(float(own)),
                "region": "positive" if own > 0.5 else "negative" if own < 0.25 else "boundary",
                "lower_of": [name for name in classes if shares[name] > 0.5],
                "upper_of": [name for name in classes if shares[name] >= 0.25],
            }
        )
    return results


class Numbers(RuleBasedStateMachine):
    """A grid of tenths gives duplicates, and distances of exactly δ; the last column is constant."""

    options = (("delta", 0.5), ("scale", "none"), ("alpha", 0.5), ("beta", 0.25))

    def __init__(self):
        super().__init__()
        self.folder, self.live = tempfile.TemporaryDirectory(), {}

    def teardown(self):
        self.folder.cleanup()

    def content(self, x, y):
        return {"values": [x / 10, y / 10, 7.0]}

    def near(self, one, other):
        return sum(round(10 * (a - b)) ** 2 for a, b in zip(one["values"], other["values"])) <= 25

    def memberships(self):
        return {r["id"]: [r[name] for name in MEMBERSHIPS] for r in literal(list(self.live.values()), self.near)}

    coordinates = st.sampled_from([0, 1, 3, 4, 5, 6])
    moves = st.tuples(st.integers(0, 9), st.sampled_from(["a", "a", "b", "c", None]), coordinates, coordinates)

    @rule(moves=st.lists(moves, max_size=8), stepwise=st.booleans(), batch=st.sampled_from([1, 3, 100]))
    def change(self, moves, stepwise, batch):
        records, expected = [], []
        for name, label, x, y in moves:
            before = self.memberships()
            if label:
                self.live[name] = {"id": name, "label": label} | self.content(x, y)
                records.append(self.live[name])
            elif self.live.pop(name, None):
                records.append({"op": "remove", "id": name})
            after = self.memberships()
            expected += [
                (name, k, before.get(k), after.get(k)) for k in before | after if before.get(k) != after.get(k)
            ]
        options = dict(self.options, state=Path(self.folder.name, "state.rtk"))
        output = list(api.regions(api.Stream(records, batch), changes=stepwise, **options))
        if stepwise:
            sides = [
                [line[side] and [line[side][k] for k in MEMBERSHIPS] for side in ("before", "after")] for line in output
            ]
            found = [(line["cause"], line["id"], *pair) for line, pair in zip(output, sides)]
            assert sorted(found, key=repr) == sorted(expected, key=repr)
            output = list(api.regions([], **options))
        assert output == literal(list(self.live.values()), self.near)


class Texts(Numbers):
    """Four terms of equal weight, so that sharing two is a distance of exactly δ."""

    def content(self, x, y):
        return {"weights": dict.fromkeys([f"a{x}", f"b{x // 3}", f"c{y}", f"d{y // 3}"], 0.5) if x + y else {}}

    def near(self, one, other):
        return len(one["weights"].keys() & other["weights"].keys()) >= 2


class Mixed(Numbers):
    """A column may hold only gaps at first, and show its kind in a later run."""

    options = (("delta", 1.0), ("scale", "none"), ("alpha", 0.5), ("beta", 0.25))

    def content(self, x, y):
        return {"values": [x / 4 if x else None, "abcabc"[y - 1] if y else None, y % 2 / 4]}

    def near(self, one, other):
        return squared_distance(one["values"], other["values"], nominal=[1]) <= 1


class Embeddings(Numbers):
    """Directions on a clock of twelve hours, so that two hours are a distance of exactly δ."""

    options = (("delta", 0.5), ("alpha", 0.5), ("beta", 0.25))

    def content(self, x, y):
        return {"hour": x, "embedding": [(y + 1) * math.cos(x * math.pi / 6), (y + 1) * math.sin(x * math.pi / 6)]}

    def near(self, one, other):
        return abs(one["hour"] - other["hour"]) <= 2


TestNumbers, TestTexts, TestMixed, TestEmbeddings = (kind.TestCase for kind in (Numbers, Texts, Mixed, Embeddings))
TestNumbers.settings = TestTexts.settings = settings(max_examples=15, stateful_step_count=12)
TestMixed.settings = TestEmbeddings.settings = settings(max_examples=10, stateful_step_count=8)


@pytest.mark.parametrize(("delta", "offset"), [(0, 0), (2, 0), (5, 1e7), (1e300, 0)])
def test_many_tiles_equal_the_full_matrix(delta, offset):
    chance = np.random.default_rng(0)
    table, labels = chance.integers(0, 14, (2600, 3)) + offset, chance.integers(0, 4, 2600)
    table[0, 0] += offset
    near = cdist(table, table) <= delta
    records = [{"id": n, "label": label, "values": row} for n, (label, row) in enumerate(zip(labels, table))]
    output = list(api.regions(api.Stream(records, batch=1400), delta=delta, scale="none"))
    assert column(output, "neighbours") == near.sum(1).tolist()
    assert column(output, "probability") == pytest.approx((near & (labels[:, None] == labels)).sum(1) / near.sum(1))


def test_thresholds_from_costs():
    rule = Rule.from_costs("0,2,6,8,1,0")
    assert (rule.alpha, rule.beta) == (7 / 9, 1 / 5)
    never_defer = Rule.from_costs("0,5,6,8,7,0")
    assert never_defer.regions(np.array([0.58, 4 / 7, 0.5])).tolist() == [0, 2, 2]
    implied = Rule.from_costs(",".join(map(str, Rule.from_thresholds(0.9, 0.3).losses)))
    assert (implied.alpha, implied.beta) == (0.9, 0.3)


def test_summary():
    records = [{"id": n, "label": y, "values": [x]} for n, (y, x) in enumerate(zip("aabb", [0, 1, 2, 9]))]
    first, _ = api.regions(records, delta=1, scale="none", costs="0,2,6,8,1,0", summary=True)
    # P(a) is 1, 2/3, 1/2 and 0.
    expected = {"objects": 2, "positive": 1, "boundary": 2, "negative": 1, "accuracy": 1 / 3, "quality": 0.5}
    assert {name: first[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    # The last object is isolated, and so costs what deferring does when the classes are even.
    assert first["cost"] == pytest.approx(5 / 3 + 3 / 2 + 3 / 2)


@pytest.mark.parametrize("delta", [0, 0.5])
def test_isolated_objects_are_no_evidence_in_a_summary(delta):
    records = [{"id": n, "label": n % 2, "values": [n]} for n in range(10)]
    for line in run(f"rtk regions --delta {delta} --scale none --summary", records):
        assert (line["isolated"], line["accuracy"], line["quality"], line["cost"]) == (5, 0, 0, 2.5)


def test_pawlaks_approximations():
    chance = np.random.default_rng(0)
    rows, labels = chance.integers(0, 4, (120, 3)).tolist(), chance.integers(0, 3, 120).tolist()
    records = [{"id": n, "label": label, "values": row} for n, (label, row) in enumerate(zip(labels, rows))]
    found = [sorted({label for label, other in zip(labels, rows) if other == row}) for row in rows]
    output = run("rtk regions --delta 0 --alpha 1 --beta 0", records)
    assert column(output, "upper_of") == found
    assert column(output, "lower_of") == [classes if len(classes) == 1 else [] for classes in found]
    summary = list(api.regions(records, delta=0, alpha=1, beta=0, summary=True))
    positive = sum(len(classes) == 1 for classes in found)
    assert sum(column(summary, "positive")) == column(output, "region").count("positive") == positive
    assert sum(line["quality"] * line["objects"] for line in summary) == pytest.approx(positive, abs=1e-3)


def test_a_state_keeps_an_idf_that_was_learnt_on_the_fly():
    tokens, options = list(api.segment(sample("train"))), {"delta": 0.8, "fields": ["id", "neighbours", "probability"]}
    for part in (tokens[:20], tokens[20:-1], tokens[-1:]):
        output = list(api.regions(api.weight(part), state="s.rtk", **options))
    assert output == list(api.regions(api.weight(tokens), **options))
    assert len(list(api.regions([{"op": "remove", "id": 1}], state="s.rtk"))) == len(tokens) - 1
    assert "`rtk weight` learnt on the fly" in failure("rtk weight --paper | rtk regions --state p.rtk", tokens)


def test_the_first_run_fixes_scale_and_radius():
    fruit = sample("fruit")
    assert "too few objects (3)" in failure("rtk regions --state s.rtk", fruit[:3])
    delta = shell("rtk regions --state s.rtk", fruit[:20]).stderr.split()[-1].decode()
    done = shell("rtk regions --state s.rtk", fruit[18:])
    assert done.stderr == b"rtk regions: 2 known ids replaced\n"
    bounds = ",".join(f"{min(values)}:{max(values)}" for values in zip(*column(fruit[:20], "values")))
    assert parsed(done.stdout) == run(f"rtk regions --delta {delta} --bounds {bounds}", fruit)


@pytest.mark.parametrize(
    ("options", "record", "status", "cause"),
    [
        ("", {"id": 1, "label": "a", "values": [1]}, 1, "line 1: `values` has 1 items where 2"),
        ("", {"id": 1, "label": "a", "values": [1, "x"]}, 1, "line 1: column 2 of `values` holds numbers"),
        ("", {"op": "remove", "id": 99}, 1, "line 1: cannot remove the unknown id 99"),
        ("", {"op": "drop", "id": 1}, 1, "line 1: `op` must be"),
        ("--costs 0,7,6,8,1,0", {}, 2, "out of order"),
        ("--alpha 0.4 --beta 0.4", {}, 2, "beta must be below alpha"),
        ("--delta 0.3", {}, 2, "--delta conflicts"),
    ],
)
def test_errors_leave_the_state_alone(options, record, status, cause):
    list(api.regions(sample("fruit"), delta=0.2, state="s.rtk"))
    before = Path("s.rtk").read_bytes()
    assert cause in failure(f"rtk regions --state s.rtk {options}", [record], status)
    assert Path("s.rtk").read_bytes() == before


def test_embeddings_are_measured_when_asked_and_must_be_alike():
    records = [{"id": n, "label": n % 2, "values": [n], "embedding": [n % 2, 1 - n % 2]} for n in range(4)]
    assert column(api.regions(records, delta=0.1), "neighbours") == [1] * 4
    named = [record | {"embedding_model": "small"} for record in records]
    assert column(api.regions(named, by="embedding", delta=0.1, state="s.rtk"), "neighbours") == [2] * 4
    for change, cause in (
        ({"embedding": [1, 2, 3]}, "has 3 numbers where 2"),
        ({"embedding_model": "large"}, "is 'large' where 'small'"),
        ({"embedding": [0, 0]}, "all zeros"),
    ):
        with pytest.raises(api.DataError, match=f"line 1: .*{cause}"):
            list(api.regions([named[0] | change], state="s.rtk"))
