import math
from pathlib import Path

import pytest
from scipy.stats import chi2_contingency
from sklearn.metrics import mutual_info_score

from rtk import api
from tests.support import column, labelled, run


def listed(records, **options):
    return list(api.select_features(records, listing=True, **options))


def presence(records):
    return {term: [term in r["tokens"] for r in records] for term in sorted({t for r in records for t in r["tokens"]})}


def bits(one, other):
    return mutual_info_score(one, other) / math.log(2)


def test_the_chi2_check():
    records = [{"label": label, "tokens": tokens} for label, tokens in zip("aabb", [["t"], ["t"], [], []])]
    assert run("rtk select-features --method chi2 --list", records) == [{"term": "t", "score": 4, "class": "a"}]


@pytest.mark.parametrize("seed", range(3))
def test_scores_equal_their_definitions(seed):
    records = labelled(60, seed)
    labels, held = column(records, "label"), presence(records)

    def chi2(term):
        pairs = [[(has, label == name) for has, label in zip(held[term], labels)] for name in set(labels)]
        tables = [[[cells.count((a, b)) for a in (0, 1)] for b in (0, 1)] for cells in pairs]
        return [chi2_contingency(table, correction=False).statistic for table in tables]

    for options, score in [
        ({"method": "chi2"}, lambda term: max(chi2(term))),
        ({"method": "chi2", "combine": "mean"}, lambda term: sum(chi2(term)) / 3),
        ({}, lambda term: max(chi2(term)) * math.log(60 / sum(held[term]))),
        ({"method": "ig"}, lambda term: bits(held[term], labels)),
        ({"method": "df"}, lambda term: sum(held[term])),
    ]:
        best = sorted(held, key=lambda term: -round(score(term), 9))[:10]
        lines = listed(records, top=10, **options)
        assert (column(lines, "term"), column(lines, "score")) == (best, pytest.approx(list(map(score, best))))


@pytest.mark.parametrize("seed", range(3))
def test_nmifs_equals_the_greedy_definition(seed):
    records = labelled(30, seed)
    for record in records:
        record["tokens"] += ["all"] + ["twin"] * ("t0x0" in record["tokens"])
    held, chosen = presence(records), {}
    relevance = {term: bits(held[term], column(records, "label")) for term in held}
    entropy, overlap = {term: bits(held[term], held[term]) for term in held}, dict.fromkeys(held, 0)
    while len(chosen) < len(held):
        gains = {term: relevance[term] - overlap[term] / max(len(chosen), 1) for term in held if term not in chosen}
        best = max(gains, key=lambda term: round(gains[term], 9))
        chosen[best] = gains[best]
        for term in held:
            overlap[term] += bits(held[term], held[best]) / (min(entropy[term], entropy[best]) or math.inf)
    lines = listed(records, method="nmifs")
    assert (column(lines, "term"), column(lines, "score")) == (list(chosen), pytest.approx(list(chosen.values())))


def test_a_quota_gives_each_class_its_share():
    lines = listed(labelled(200), top=6, combine="quota")
    assert sorted(column(lines, "class")) == ["c0", "c0", "c1", "c1", "c2", "c2"]


def test_synonyms_become_one_feature():
    Path("synonyms").write_text("电脑，计算机 PC\n")
    records = [{"label": n // 2, "tokens": [term]} for n, term in enumerate(["计算机", "pc", "球", "队"])]
    output = api.select_features(records, top=1, synonyms="synonyms", save="features.rtk")
    assert column(output, "tokens") == [["电脑"], ["电脑"], [], []]


def test_rewriting_tokens_drops_what_was_derived_from_them():
    record = {"tokens": ["qqzv", "地震", "救援"], "title_length": 2, "upper": {}, "lower": [], "weights": {}}
    (output,) = api.select_features([record], method="dictionary")
    assert output == {"tokens": ["地震", "救援"], "title_length": 1, "prepared": output["prepared"]}
    Path("words").write_text("QQZV 3\n")
    assert column(api.select_features([record], dictionary="words"), "tokens") == [["qqzv"]]
