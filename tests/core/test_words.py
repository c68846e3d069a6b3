import pickle

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from rtk.core.words import Words


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.text("震地a😀 ", max_size=4), min_size=1, max_size=12), st.lists(st.integers(0, 11), max_size=20))
def test_words_are_the_same_from_strings_and_from_letters(terms, wanted):
    places = np.array(wanted, int) % len(terms)
    chosen = [terms[place] for place in places]
    for make in (lambda: Words(terms), lambda: Words.ended_by("|", "|".join([*terms, ""]))):
        assert len(make()) == len(terms) and list(make()) == list(pickle.loads(pickle.dumps(make()))) == terms
        assert make().strings_at(places) == chosen
        assert make().keys_at(places).tolist() == Words(chosen).keys().tolist()
        assert list(make().followed_by(Words(chosen))) == terms + chosen
