import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtk import api
from rtk.weighting import tfidf
from tests import literal
from tests.support import column, stories

documents = st.lists(st.lists(st.sampled_from("abcdefgh"), max_size=6), min_size=1, max_size=12)


@given(documents, st.sampled_from([None, 1, 4]))
def test_paper_equals_the_definition(documents, window):
    expanded = api.tolerance([{"tokens": tokens} for tokens in documents], paper=True, theta=2, window=window)
    for number, record in enumerate(api.weight(expanded, paper=True, window=window)):
        known = documents[: (number // window + 1) * window] if window else documents
        assert record["weights"] == pytest.approx(literal.weights(record["tokens"], record["upper"], known))


@given(documents)
def test_default_equals_its_formula_record_by_record(documents):
    records = [{"tokens": tokens, "title_length": 2} for tokens in documents]
    for seen, record in enumerate(api.weight(api.Stream(records, batch=5)), 1):
        tokens = record["tokens"]
        raw = {
            term: (1 + tfidf.REPEAT_GAIN * math.log(tokens.count(term)))
            * (1 + tfidf.TITLE_BOOST * (term in tokens[:2]) + tfidf.LEAD_BOOST / (1 + tokens.index(term) / 20))
            * math.log((seen + tfidf.SMOOTHING) / sum(term in other for other in documents[:seen]))
            for term in tokens
        }
        assert record["weights"] == pytest.approx({t: w / math.hypot(*raw.values()) for t, w in raw.items()}, abs=1e-6)


def test_added_terms_never_outweigh_a_documents_own():
    (record,) = api.weight([{"tokens": ["a"], "upper": {"a": 1} | {f"u{n}": 1 for n in range(50)}}])
    assert record["weights"]["a"] == pytest.approx(0.8)
    assert math.hypot(*record["weights"].values()) == pytest.approx(1, abs=1e-5)


def test_a_window_of_time_is_not_held_open_by_a_wrong_date():
    times = ["2023-05-01 08:10", None, "2023-05-01 08:50", "3732-01-01", "2023-05-01 09:10", "2023-05-01 09:20"]
    documents = [["a", "b"], ["a", "c"], ["c", "d"], ["d", "e"], ["a", "e"], ["b", "f"]]
    records = [{"time": time, "tokens": tokens} for time, tokens in zip(times, documents)]
    expected = [literal.weights(tokens, {}, documents[:end]) for tokens, end in zip(documents, [3, 3, 3, 4, 6, 6])]
    assert column(api.weight(records, paper=True, window="1h"), "weights") == list(map(pytest.approx, expected))


def test_forgetting_does_not_depend_on_batches(monkeypatch):
    remembering = list(api.weight(stories(400)))
    monkeypatch.setattr(tfidf, "PRUNE_EVERY", 50)
    monkeypatch.setattr(tfidf, "MOST_TERMS", 40)
    assert list(api.weight(api.Stream(stories(400), batch=7))) == list(api.weight(stories(400))) != remembering
