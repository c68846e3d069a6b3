"""A small model of every kind: how to learn it, and how to use it."""

from rtk import api
from tests.decision_tables import random_rows, records_of
from tests.support import labelled, sample

TOKENS, NUMBERS, TEXTS = labelled(12), sample("fruit")[:12], sample("train")[:8]
MIXED = records_of(random_rows(0, 12, nominal=[0], width=3))

_KINDS = {
    "selection": (api.select_features, TOKENS, "save", {"top": 9}),
    "tolerance": (api.tolerance, TOKENS, "state", {}),
    "published-tolerance": (api.tolerance, TOKENS, "save", {"paper": True, "theta": 2}),
    "weight": (api.weight, TOKENS, "state", {}),
    "detect": (api.detect, TOKENS, "state", {}),
    "published-detect": (api.detect, list(api.weight(TOKENS)), "state", {"paper": True}),
    "linear": (api.classify, TEXTS, "state", {}),
    "soft-set": (api.classify, TOKENS, "save", {"method": "soft-set", "features": 9}),
    "knn": (api.classify, NUMBERS, "save", {"alpha": 0.9}),
    "neighborhood": (api.classify, TOKENS, "save", {"method": "neighborhood"}),
    "rules": (api.classify, MIXED, "save", {"method": "rules", "select": "reduct"}),
    "reduct": (api.select_features, MIXED, "save", {}),
    "mixed-linear": (api.classify, MIXED, "save", {"method": "linear"}),
    "mixed-regions": (api.regions, MIXED, "state", {"delta": 1.0}),
    "regions": (api.regions, NUMBERS, "state", {"delta": 0.2}),
}


def _learner(command, records, how, options):
    return lambda path: list(command(records, **{how: path}, **options))


LEARNERS = {kind: _learner(*recipe) for kind, recipe in _KINDS.items()}


def use(kind, path):
    command, records, how, _ = _KINDS[kind]
    return list(command(records[:5], **{"load" if command is api.classify or how == "save" else "state": path}))
