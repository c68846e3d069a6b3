import numpy as np
import pytest

from rtk import api
from tests.support import run, sample


def test_it_gives_what_the_command_gives_and_leaves_its_input_alone():
    records = sample("news")
    assert list(api.detect(api.Stream(records, jobs=2), threshold=np.float64(0.2))) == run("rtk detect", records)
    assert records == sample("news")


def test_a_batch_of_one_does_not_read_ahead():
    feed = iter(sample("news"))
    assert (next(api.detect(api.Stream(feed, batch=1)))["id"], next(feed)["id"]) == (1, 2)


@pytest.mark.parametrize(
    ("command", "options"),
    [
        (api.select_features, {"method": "IG"}),
        (api.select_features, {"top": -1}),
        (api.segment, {"pos": "ns"}),
        (api.segment, {"pos": ["noun"]}),
        (api.regions, {"delta": float("nan")}),
        (api.detect, {"treshold": 0.3}),
    ],
)
def test_wrong_options_are_refused(command, options):
    with pytest.raises(api.UsageError):
        list(command(sample("news"), **options))


def test_failures_are_rtks_own():
    output = api.segment([{"text": "北京\ud83d"}, {"text": object()}])
    assert next(output)["tokens"] == ["北京"]
    with pytest.raises(api.DataError, match="line 2: object is not JSON data"):
        next(output)
    with pytest.raises(api.DataError, match="absent"):
        list(api.weight([], load="absent"))
    with pytest.raises(api.UnmetError):
        next(api.evaluate([{"label": 1, "predicted": 2}], require=["accuracy>0"]))
