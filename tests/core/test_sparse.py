from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rtk.core.arrays import count_along
from rtk.core.numbering import BREAK
from rtk.core.terms import Terms, Vocabulary

words = st.text(st.characters(codec="utf-8", exclude_characters=BREAK), max_size=12) | st.sampled_from(
    ["a", "地震", ""]
)
rows = st.lists(st.lists(words, max_size=12), max_size=8)
weights = st.lists(st.dictionaries(words, st.sampled_from([0.5, 1.0, -1.0, 2.0]), max_size=8), max_size=6)


@given(rows)
def test_numbering_gives_the_strings_back_and_each_once(rows):
    terms = Terms.from_rows(rows)
    assert terms.lists() == rows
    assert sorted(terms.vocabulary) == sorted({word for row in rows for word in row})


def test_numbering_survives_many_hash_collisions():
    row = [f"w{number % 50_000}" for number in range(120_000)]
    terms = Terms.from_rows([row])
    assert (terms.lists(), terms.width) == ([row], 50_000)


def test_rows_that_trade_characters_have_different_keys():
    keys = Terms.from_rows([["北京", "南海"], ["北海", "南京"], ["南海", "北京"]]).row_keys().tolist()
    assert keys[0] == keys[2] != keys[1]


@given(rows)
def test_distinct_counts_in_reading_order(rows):
    assert [list(row.items()) for row in Terms.from_rows(rows).distinct().dicts()] == [
        list(Counter(row).items()) for row in rows
    ]


@given(weights, st.integers(1, 4))
def test_top_keeps_the_largest_and_the_first_of_equals(rows, count):
    expected = [set(sorted(row, key=lambda term: -abs(row[term]))[:count]) for row in rows]
    assert (
        list(
            map(
                set,
                Terms.from_rows(rows).with_data(np.array([x for row in rows for x in row.values()])).top(count).lists(),
            )
        )
        == expected
    )


@given(st.lists(st.lists(words, unique=True), max_size=5))
def test_vocabulary_numbers_like_a_dict(batches):
    vocabulary, literal = Vocabulary(), {}
    for batch in batches:
        assert vocabulary.find(batch).tolist() == [literal.get(word, -1) for word in batch]
        assert vocabulary.add(batch).tolist() == [literal.setdefault(word, len(literal)) for word in batch]


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans()), max_size=30))
def test_count_along_equals_counting_one_by_one(entries):
    literal, expected = [3, 0, 0, 1, 0], []
    totals = np.array(literal)
    for column, counted in entries:
        literal[column] += counted
        expected.append(literal[column])
    columns, counted = np.array([c for c, _ in entries], int), np.array([c for _, c in entries], bool)
    assert (count_along(totals, columns, counted).tolist(), totals.tolist()) == (expected, literal)
