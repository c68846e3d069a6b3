"""Scores for event detection. Topics and events are numbered from 0; -1 is no event."""

from typing import NamedTuple

import numpy as np

from rtk.core.arrays import Array, ratio


class DetectionCosts(NamedTuple):
    miss: float = 1.0
    false_alarm: float = 0.1
    p_target: float = 0.02

    def normalised(self, miss: Array, false_alarm: Array) -> Array:
        """(Cmiss·Pmiss·Pt + Cfa·Pfa·(1−Pt)) / min(Cmiss·Pt, Cfa·(1−Pt))."""
        by_miss, by_alarm = self.miss * self.p_target, self.false_alarm * (1 - self.p_target)
        return (by_miss * miss + by_alarm * false_alarm) / min(by_miss, by_alarm)


class TopicScores(NamedTuple):
    """Arrays by topic."""

    stories: Array
    event: Array
    miss: Array
    false_alarm: Array
    cost: Array


def _overlaps(topics: Array, events: Array) -> tuple[Array, Array, Array, Array]:
    """Each pair of topic and event that share stories, how many, and the size of that event."""
    found = events >= 0
    width = events.max() + 2
    pairs, shared = np.unique(topics[found] * width + events[found], return_counts=True)
    topic, event = np.divmod(pairs, width)
    return topic, event, shared, np.bincount(events[found])[event]


def by_topic(topics: Array, events: Array, costs: DetectionCosts) -> TopicScores:
    """Each topic against the event, of those that hold any of its stories, that costs it least."""
    sizes = np.bincount(topics)
    topic, event, shared, event_sizes = _overlaps(topics, events)
    miss, false_alarm = 1 - shared / sizes[topic], ratio(event_sizes - shared, len(topics) - sizes[topic])
    order = np.lexsort((costs.normalised(miss, false_alarm), topic))
    best = order[np.unique(topic[order], return_index=True)[1]]
    chosen, misses, alarms = np.full(len(sizes), -1), np.ones(len(sizes)), np.zeros(len(sizes))
    chosen[topic[best]], misses[topic[best]], alarms[topic[best]] = event[best], miss[best], false_alarm[best]
    return TopicScores(sizes, chosen, misses, alarms, costs.normalised(misses, alarms))


def bcubed(topics: Array, events: Array) -> tuple[float, float, float]:
    """Precision, recall and F1. A story with no event has no recall, and is left out of precision."""
    topic, _, shared, event_sizes = _overlaps(topics, events)
    precision = float((shared**2 / event_sizes).sum() / max(shared.sum(), 1))
    recall = float((shared**2 / np.bincount(topics)[topic]).sum() / len(topics))
    return precision, recall, 2 * precision * recall / (precision + recall) if recall else 0.0


def _entropy(counts: Array) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log(shares)).sum())


def _each_placed(events: Array) -> Array:
    """A story with no event becomes an event of its own."""
    return np.where(events >= 0, events, events.max() + np.cumsum(events < 0))


def nmi(topics: Array, events: Array) -> float:
    """Their mutual information over the arithmetic mean of their entropies."""
    events = _each_placed(events)
    entropies = _entropy(np.bincount(topics)) + _entropy(np.bincount(events))
    return max(2 * (1 - _entropy(_overlaps(topics, events)[2]) / entropies), 0.0) if entropies else 1.0


def pairwise_f1(topics: Array, events: Array) -> float:
    """Of the pairs of stories that share an event, against those that share a topic. With no pairs at all it is 1."""
    events = _each_placed(events)
    counts = _overlaps(topics, events)[2], np.bincount(topics), np.bincount(events)
    both, true, found = (int((sizes * (sizes - 1)).sum()) for sizes in counts)
    return 2 * both / (true + found) if true + found else 1.0


def first_stories(topics: Array) -> Array:
    first = np.zeros(len(topics), bool)
    first[np.unique(topics, return_index=True)[1]] = True
    return first


def first_story_errors(first: Array, called_new: Array) -> tuple[Array, Array]:
    """The rates of misses and of false alarms."""
    return (first & ~called_new).sum() / first.sum(), (~first & called_new).sum() / max((~first).sum(), 1)


def det_curve(first: Array, similarity: Array) -> tuple[Array, Array]:
    """Miss and false alarm rates at every threshold under which a story is called new. NaN is never new."""
    order = np.argsort(similarity)[: np.count_nonzero(~np.isnan(similarity))]
    cuts = np.append(np.unique(similarity[order], return_index=True)[1], len(order))
    found = np.append(0, np.cumsum(first[order]))[cuts]
    return 1 - found / first.sum(), (cuts - found) / max((~first).sum(), 1)
