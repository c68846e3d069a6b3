"""Unlabelled records and embeddings help where they can, and else change nothing."""

import random
from pathlib import Path

import numpy as np
import pytest

from rtk import api
from rtk.runtime import unlabelled
from tests.support import EXAMPLES, column, failure, jsonl, labelled, noticed, sample


def topical(count, seed, weights=(1, 1, 1), subject="t"):
    """Each class has so many terms that a few labelled records show only some of them."""
    chance = random.Random(seed)
    records = []
    for number, label in enumerate(chance.choices(range(3), weights, k=count)):
        leanings = [label if chance.random() < 0.7 else chance.randrange(3) for _ in range(6)]
        weighted = {f"{subject}{leaning}x{chance.randrange(150)}": 0.4 for leaning in leanings}
        records.append({"id": f"{seed}-{number}", "label": f"c{label}", "weights": weighted})
    return records


FEW, ARCHIVE, ASKED = topical(60, 0), topical(600, 1), topical(400, 2)


def answers(records, archive=None, asked=ASKED, **options):
    if archive is not None:
        Path("archive").write_bytes(jsonl(archive))
        options["unlabelled"] = "archive"
    model = options.get("state", "m.rtk")
    list(api.classify(records, **options if "state" in options else options | {"save": model}))
    return list(api.classify(asked, load=model))


def accuracy(output):
    return np.mean([record["predicted"] == record["label"] for record in output])


@pytest.mark.parametrize("archive", [ARCHIVE, topical(600, 1, weights=(6, 2, 1))], ids=["even", "skewed"])
def test_unlabelled_records_help_and_confidence_stays_calibrated(archive):
    output = answers(FEW, archive)
    assert accuracy(output) > accuracy(answers(FEW)) + 0.1
    assert np.mean(column(output, "confidence")) == pytest.approx(accuracy(output), abs=0.1)


def test_neither_the_labels_of_the_archive_nor_its_order_or_copies_matter():
    spoilt = [record | {"label": [{}], "id": 0} for record in [*ARCHIVE[::-1], *ARCHIVE[:50], *FEW]]
    assert answers(FEW, spoilt) == answers(FEW, ARCHIVE)


@pytest.mark.parametrize("records", [FEW, FEW[:1] + FEW[2:3]], ids=["held-out", "one-a-class"])
@pytest.mark.parametrize("archive", [topical(300, 1, subject="other"), [{"weights": {}}], []], ids=len)
def test_a_useless_archive_changes_nothing(records, archive, caplog):
    assert answers(records, archive) == answers(records)
    assert "did not favour the unlabelled" in caplog.text


def test_a_state_keeps_a_bounded_sample_of_the_archive(monkeypatch, caplog):
    monkeypatch.setattr(unlabelled, "MOST_BYTES", 45_000)
    answers(FEW[:30], ARCHIVE[:400], state="s.rtk")
    answers(FEW[30:50], ARCHIVE[300:], state="s.rtk")
    assert answers(FEW[50:], state="s.rtk") == answers(FEW, ARCHIVE) != answers(FEW)
    assert "archive: learning from a sample of" in caplog.text


def test_folds_learn_from_the_archive_but_not_from_their_own_copies_in_it():
    def folded(archive):
        Path("archive").write_bytes(jsonl(archive))
        return list(api.classify(records, folds=2, unlabelled="archive"))

    records = topical(140, 0)
    assert accuracy(folded(ARCHIVE)) > accuracy(api.classify(records, folds=2)) + 0.1
    assert folded(records) == list(api.classify(records, folds=2))


def test_a_seed_deals_other_folds():
    usual, first, second = (
        column(api.classify(FEW, folds=2, **seed), "fold") for seed in ({}, {"seed": 1}, {"seed": 0})
    )
    assert usual == first != second


def test_a_bad_line_of_the_archive_is_named_or_set_aside():
    Path("archive").write_bytes(jsonl(sample("test")) + b"{bad\n")
    command = f"rtk classify --save m.rtk --unlabelled archive {EXAMPLES}/keywords.jsonl"
    assert "archive: line 17: malformed JSON" in failure(command) and not Path("m.rtk").exists()
    noticed(f"{command} - --rejects bad", b"[]\n")
    assert Path("bad").read_bytes() == b"[]\n{bad\n"


