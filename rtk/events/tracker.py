"""The stage behind `track`: a detector that also follows the user's topics."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rtk.core.arrays import DECIMALS, Array, require
from rtk.core.documents import Documents, Label
from rtk.core.stage import Stage
from rtk.events import following, topics
from rtk.events.detector import Detector, own_terms
from rtk.events.following import Watch
from rtk.events.keywords import Spelt
from rtk.events.placing import Placements, Scratch
from rtk.events.scorer import Network
from rtk.events.sifting import by_dictionary
from rtk.events.topics import MATCHES, SEEDS, Board, Topic

LEAST_CONFIDENCE = 0.3
MOST_KEYWORDS = 6
"""A seed with more terms is a story."""


@dataclass
class TopicScorer(Stage):
    command = "track"

    network: Network = field(default_factory=lambda: Network.by_cosine(following.WIDTH))

    def validate(self) -> None:
        require(self.network.width == following.WIDTH, "network")


class Judged(NamedTuple):
    """Of a batch: stories × topics; and if asked, the story, topic and evidence of the pairs that were judged."""

    confidences: Array
    pairs: Array
    evidence: Array


@dataclass
class Tracker(Detector):
    command = "track"
    settings = ()
    decisions = ("least_confidence",)

    least_confidence: float = LEAST_CONFIDENCE
    topics: list[Topic] = field(default_factory=list)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.topic_scorer = TopicScorer()  # Whoever runs it supplies the real one.
        self._board: Board | None = None

    def validate(self) -> None:
        super().validate()
        require(len({topic.name for topic in self.topics}) == len(self.topics), "topics")
        for topic in self.topics:
            topic.check(len(self.vocabulary))

    def has_learnt(self) -> bool:
        return True

    @property
    def board(self) -> Board:
        if self._board is None:
            self._board = Board(self.topics)
        return self._board

    def watch(self, seeds: Documents) -> None:
        """Follow the topics of these seeds, and no others. One whose seeds are as before keeps what it has learnt.

        Their `labels` name the topics. Their weights have no IDF, since the feed has yet to be read.
        """
        known = {topic.name: topic for topic in self.topics}
        self.topics, self._board = [], None
        rows, places = [], []
        for name, own_rows in _rows_by_name(seeds.labels).items():
            topic = _topic_of(name, seeds.take(np.array(own_rows)))
            if name in known and known[name].digest == topic.digest:
                topic = known[name]
            else:
                rows += own_rows
                places += [len(self.topics)] * len(own_rows)
            self.topics.append(topic)
        if rows:
            fresh = seeds.take(np.array(rows))
            weights = by_dictionary(fresh.weights.with_data(np.abs(fresh.weights.data)))
            batch = self.stories_of(weights, weights.sizes, np.array(fresh.times), np.zeros(len(rows), np.int64), True)
            topics.plant(self.board.workspace(self.work), batch, np.array(places), Scratch.of(self.work))

    def warm_up(self) -> None:
        self.judged(Documents(), learn=False)

    def run(self, documents: Documents, learn: bool) -> None:
        confidences = self.judged(documents, learn).confidences.round(DECIMALS)
        found: list[dict[str, float]] = [{} for _ in range(len(documents))]
        rows, places = np.nonzero((confidences >= self.least_confidence) & (confidences > 0))
        matches = zip(confidences[rows, places].tolist(), rows.tolist(), places.tolist())
        for confidence, row, place in sorted(matches, key=lambda match: -match[0]):
            found[row][str(self.topics[place].name)] = confidence
        documents.answers = {"topics": found}

    def judged(self, documents: Documents, learn: bool, room_a_story: int = 0) -> Judged:
        """`room_a_story` is for the evidence, which only fitting needs."""
        policy, board = self.policy(self.judge.joining, learn), self.board
        has_keywords, confidences = self._has_keywords(documents), np.zeros((len(documents), len(self.topics)))
        all_pairs, all_evidence = [], []
        for span, batch in self.batches(documents, learn):
            room = room_a_story * len(batch.times)
            pairs, evidence = np.full((room, 2), -1), np.zeros((room + 1, following.WIDTH), np.float32)
            layers, work = self.topic_scorer.network.layers, board.workspace(self.work)
            watch = Watch(work, board.followed, layers, has_keywords[span], confidences[span], evidence, pairs)
            out = Placements.blank(len(batch.times), with_evidence=False)
            following.follow(self.work, batch, policy, Scratch.of(self.work), out, watch)
            used = np.flatnonzero(pairs[:, 0] >= 0)
            all_pairs.append(pairs[used] + np.array([span.start, 0]))
            all_evidence.append(evidence[used])
        return Judged(confidences, np.concatenate(all_pairs), np.concatenate(all_evidence))

    def _has_keywords(self, documents: Documents) -> Array:
        """Stories × topics: whether the story has all the keywords of one of the topic's seeds."""
        found = np.zeros((len(documents), len(self.topics)), bool)
        lists = [(place, keywords) for place, topic in enumerate(self.topics) for keywords in topic.keywords]
        if not lists or not len(documents):
            return found
        stories = Spelt(own_terms(documents))
        for place, keywords in lists:
            found[:, place] |= np.all([stories.holding(keyword) for keyword in keywords], axis=0)
        return found

    def forget_words(self) -> None:
        self.vocabulary = self.memory.forget_unused(self.vocabulary, self.board.entries)

    def learnt_counts(self) -> dict[str, object]:
        return {"records": self.seen, "topics": len(self.topics)}

    def listing(self) -> Iterator[dict[str, object]]:
        for topic in self.topics:
            seeds, matches = topic.events[SEEDS], topic.events[MATCHES]
            part = MATCHES if matches["stories"] else SEEDS
            size = topic.events["stop"][part] - topic.events["start"][part]
            yield {
                "topic": topic.name,
                "seeds": int(seeds["stories"]),
                "learnt_from": int(matches["stories"]),
                "terms": self.heaviest_words(topic.entries[part, :size]),
            }


def _rows_by_name(names: list[Label | None]) -> dict[Label, list[int]]:
    rows: dict[Label, list[int]] = {}
    for row, name in enumerate(names):
        assert name is not None
        rows.setdefault(name, []).append(row)
    return rows


def _topic_of(name: Label, seeds: Documents) -> Topic:
    terms = seeds.weights.lists()
    digest = hashlib.sha1(repr((terms, seeds.times)).encode()).digest()
    return Topic(name, digest, [few for few in terms if len(few) <= MOST_KEYWORDS])
