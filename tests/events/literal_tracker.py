"""`track` for one topic, as man/events.md defines it, on top of the literal detector."""

import math
from collections import Counter
from copy import deepcopy
from dataclasses import replace

import numpy as np

from tests.events.literal_detector import DAY, Detector, Event, absorbed, dictionary


class Tracker:
    def __init__(self, detector, network, weights, time):
        self.detector, self.judge = detector, Detector(network)
        weights = {term: weight * (0.2 + dictionary(term)[1]) for term, weight in weights.items()}
        self.seed = Event(absorbed(detector.entries_of(weights, list(weights)), {}), [time], time, 0, 0)
        self.matched = None
        self.matches_by_event = Counter()

    def confidence(self, weights, time):
        detector = self.detector
        passages = deepcopy(detector.passages)
        story = Event(detector.entries_of(weights, list(weights)), [time], time, 0, 0)
        near = [(detector.likeness(story, event), event, event.stories) for event in detector.events]
        near = sorted((one for one in near if one[0] > 0), key=lambda one: -one[0])[:16]
        opened = len(detector.events)
        number, _ = detector.place(weights, {}, time)
        story.entries = replace(detector, passages=passages).entries_of(weights, list(weights))
        if max(self.likeness(story, part) for part in filter(None, (self.seed, self.matched))) < 0.035:
            return 0

        seed = self.seed_as_of_now()
        evidence = [*self.of_a_pair(story, seed), *self.of_a_pair(story, self.matched or seed)]
        evidence += self.context(story, near, number, new=number > opened)
        confidence = 1 / (1 + math.exp(-self.judge.log_odds(evidence)))
        if time >= self.seed.first_time - 3 * DAY:
            self.matches_by_event[number] += confidence if confidence >= 0.1 else 0
            if confidence >= 0.5:
                old = self.matched or Event({}, [], time, 0, 0, stories=0)
                entries, times = absorbed(story.entries, old.entries), [time, *old.times[:2]]
                self.matched = Event(entries, times, time, 0, detector.seen, old.stories + 1)
        return confidence

    def likeness(self, story, event):
        theirs = {feature: e.weight * self.detector.rarity(feature) ** 2 for feature, e in event.entries.items()}
        dot = sum(entry.weight * theirs.get(feature, 0) for feature, entry in story.entries.items())
        return dot / math.hypot(*theirs.values()) / math.hypot(*(entry.weight for entry in story.entries.values()))

    def seed_as_of_now(self):
        detector, entries = self.detector, self.seed.entries
        factors = {feature: max(detector.rarity(feature), 0.01) ** 3 for feature in entries}
        words = [feature for feature in entries if feature[0] == "word"]
        for word in words:
            factors[word] = max(1 - math.log(detector.stories_with[word] + 1) / math.log(detector.learnt + 8), 0.01)
        scale = math.hypot(*(entries[word].weight for word in words))
        scale /= math.hypot(*(entries[word].weight * factors[word] for word in words))
        scaled = {
            feature: replace(e, weight=e.weight * factors[feature] * scale, peak=e.peak * factors[feature] * scale)
            for feature, e in entries.items()
        }
        return replace(self.seed, entries=scaled)

    def of_a_pair(self, story, event):
        return [*np.array(self.detector.measures(story, event)).T.ravel(), *self.detector.details(story, event)]

    def context(self, story, near, number, new):
        detector, time = self.detector, story.first_time
        shares = [(likeness, min(self.matches_by_event[event.number] / size, 1)) for likeness, event, size in near]
        size = next((size for _, event, size in near if event.number == number), 0)
        matches = self.matches_by_event[number] if size else 0
        share, joining = min(matches / max(size, 1), 1), 1 / (1 + math.exp(-detector.last_odds))
        from_seed = abs(time - self.seed.first_time)
        from_latest = min(abs(time - other) for other in (self.matched or self.seed).times)
        return [
            0,
            math.log1p(self.matched.stories if self.matched else 0),
            bool(self.matched),
            math.log(detector.seen - self.matched.last_seen + 1) if self.matched else 0,
            1,
            from_seed / (from_seed + DAY) * (time < self.seed.first_time),
            *(from_seed / (from_seed + days * DAY) for days in (0.25, 4, 60)),
            1,
            *(from_latest / (from_latest + days * DAY) for days in (0.25, 4, 60)),
            *(new, joining, share, share * joining, (1 - share) * joining * bool(size)),
            *(math.log1p(size), math.log1p(matches)),
            math.sqrt(max((likeness * part for likeness, part in shares), default=0)),
            math.sqrt(max((likeness * (1 - part) for likeness, part in shares), default=0)),
            math.log(sum(likeness for likeness, _ in shares[5:]) / 11 + 0.01),
            *(detector.nearest, detector.joining, math.log(detector.distant + 0.01)),
            min(math.log(len(detector.events) + 8), 5),
            0,
        ]
