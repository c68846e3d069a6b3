from pathlib import Path

import pytest

from rtk import api
from tests.support import column, labelled, sample


def shards_and_whole(command, records, **options):
    parts = [records[:9], records[9:20], records[20:]]
    for number, part in enumerate([*parts, records]):
        list(command(part, save=f"{number}.rtk", **options))
    api.merge(["0.rtk", "1.rtk", "2.rtk"], save="merged.rtk")


@pytest.mark.parametrize(
    ("command", "options"),
    [
        (api.weight, {}),
        (api.weight, {"paper": True}),
        *((api.select_features, {"method": method, "top": 12}) for method in ("chi2-star", "chi2", "ig", "df")),
    ],
)
def test_merged_counts_give_the_same_records_and_stamp(command, options):
    records = labelled(20, classes=2) + labelled(60, seed=2, classes=4)
    shards_and_whole(command, records, **options)
    asked = labelled(40, seed=1) + records
    assert list(command(asked, load="merged.rtk")) == list(command(asked, load="3.rtk"))


@pytest.mark.parametrize("paper", [False, True])
@pytest.mark.parametrize("numeric", [False, True])
def test_merged_centroids_give_the_same_predictions(paper, numeric):
    records = sample("fruit") if numeric else list(api.weight(labelled(1500, classes=4), save="idf.rtk"))
    shards_and_whole(api.classify, records, method="soft-set", paper=paper)
    merged, whole = (list(api.classify(records, load=model)) for model in ("merged.rtk", "3.rtk"))
    assert merged == whole and len(set(column(whole, "predicted"))) > 1


@pytest.mark.parametrize(
    ("command", "options", "reason"),
    [
        (api.select_features, {"method": "nmifs"}, "each NMIFS pick"),
        (api.classify, {}, "do not add up"),
        (api.classify, {"method": "knn"}, "records, not counts"),
        (api.classify, {"method": "soft-set"}, "`rtk weight` ran with other options or another model"),
        (api.detect, {}, "order of all its stories"),
        (api.tolerance, {}, "not merged"),
    ],
)
def test_the_others_are_refused_with_the_reason(command, options, reason):
    with pytest.raises(api.DataError, match=reason):
        shards_and_whole(command, labelled(40), **options)


def test_settings_must_agree():
    for top in (3, 4):
        list(api.select_features(labelled(20), top=top, save=f"{top}.rtk"))
    with pytest.raises(api.DataError, match="another --top"):
        api.merge(["3.rtk", "4.rtk"], save="merged.rtk")


def test_an_empty_shard_adds_nothing():
    tokens = list(api.segment(sample("train")))
    for name, records in (("empty.rtk", []), ("whole.rtk", tokens)):
        list(api.weight(records, save=name))
    api.merge(["empty.rtk", "whole.rtk", "empty.rtk"], save="merged.rtk")
    assert list(api.weight(tokens, load="merged.rtk")) == list(api.weight(tokens, load="whole.rtk"))


@pytest.mark.parametrize("numeric", [False, True])
def test_shards_of_one_class_merge_but_do_not_load(numeric):
    records = sample("fruit") if numeric else list(api.weight(labelled(60), save="idf.rtk"))
    records.sort(key=lambda record: record["label"])
    calls = [(api.classify, {"method": "soft-set"})] + ([] if numeric else [(api.select_features, {"top": 9})])
    for command, options in calls:
        with pytest.raises(api.DataError, match=r"needs two classes.*--shard"):
            command(records[:9], save="0.rtk", **options)
        shards_and_whole(command, records, shard=True, **options)
        assert list(command(records, load="merged.rtk")) == list(command(records, load="3.rtk"))
        with pytest.raises(api.DataError, match="`rtk merge` it"):
            list(command(records, load="0.rtk"))
        for path in Path().glob("[0-9m]*.rtk"):
            path.unlink()
