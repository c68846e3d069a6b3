from pathlib import Path

import pytest

from rtk import api
from tests.support import failure, labelled, sample, shell


def keep(records):
    list(api.classify(records, state="s.rtk"))


@pytest.mark.parametrize("records", [sample("train"), labelled(40), sample("fruit")], ids=["text", "tokens", "values"])
def test_a_corrected_state_is_the_model_of_the_corrected_records(records):
    keep([records[0] | {"label": "wrong"}, *records[1:]])
    done = shell("rtk classify --state s.rtk", [{"op": "remove", "id": records[1]["id"]}, records[0]])
    assert (done.returncode, done.stderr) == (0, b"rtk classify: 1 known id replaced\n")
    keep([{"op": "remove", "id": records[2]["id"]}, records[1], {"op": "remove", "id": records[1]["id"]}])
    list(api.classify([*records[3:], records[0]], save="m.rtk"))
    assert list(api.classify(records, load="s.rtk")) == list(api.classify(records, load="m.rtk"))


def test_records_without_an_id_all_stay():
    keep([{"label": label, "values": [0]} for label in "aab"])
    keep([{"label": "b", "values": [0]}] * 2)
    keep([{"label": "a", "values": [0]}] * 2)
    assert next(api.classify([{"values": [0]}], load="s.rtk"))["predicted"] == "a"


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([{"op": "remove", "id": 999}], "line 1: cannot remove the unknown id 999"),
        ([{"op": "remove"}], "line 1: no `id` field"),
        ([{"op": "drop", "id": 1}], "line 1: `op` must be"),
        ([{"op": "remove", "id": record["id"]} for record in sample("train")], "nothing to learn from"),
        (
            [record | {"id": n + 1} for n, record in enumerate(sample("test"))],
            "16 of 16 records have the id of another",
        ),
    ],
)
def test_a_wrong_edit_leaves_the_state_alone(records, cause):
    keep(sample("train"))
    before = Path("s.rtk").read_bytes()
    assert cause in failure("rtk classify --state s.rtk", records)
    assert Path("s.rtk").read_bytes() == before
