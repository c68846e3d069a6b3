"""The network behind `track`: `python topics.py CORPORA SCORER` fits it, and `tracking` scores it on unseen topics."""

import math
import random
import statistics
import sys
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

import events  # Through `feeds`, this settles the threads of numpy.
import feeds
import numpy as np
from tables import header, row

from rtk import api
from rtk.core.documents import Documents
from rtk.core.terms import Terms
from rtk.events import fitting
from rtk.events.tracker import LEAST_CONFIDENCE, TopicScorer, Tracker
from rtk.io.fields import read_time, to_label
from rtk.io.records import encode, parse_record
from rtk.runtime.detecting import load_scorer
from rtk.runtime.model import Model
from rtk.weighting.tfidf import Weighter

TOPICS_A_STREAM = 60
EXAMPLES_A_STREAM = 12_000
UNRELATED_DAYS, ONE_IN = 30, 5
SCHEDULES = fitting.ROUGH, fitting.ROUGH, fitting.FINAL


def members(records):
    places = defaultdict(list)
    for place, record in enumerate(records):
        if record.get("label") is not None and record["tokens"]:
            places[record["label"]].append(place)
    return places


def keywords(records, places, everywhere, chance):
    """Two to four terms that most of the topic's stories have, and few others."""
    ours = Counter(term for place in places for term in set(records[place]["tokens"]) if len(term) > 1)
    best = sorted(ours, key=lambda term: (-(ours[term] ** 2) / everywhere[term], term))[:5]
    return chance.sample(best, min(chance.randint(2, 4), len(best)))


