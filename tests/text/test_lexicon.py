import math
import random

import pytest

from rtk.text import lexicon


def test_the_kinds_of_some_words():
    words = {
        "地震": "NOUN",
        "四川": "PLACE",
        "发生": "OTHER",
        "多地": "OTHER",
        "村群旦": "NAME",
        "5g": "NUMBER",
        "ai": "LATIN",
    }
    assert lexicon.look_up(list(words))[0].tolist() == [getattr(lexicon, kind) for kind in words.values()]
    assert [len(part) for part in lexicon.look_up([])] == [0, 0]


def test_rarity_is_that_of_the_dictionary_or_of_chance():
    listed = lexicon.dictionary_frequencies()
    chance = random.Random(0)
    words = [word for word in chance.sample(sorted(listed), 500) + list(listed)[-3:] if min(word) > "z"]
    words += [chance.choice("不多大") + word for word in words]
    for word, rarity in zip(words, lexicon.look_up(words)[1]):
        frequency = max(listed.get(word, 0), listed.get(word[0], 0) * listed.get(word[1:], 0) // 60_000_000, 1)
        assert rarity == pytest.approx(max(1 - math.log((frequency + 1) / 2) / 12, 0)), word
