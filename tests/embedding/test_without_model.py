import sys

import pytest

from rtk import api
from rtk.cli.streams import _in_small_batches
from rtk.io.lines import Chunk


@pytest.mark.parametrize(
    ("model", "cause"), [(None, "give --model"), ("./absent", "no such folder"), ("some/name", "its `embed` extra")]
)
def test_what_is_lacking_is_named(model, cause, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(api.RtkError, match=cause):
        next(api.embed([{"text": "北京"}], model=model))


def test_a_slow_command_gets_all_lines_in_small_batches_under_their_numbers():
    lines = [b"%d" % number + b" " * 3 ** (number % 11) for number in range(7, 200)]
    batches = list(_in_small_batches(Chunk("in", 7, lines, unfinished=True)))
    assert [line for batch in batches for line in batch.lines] == lines
    assert all(batch.number == int(batch.lines[0]) for batch in batches)
    assert all(len(batch.lines) == 1 or len(b"".join(batch.lines)) < 10_000 for batch in batches)
    assert [batch for batch in batches if batch.unfinished] == batches[-1:]
