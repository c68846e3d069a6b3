"""Every stage, by the name that model files know it by. A class is imported only when it is needed."""

import importlib
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rtk.core.stage import Stage

S = TypeVar("S", bound="Stage")

CLASSIFIERS = {
    "linear": "rtk.classifiers.linear.Linear",
    "soft-set": "rtk.classifiers.soft_set.SoftSet",
    "knn": "rtk.classifiers.neighbours.Knn",
    "neighborhood": "rtk.classifiers.neighbours.Neighborhood",
    "rules": "rtk.classifiers.rules.classifier.Rules",
}
# The default stage of a preparing command bears the command's name.
STAGES = CLASSIFIERS | {
    "dedup": "rtk.copies.marker.CopyMarker",
    "segment": "rtk.text.segmenter.Segmenter",
    "select-features": "rtk.selection.selector.Selector",
    "reduct": "rtk.selection.reduct.Reduct",
    "dictionary": "rtk.selection.dictionary.DictionarySelector",
    "tolerance": "rtk.tolerance.bounded.BoundedTolerance",
    "published-tolerance": "rtk.tolerance.published.PublishedTolerance",
    "weight": "rtk.weighting.tfidf.Weighter",
    "detect": "rtk.events.detector.Detector",
    "published-detect": "rtk.events.published.PublishedDetector",
    "tune": "rtk.events.scorer.Scorer",
    "track": "rtk.events.tracker.Tracker",
    "topic-scorer": "rtk.events.tracker.TopicScorer",
    "regions": "rtk.regions.registry.Registry",
}


def stage_class(kind: str, base: type[S]) -> type[S]:
    module, _, name = STAGES[kind].rpartition(".")
    found: type = getattr(importlib.import_module(module), name)
    assert issubclass(found, base)
    return found


def kind_of(stage: "Stage") -> str:
    place = f"{type(stage).__module__}.{type(stage).__name__}"
    return next(kind for kind in STAGES if STAGES[kind] == place)