def exercises(records):
    """Pairs of seeds and a feed. A seed's `truth` is the label of the stories that it should match."""
    chance, topics = random.Random(len(records)), members(records)
    everywhere = Counter(term for record in records for term in set(record["tokens"]))
    # Users track stories that go on, so large topics are drawn more often.
    labels = sorted(topics, key=lambda label: -(chance.random() ** (1 / len(topics[label]) ** 2)))
    labels = [label for label in labels if len(topics[label]) >= min(3, len(records) // 20)][:TOPICS_A_STREAM]
    if not labels:
        return
    for skipped in range(3 if len(records) < 1500 else 1):  # As if the topic had begun with a later story.
        seeds, taken = [], set()
        for places in (topics[label] for label in labels if len(topics[label]) > 2 * skipped):
            first = records[places[skipped]]
            title = first["tokens"][: first.get("title_length") or 10]
            words = keywords(records, places, everywhere, chance) or title
            untimed = chance.choice([first, first | {"tokens": title}]) | {"time": None}
            seeds += [[first], [chance.choice([untimed, {"label": first["label"], "tokens": words}])]]
            taken.update(places[: skipped + 1])
        if seeds:
            yield _named(seeds), [record for place, record in enumerate(records) if place not in taken]
    stories = [[records[place] for place in topics[label]] for label in labels]
    yield _named(chance.choice([own[:1], [chance.choice(own)], own[:3]]) for own in stories), records


def _named(topics):
    return [seed | {"label": number, "truth": seed["label"]} for number, seeds in enumerate(topics) for seed in seeds]


def documents(records):
    tokens = Terms.from_rows([record["tokens"] for record in records])
    titles = np.array([record.get("title_length", 0) for record in records])
    return Documents(
        [None] * len(records),
        times=[read_time(parse_record(encode([{"time": record.get("time")}]))) for record in records],
        tokens=tokens.with_data(tokens.positions() < tokens.spread(titles)),
    )


class Exercise:
    def __init__(self, seeds, feed):
        self.seeds, self.feed = documents(seeds), documents(feed)
        self.seeds.labels = [to_label(b"%d" % seed["label"]) for seed in seeds]
        Weighter().apply(self.seeds)
        Weighter().stream(self.feed)
        numbers = {label: number for number, label in enumerate(members(feed))}
        truths = {seed["label"]: seed["truth"] for seed in seeds}
        self.truths = np.array([numbers.get(truth, len(numbers)) for truth in truths.values()])
        self.labels = np.array([numbers.get(record.get("label"), -1) for record in feed])

    def judged(self, scorer, topic_scorer, room_a_story=0):
        tracker = Tracker()
        tracker.builtin, tracker.topic_scorer = scorer, topic_scorer
        tracker.watch(self.seeds)
        return tracker.judged(self.feed, True, room_a_story)

    def f1s(self, scorer, topic_scorer):
        """A match with no label counts as a false one."""
        found = self.judged(scorer, topic_scorer).confidences >= LEAST_CONFIDENCE
        about = self.labels[:, None] == self.truths
        return (2 * (found & about).sum(0) / (found.sum(0) + about.sum(0))).tolist()

    def examples(self, scorer, topic_scorer):
        """Every topic counts about alike, and a short stream less than a long one."""
        _, pairs, evidence = self.judged(scorer, topic_scorer, min(len(self.truths), 40))
        labels, truths = self.labels[pairs[:, 0]], self.truths[pairs[:, 1]]
        sizes = np.bincount(self.labels[self.labels >= 0], minlength=self.truths.max() + 1)
        about, weights = labels == truths, (sizes[truths] + 2.0) ** -0.7
        # Most pairs are plainly unrelated, and a sample of those serves for all.
        share = np.where(about, 1, np.minimum(EXAMPLES_A_STREAM / max(len(pairs), 1) + 3 * evidence[:, 0] ** 4, 1))
        kept = (labels >= 0) & (np.random.default_rng(0).random(len(pairs)) < share)
        scale = 1 / math.sqrt(max(len(self.truths), 30))
        return fitting.Examples(evidence[kept], about[kept].astype(np.float32), (weights / share * scale)[kept])


def buried(records, year):
    """Among a sample of a year's other headlines, as in a feed that is watched for long.

    Those from other months are taken to be about other things. Of the rest nothing is known.
    """
    days = {datetime.fromisoformat(record["time"]).toordinal() for record in records}
    near = {day + apart for day in days for apart in range(-UNRELATED_DAYS, UNRELATED_DAYS)}
    texts, others = {record["text"] for record in records}, []
    for other in year[len(records) % ONE_IN :: ONE_IN]:
        is_near = datetime.fromisoformat(other["time"]).toordinal() in near
        if other["text"] not in texts:
            others.append(other | {"label": None if is_near else f"other {other['id']}"})
    return sorted(records + others, key=lambda record: record["time"])


def lessons(streams, year):
    for name, records in streams.items():
        if name.startswith(("hot-", "subject")):
            yield buried(records, year)
        yield records[: feeds.SHORT_RECORDS // 2] if name in feeds.SHORT else records
        if name in ("stories", "incidents", "broadcast", "wire-a", "wire-b"):
            yield feeds.titles(records)
            yield feeds.untimed(feeds.with_notices(records[:1200]))
        if name in ("stories", "incidents", "wire-a"):
            yield from feeds.small_files(records, 8)


def fit(streams, year, scorer):
    """As in `tune`, the network learns from the topics that it grew itself."""
    segmented = (list(api.segment(records)) for records in lessons(streams, year))
    all_exercises = [Exercise(*pair) for records in segmented for pair in exercises(records)]
    topic_scorer, met = TopicScorer(), []
    for turn, schedule in enumerate(SCHEDULES):
        met = met if turn > 1 else []
        met += [exercise.examples(scorer, topic_scorer) for exercise in all_exercises]
        examples = fitting.Examples(*map(np.concatenate, zip(*met)))
        topic_scorer = TopicScorer(fitting.fit(examples, None, schedule, seed=turn))
    return topic_scorer


def tracking(found, options):
    """The network is fitted without wire, hot, and two folds of the other sets, and is scored on those.

    Each topic is followed on a detector whose scorer was fitted without its fold.
    """
    streams, scores = feeds.labelled(options.folder), defaultdict(lambda: defaultdict(list))
    scored = {name: list(api.segment(events.scored_sets(streams)[name])) for name in events.TABLE}
    others = events.without_fold(events.without_fold(streams, 0), 1)
    del others["wire"], others["hot"]
    topic_scorer = fit(others, feeds.corpus(options.folder, "hot-year"), load_scorer())
    for fold in range(events.FOLDS):
        feeds.fit(events.without_fold(streams, fold), "scorer.rtk")
        scorers = load_scorer("scorer.rtk"), topic_scorer
        for name in scored if fold < 2 else ("wire", "hot"):
            records, least = scored[name], 10 if name in ("stories", "titles") else 5
            topics = [places for places in members(records).values() if len(places) >= least]
            topics = [places for places in topics if events.fold_of(records[places[0]]) == fold]
            firsts = {places[0] for places in topics}
            feed = [record for place, record in enumerate(records) if place not in firsts]
            for kind, seeds in _kinds_of_seed(records, topics).items() if topics else ():
                scores[name][kind] += Exercise(_named([seed] for seed in seeds), feed).f1s(*scorers)
    header("Set", "Topics", *scores["stories"])
    for name, by_kind in scores.items():
        row(name, len(by_kind["First story"]), *(f"{statistics.mean(f1s):.3f}" for f1s in by_kind.values()))


def _kinds_of_seed(records, topics):
    chance, everywhere = random.Random(0), Counter(term for record in records for term in set(record["tokens"]))
    firsts = [records[places[0]] for places in topics]
    words = [keywords(records, places, everywhere, chance) for places in topics]
    return {
        "First story": firsts,
        "Without its time": [first | {"time": None} for first in firsts],
        "Keywords": [{"label": first["label"], "tokens": tokens} for first, tokens in zip(firsts, words)],
    }


if __name__ == "__main__":
    fitted = fit(feeds.labelled(sys.argv[1]), feeds.corpus(sys.argv[1], "hot-year"), load_scorer())
    Model.of(fitted).write(Path(sys.argv[2]))
