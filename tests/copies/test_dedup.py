"""All text here is model-written."""

import random
from itertools import pairwise
from pathlib import Path

import pytest

from rtk import api
from rtk.copies import marker
from rtk.copies.sketches import sketch
from rtk.runtime.model import Model
from tests.support import column, failure, run, sample

NEWS = sample("news")


def reposted(record, name):
    return record | {"id": name, "text": f"【转载】来源：晨光网 {record['text']}（责任编辑：王芳）"}


def test_a_copy_names_the_first_as_its_id_was_written_or_is_dropped():
    records = [NEWS[0] | {"id": "007"}, NEWS[1] | {"id": 0}, reposted(NEWS[0], 3), reposted(NEWS[1], 4), NEWS[2]]
    assert column(run("rtk dedup", records), "duplicate_of") == [None, None, "007", 0, None]
    assert run("rtk dedup --drop --fields id", records) == [{"id": "007"}, {"id": 0}, {"id": NEWS[2]["id"]}]


def test_a_record_without_an_id_is_named_by_its_number_and_empty_ones_are_no_copies():
    texts = ["", NEWS[0]["text"], "", NEWS[0]["text"]]
    assert column(api.dedup({"text": text} for text in texts), "duplicate_of") == [None, None, None, 2]


def test_load_marks_only_the_copies_of_the_models_records():
    list(api.dedup(NEWS[:3], save="m.rtk"))
    later = [reposted(NEWS[0], "a"), NEWS[5], NEWS[5]]
    assert column(api.dedup(later, load="m.rtk"), "duplicate_of") == [1, None, None]
    assert "conflicts" in failure("rtk dedup --load m.rtk --horizon 5", status=2)


@pytest.mark.parametrize("horizon", [1, 5, 100])
def test_it_remembers_exactly_the_last_texts_wherever_a_state_is_cut(horizon):
    chance = random.Random(horizon)
    records = [chance.choice(NEWS[:12]) | {"id": number} for number in range(200)]
    remembered, expected = [], []
    for record in records:
        expected.append(next((known["id"] for known in remembered if known["text"] == record["text"]), None))
        if expected[-1] is None:
            remembered = [*remembered, record][-horizon:]
    cuts = [0, *sorted(chance.sample(range(200), 4)), 200]
    runs = [list(api.dedup(records[start:stop], state="s.rtk", horizon=horizon)) for start, stop in pairwise(cuts)]
    assert [record["duplicate_of"] for part in runs for record in part] == expected


def test_long_texts_are_forgotten_sooner(monkeypatch):
    monkeypatch.setattr(marker, "CHARACTERS_A_TEXT", 1)
    monkeypatch.setattr(marker, "LEAST_CHARACTERS", 3 * len(NEWS[0]["text"]))
    assert column(api.dedup([*NEWS, NEWS[0], NEWS[-1]], horizon=30), "duplicate_of")[-2:] == [None, NEWS[-1]["id"]]


def test_records_may_have_tokens_of_their_own_but_need_their_text():
    record = NEWS[0] | {"tokens": ["地震"]}
    assert column(api.dedup([record, record]), "duplicate_of") == [None, record["id"]]
    with pytest.raises(api.DataError, match="no `text`"):
        list(api.dedup([{"tokens": ["地震"]}]))


def test_a_model_with_an_id_that_is_no_json_is_refused():
    (text,) = sketch([""], [NEWS[0]["text"]])
    Model.of(marker.CopyMarker(seen=1, texts=[(b'1,"label":', text)])).write(Path("m.rtk"))
    with pytest.raises(api.DataError, match="damaged model file"):
        list(api.dedup(NEWS, load="m.rtk"))
