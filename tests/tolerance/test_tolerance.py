from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtk import api
from rtk.tolerance import bounded
from tests import literal
from tests.support import column, run, stories

documents = st.lists(st.lists(st.sampled_from("abcdefgh"), max_size=6), min_size=1, max_size=12)


def terms(*numbers):
    return [f"t{number}" for number in numbers]


def test_the_papers_worked_example():
    table = [range(1, 11), [1, 2, *range(11, 19)], [1, 2, 14, 18, *range(19, 25)], [1, *range(25, 34)]]
    output = run("rtk tolerance --paper --theta 2", [{"tokens": terms(*row)} for row in table])
    assert [set(upper) for upper in column(output, "upper")] == [{"t14", "t18"}, set(), set(), {"t2", "t14", "t18"}]
    assert output[0]["lower"] == terms(*range(3, 11))


@given(documents, st.integers(1, 3), st.sampled_from([None, 1, 3]))
def test_paper_equals_the_definition(documents, theta, window):
    records = api.Stream([{"tokens": tokens} for tokens in documents], batch=2)
    for number, record in enumerate(api.tolerance(records, paper=True, theta=theta, window=window)):
        known = documents[: (number // window + 1) * window] if window else documents
        upper, lower = literal.approximations(record["tokens"], literal.tolerance_classes(known, theta))
        assert (record["upper"], set(record["lower"])) == (pytest.approx(upper), lower)


@given(documents)
def test_default_classes_and_approximations_equal_their_definition(documents):
    records = [{"tokens": tokens} for tokens in documents]
    sets = {term: {n for n, tokens in enumerate(documents) if term in tokens} for term in "abcdefgh"}

    def tie(term, other):
        shared = len(sets[term] & sets[other])
        jaccard = shared / (len(sets[term] | sets[other]) + bounded.JACCARD_SMOOTHING)
        return jaccard if term != other and shared >= 2 and jaccard >= bounded.LEAST_JACCARD else 0

    for line in api.tolerance(records, listing=True):
        assert set(line["class"][1:]) == {other for other in sets if tie(line["term"], other)}
    Path("classes.rtk").unlink(missing_ok=True)
    for record in api.tolerance(records, lower=True, save="classes.rtk"):
        own = set(record["tokens"])
        sums = {other: sum(tie(term, other) for term in own) for other in sets.keys() - own}
        fading = 1 - len(own) / bounded.LONG_DOCUMENT
        assert record["upper"] == pytest.approx({t: s / (s + 1) * fading for t, s in sums.items() if s}, abs=1e-6)
        assert set(record["lower"]) == {term for term in own if not any(tie(term, other) for other in sums)}


def test_a_stream_learns_classes_and_keeps_them_bounded(monkeypatch):
    monkeypatch.setattr(bounded, "REFRESH_EVERY", 32)
    monkeypatch.setattr(bounded, "REMEMBERED", 64)
    uppers = column(api.tolerance(stories(640), state="state.rtk"), "upper")
    assert any(uppers) and all(0 < strength <= 1 for upper in uppers for strength in upper.values())
    known = {token for record in stories(640)[-64:] for token in record["tokens"]}
    assert set(column(api.tolerance([], load="state.rtk", listing=True), "term")) == known