@pytest.mark.parametrize(
    ("records", "options", "cause"),
    [
        (FEW, {"save": "m.rtk", "unlabelled": "a", "method": "knn"}, "needs text and --method linear"),
        (sample("fruit"), {"folds": 2, "unlabelled": "a", "method": "linear"}, "needs text"),
        (FEW, {"load": "m.rtk", "unlabelled": "a"}, "does not go with --load"),
        (FEW, {"save": "a", "unlabelled": "a"}, "also uses that file"),
        (FEW, {"save": "m.rtk", "seed": 3}, "--seed needs --folds"),
    ],
)
def test_options_that_would_do_nothing_are_refused(records, options, cause):
    with pytest.raises(api.UsageError, match=cause):
        list(api.classify(records, **options))


def test_with_few_labels_accepted_answers_are_as_right_as_promised():
    """Some labels are wrong, however clear their terms."""
    chance = random.Random(0)
    noisy = [r | {"label": f"c{chance.randrange(3)}"} if chance.random() < 0.06 else r for r in labelled(1400)]
    output = [one for start in range(0, 800, 100) for one in answers(noisy[start : start + 100], asked=noisy[1000:])]
    accepted = [record for record in output if record["confidence"] > 0.9]
    assert len(accepted) > 100 and accuracy(accepted) > 0.9


def embedded(records, signal=1.5, **fields):
    chance = np.random.default_rng(len(records))
    points = [chance.normal(size=8) + signal * (np.arange(8) % 3 == int(record["label"][1])) for record in records]
    return [record | {"embedding": point.round(3).tolist(), **fields} for record, point in zip(records, points)]


def test_a_telling_embedding_is_blended_in():
    asked = [*embedded(ASKED), embedded(ASKED)[0] | {"weights": {}}]
    output = answers(embedded(FEW), asked=asked)
    assert list(api.classify(api.Stream(asked[:20], batch=1), load="m.rtk")) == output[:20]
    assert accuracy(output) > accuracy(answers(FEW)) + 0.15 and output[-1]["predicted"]
    assert accuracy(api.classify(embedded(FEW), folds=3)) > accuracy(api.classify(FEW, folds=3)) + 0.15


def test_a_useless_embedding_costs_nothing_and_is_not_asked_for(caplog):
    assert answers(embedded(FEW, signal=0)) == answers(FEW)
    assert answers(embedded(ARCHIVE, signal=0)) == answers(ARCHIVE)
    assert "did not favour `embedding`" in caplog.text


def test_a_state_keeps_embeddings_and_takes_them_up_once_they_prove_useful():
    records, asked = embedded(FEW), embedded(ASKED)
    answers(records[:4], state="s.rtk")
    edits = [*records[4:], {"op": "remove", "id": records[0]["id"]}]
    assert answers(edits, asked=asked, state="s.rtk") == answers(records[1:], asked=asked)


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (ASKED[0], "no `embedding` field"),
        (ASKED[0] | {"embedding": [1, 2]}, "has 2 numbers where 8"),
        (embedded(ASKED[:1], embedding_model="large")[0], "is 'large' where 'small'"),
    ],
)
def test_a_model_refuses_an_embedding_of_another_kind(record, cause):
    records = embedded(FEW, embedding_model="small")
    with pytest.raises(api.DataError, match=f"line 1: .*{cause}"):
        answers(records, asked=[record])
    with pytest.raises(api.DataError, match=f"line 61: .*{cause}"):
        answers([*records, record])


def test_embeddings_are_not_passed_over_in_silence():
    with pytest.raises(api.DataError, match="line 2: it has an `embedding`, but the first"):
        answers([FEW[0], *embedded(FEW)])


def test_a_first_labelled_record_does_not_undo_what_keywords_gained():
    keywords = [{"label": f"c{n}", "weights": {f"t{n}x{term}": 0.3 for term in range(10)}} for n in range(3)]
    assert min(accuracy(answers(keywords + FEW[:count], ARCHIVE)) for count in (0, 1, 3)) > 0.8
