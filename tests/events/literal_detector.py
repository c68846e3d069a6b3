"""The default detector as man/events.md defines it: dicts, and a comparison with every event. No index, no horizon."""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from rtk.text import lexicon

DAY = 86_400


@dataclass
class Entry:
    weight: float = 0
    peak: float = 0
    holders: float = 0
    lead: float = 0
    opening: float = 0


@dataclass
class Event:
    """A story is an event of one story. A feature is ("word" | "character" | "pair", what)."""

    entries: dict
    times: list
    first_time: float
    first_seen: int
    last_seen: int
    stories: int = 1
    number: int = 0


@dataclass
class Detector:
    network: object
    threshold: float = 0.2
    events: list = field(default_factory=list)
    events_with: Counter = field(default_factory=Counter)
    stories_with: Counter = field(default_factory=Counter)
    passages: dict = field(default_factory=dict)
    """For each, its events in order, with no event twice in a row."""
    copies: dict = field(default_factory=dict)
    seen: int = 0
    learnt: int = 0
    joining: float = 0.4
    nearest: float = 0
    distant: float = 0
    last_odds: float = 0

    def place(self, weights, added, time):
        """The event and the similarity of a story. `added` are the terms that tolerance gave it."""
        self.seen += 1
        own = [term for term in weights if term not in added]
        story = Event(self.entries_of(weights, own), [time], time, self.seen, self.seen)
        near = sorted(((self.likeness(story, event), event) for event in self.events), key=lambda pair: -pair[0])
        likeness = ([value for value, _ in near] + [0] * 16)[:16]
        candidates = [event for value, event in near[:6] if value > likeness[0] / 4]
        cosines = [self.measures(story, event)[0][0] for event in candidates]
        judged = []
        for rank, event in enumerate(candidates):
            evidence = [
                *np.array(self.measures(story, event)).T.ravel(),
                *self.details(story, event),
                *self.context(story, rank, candidates, cosines, likeness),
            ]
            odds = self.log_odds(evidence)
            if self.copies.get(tuple(own)) is event and (len(own) >= 20 or gap(story, event) < DAY):
                odds = max(odds, 5)
            leaning = odds + 0.05 + 2 * max(self.joining - 0.65, 0) - 0.1 * math.log(event.stories)
            judged.append((leaning, (1 / (1 + math.exp(-leaning))) ** math.log2(5), event, odds))
        similarity = max((one[1] for one in judged), default=0)
        joinable = [one for one in judged if one[1] >= self.threshold]
        *_, event, self.last_odds = max(
            joinable or judged or [(0, 0, None, -8)],
            key=lambda one: one[0] + (1.5 * math.log(one[2].stories) if joinable else 0),
        )
        event = event if joinable else None

        if event and event is self.copies.get(tuple(own)):
            event.last_seen, event.times = self.seen, story.times + event.times[:2]
        else:
            event = self.copies[tuple(own)] = self.learn(story, event, cosines, likeness)
        for passage in zip(own, own[1:], own[2:]):
            if self.passages.setdefault(passage, [])[-1:] != [event.number]:
                self.passages[passage].append(event.number)
        return event.number, similarity

    def learn(self, story, event, cosines, likeness):
        self.learnt += 1
        rate = 1 / min(self.learnt + 1, 300)
        self.nearest += rate * ((cosines[0] if cosines else 0) - self.nearest)
        self.distant += rate * (np.mean(likeness[5:]) - self.distant)
        self.joining += (bool(event) - self.joining) / min(self.learnt + 20, 300)
        return self.add(story, event)

    def rarity(self, feature):
        return 1 - math.log(max(self.events_with[feature], 1)) / math.log(len(self.events) + 8)

    def entries_of(self, weights, own):
        considered = sorted(weights, key=weights.get, reverse=True)[:100]
        discounted = dict(weights)
        for place, term in enumerate(own):
            around = [tuple(own[start : start + 3]) for start in range(max(place - 2, 0), place + 1)]
            discounted[term] /= math.sqrt(max(1, *(len(self.passages.get(passage, [])) for passage in around)))
        words = sorted(considered, key=discounted.get, reverse=True)[:60]
        length = math.hypot(*(discounted[word] for word in words))
        uses = [(("word", word), discounted[word] / length, word) for word in words]
        for word in [word for word in words[:25] if word in own]:
            following = "".join(own[own.index(word) + 1 :][:1])
            characters, after = ([c for c in text if "一" <= c <= "鿿"] for text in (word, following))
            for first, second in zip(characters, [*characters[1:], *after[:1], None]):
                share = discounted[word] / length / math.sqrt(len(characters))
                for feature, gain in [(("character", first), 1.7), (("pair", (first, second)), 0.85)][
                    : 1 + bool(second)
                ]:
                    uses.append((feature, share * gain * max(self.rarity(feature), 0.01) ** 3, word))
        entries = {}
        for feature, weight, word in uses:
            entry = entries.setdefault(feature, Entry())
            entry.weight = entry.peak = entry.weight + weight
            if word in own:
                entry.holders, entry.lead = 1, max(entry.lead, own.index(word) < 8)
                entry.opening += 1 / (1 + own.index(word)) ** 2
        return entries

    def likeness(self, story, event):
        telling = {feature: e.weight * max(self.rarity(feature), 0.01) for feature, e in story.entries.items()}
        asking = sorted(telling, key=telling.get, reverse=True)[:32]
        dot = sum(telling[feature] * event.entries[feature].weight for feature in asking if feature in event.entries)
        lengths = [math.hypot(*(entry.weight for entry in one.entries.values())) for one in (story, event)]
        return dot / math.prod(lengths) * (1 + (1 + gap(story, event) / (4 * DAY)) ** -0.5) / 2

    def views(self, event):
        """24 vectors, each a dict from features to positive numbers."""
        views = [{} for _ in range(24)]
        for feature, entry in event.entries.items():
            rarity, count = self.rarity(feature), event.stories
            weight, lead = entry.weight / count * rarity, entry.lead / count * rarity
            five = weight, entry.holders / count * rarity, lead * rarity, math.sqrt(entry.opening / count) * rarity
            values = dict(enumerate([*five, entry.peak * rarity], 5 * ["word", "character", "pair"].index(feature[0])))
            if feature[0] == "word":
                kind, uncommon = dictionary(feature[1])
                values |= {15: entry.weight / count, 16: weight * uncommon**2, 17: lead * uncommon**2}
                values |= {17 + kind: weight} if kind != lexicon.NOUN else {}
            for view, value in values.items():
                if value > 0:
                    views[view][feature] = value
        return views

    def measures(self, story, event):
        """A row for each view."""
        rows = []
        for ours, theirs in zip(self.views(story), self.views(event)):
            shared = ours.keys() & theirs.keys()
            dot = sum(ours[feature] * theirs[feature] for feature in shared)
            whole = [sum(value**2 for value in view.values()) + 1e-9 for view in (ours, theirs)]
            common = [sum(view[feature] ** 2 for feature in shared) for view in (ours, theirs)]
            shares = [math.sqrt(part / all_) for part, all_ in zip(common, whole)]
            rests = [max(all_ - part, 0) ** 0.25 for part, all_ in zip(common, whole)]
            rows.append([math.sqrt(dot / math.sqrt(math.prod(whole))), dot**0.25, *shares, *rests])
        return rows

    def details(self, story, event):
        ours, theirs = self.views(story)[0], self.views(event)[0]
        held = {f: math.sqrt(event.entries[f].holders / event.stories) for f in story.entries if f in event.entries}
        words = [feature for feature in held if feature[0] == "word"]
        telling = sorted((held[word] * self.rarity(word) * dictionary(word[1])[1] for word in words), reverse=True)
        products = [ours[word] * theirs[word] for word in words]
        only_here = [
            sum(held[f] for f in held if f[0] == kind and self.events_with[f] <= 1) for kind in ("word", "pair")
        ]
        mass = {word: ours[word] ** 2 for word in words}
        shared = sum(mass.values()) + 1e-9
        exclusive = sum(mass[word] * min(event.entries[word].holders / self.stories_with[word], 1) for word in words)
        return [
            *[*telling, 0, 0][:2],
            max(products, default=0) / (sum(products) + 1e-9),
            *map(math.log1p, only_here),
            exclusive / sum(value**2 for value in ours.values()),
            exclusive / shared,
            sum(mass[word] * math.log(self.stories_with[word] / self.events_with[word]) for word in words) / shared,
            sum(mass[word] * math.log(self.events_with[word]) for word in words) / shared,
        ]

    def context(self, story, rank, candidates, cosines, likeness):
        event, apart = candidates[rank], gap(story, candidates[rank])
        age = abs(story.first_time - event.first_time)
        rivals = [
            (cosine, other.stories) for cosine, other in zip(cosines, candidates) if other is not event and cosine
        ]
        rival_cosine, rival_stories = max(rivals, key=lambda rival: rival[0], default=(0, 1))
        nearness = likeness[rank], likeness[rank == 0], np.mean(likeness[2:5]), np.mean(likeness[5:])
        return [
            0,
            math.log(event.stories),
            *(apart / (apart + days * DAY) for days in (0.25, 4, 60)),
            age / (age + 2 * DAY),
            math.log(self.seen - event.last_seen),
            math.log((self.seen - event.first_seen) / event.stories),
            *(math.log(value + 0.01) for value in nearness),
            rival_cosine,
            math.log(rival_stories),
            self.nearest,
            math.log(self.distant + 0.01),
            min(math.log(len(self.events) + 8), 5),
        ]

    def log_odds(self, evidence):
        votes = []
        for first, second, last in zip(*self.network.layers):
            hidden = np.maximum([*evidence, 1] @ first, 0)
            hidden = np.maximum([*hidden, 1] @ second, 0)
            votes.append([*hidden, 1] @ last)
        return float(np.mean(votes))

    def add(self, story, event):
        self.stories_with.update(story.entries.keys())
        self.events_with.update(story.entries.keys() - (event.entries if event else {}).keys())
        entries = absorbed(story.entries, event.entries if event else {})
        if event:
            event.stories, event.last_seen, event.times = event.stories + 1, self.seen, story.times + event.times[:2]
        else:
            event, story.number = story, len(self.events) + 1
            self.events.append(event)
        event.entries = entries
        return event


def absorbed(ours, theirs):
    """The entries of an event, once a story has joined it."""
    entries = dict(ours)
    for feature, old in theirs.items():
        new = entries.get(feature, Entry())
        sums = (getattr(new, name) + getattr(old, name) for name in ("holders", "lead", "opening"))
        entries[feature] = Entry(new.weight + 0.95 * old.weight, max(new.peak, old.peak), *sums)
    heaviest = sorted(entries, key=lambda feature: entries[feature].weight, reverse=True)[:250]
    return {feature: entry for feature, entry in entries.items() if feature in heaviest}


def gap(story, event):
    return min(abs(story.first_time - time) for time in event.times)


@cache
def dictionary(word):
    (kind,), (rarity,) = lexicon.look_up([word])
    return int(kind), float(rarity)
