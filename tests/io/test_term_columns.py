"""Whole columns of terms, against the JSON library."""

import json
import re

import msgspec
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from rtk import api
from rtk.core.terms import Terms
from rtk.io import term_columns
from tests.support import parsed, sample, shell

TERMS = st.text('震地a,:{}[]0. 😀"\\\n', max_size=9) | st.text("中华人民", min_size=4, max_size=7)
WEIGHTS = st.lists(st.dictionaries(TERMS, st.integers(0, 10**6).map(lambda number: number / 10**6)), max_size=5)
NEAR_MISSES = ["[1]", '["a",1]', '["a",["b"]]', '["a", "b"]', '{"a":"b"}', '"ab"', "null", "[ ]", '{"a":0.5}']
NEAR_MISSES += ['{"a":0.123e-1}', '{"a":12345678}', '{"a":-0.12345}', '{"a":[1,2,33]}', '{"a":0.100000,"a":0.200000}']


def records(name, fields):
    return [{name: msgspec.Raw(field)} for field in fields]


def compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.lists(TERMS), max_size=5))
def test_tokens_are_read_unless_one_has_an_escape(rows):
    fields = list(map(compact, rows))
    tokens = term_columns.read_tokens(records("tokens", fields))
    assert tokens is None if b"\\" in b"".join(fields) else tokens.lists() == rows


@settings(derandomize=True, max_examples=200)
@given(WEIGHTS)
def test_weights_go_out_and_come_back_exactly(rows):
    weights = Terms.from_rows(rows).with_data(np.array([value for row in rows for value in row.values()]))
    fields = list(map(bytes, term_columns.written_weights(weights)))
    assert list(map(json.loads, fields)) == rows
    back = term_columns.read_weights(records("weights", fields))
    assert back is None if b"\\" in b"".join(fields) else list(back.dicts()) == rows


def test_any_other_form_is_left_to_the_library():
    for field in NEAR_MISSES:
        assert term_columns.read_tokens(records("tokens", [b'["a"]', field.encode()])) is None, field
        assert term_columns.read_weights(records("weights", [field.encode(), b'{"a":0.250000}'])) is None, field


def test_a_bad_line_among_good_columns_costs_only_itself():
    good = [{"id": 1, "tokens": ["a", "b"]}, {"id": 3, "tokens": ["c"]}]
    lines = b"\n".join(map(compact, [good[0], {"tokens": ["x"], "title_length": "many"}, good[1]]))
    assert parsed(shell("rtk weight --rejects bad", lines).stdout) == list(api.weight(good))
    done = shell("rtk weight", lines + b"\n{")
    assert b"line 2: `title_length`" in done.stderr and len(parsed(done.stdout)) == 2


def test_tolerance_skips_only_tokens_that_it_would_not_look_at():
    chance = np.random.default_rng(0)
    sizes = zip(chance.choice([20, 39, 40, 41, 90], 300).tolist(), chance.choice([10, 60, 300], 300).tolist())
    stories = [
        {"tokens": [f"词{start + word}" for word in chance.integers(0, kinds, count)]}
        for (kinds, count), start in zip(sizes, chance.integers(0, 20, 300) * 100)
    ]
    added = [record["upper"] for record in api.tolerance(stories)]
    assert any(added) and added == [record["upper"] for record in api.tolerance(stories, lower=True)]


def test_a_comma_may_be_a_token():
    stories = [{"tokens": [f"w{word}" for word in range(count)] + [","] * 300} for count in range(40, 60)]
    assert len(parsed(shell("rtk tolerance", b"\n".join(map(compact, stories))).stdout)) == len(stories)


def test_the_order_of_weights_makes_no_difference_to_detect():
    weighted = list(api.weight(api.segment(sample("news"))))
    shuffled = [record | {"weights": dict(sorted(record["weights"].items()))} for record in weighted]
    expected = [record["confidence"] for record in api.detect(weighted)]
    assert [record["confidence"] for record in api.detect(shuffled)] == expected
    lines = b"\n".join(map(compact, shuffled))
    as_rtk_spells_them = re.sub(rb'(?<=":)0\.\d+', lambda number: number[0].ljust(8, b"0"), lines)
    assert [record["confidence"] for record in parsed(shell("rtk detect", as_rtk_spells_them).stdout)] == expected


def test_terms_that_look_like_escapes_are_written_as_they_are():
    row = dict.fromkeys(["\\u001f", "a\\", "\\\\", "\0", '"\n"', ""], 0.5)
    weights = Terms.from_rows([row]).with_data(np.array(list(row.values())))
    assert json.loads(bytes(term_columns.written_weights(weights)[0])) == row
