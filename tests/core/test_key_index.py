import numpy as np
import pytest

from rtk.core.key_index import KeyIndex
from rtk.core.terms import Terms


@pytest.mark.parametrize("seed", range(5))
def test_it_numbers_keys_as_a_dict_does_even_when_they_want_one_slot(seed):
    chance, index, known = np.random.default_rng(seed), KeyIndex(np.zeros(0, np.uint64)), {}
    for size in (0, 1, 1, 2, *chance.integers(0, 200, 20)):
        keys = np.unique(chance.integers(0, 3000, size).astype(np.uint64) << np.uint64(chance.choice([0, 0, 20])))
        keys = ~keys if seed % 2 else keys  # These crowd the last slot.
        found = index.find(keys)
        assert found.tolist() == [known.get(key, -1) for key in keys.tolist()]
        index.add(keys[found < 0])
        for key in keys[found < 0].tolist():
            known[key] = len(known)


def test_widening_puts_two_batches_in_one_numbering():
    ours, theirs = Terms.from_rows([["a", "b"], ["c"]]), Terms.from_rows([["d", "c"], ["a"]])
    both, other = ours.widened(theirs)
    assert both.lists() == ours.lists() and Terms.named(other, both.vocabulary).lists() == theirs.lists()
    assert sorted(both.vocabulary) == ["a", "b", "c", "d"]
