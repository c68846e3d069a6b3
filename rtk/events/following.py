"""The loop of `track`: the detector places a story, and then a network judges it against each topic.

The network sees the detector's evidence twice, for the topic's seeds and for its matches so far. It also sees where the
detector put the story, and how much of that event and of its rivals was about the topic. No topic sees another.
"""

import math
from typing import NamedTuple

import numpy as np

from rtk.core.arrays import Array
from rtk.core.extent import DAY
from rtk.events import evidence, index, placing, scorer, stories, topics
from rtk.events.base import IMPLAUSIBLE_GAP
from rtk.events.compiled import compiled, inner
from rtk.events.evidence import OF_A_PAIR
from rtk.events.memory import NOWHERE, Row, Workspace
from rtk.events.placing import Placements, Policy, Scratch
from rtk.events.topics import FOLLOWED_EVENTS, MATCHES, SEEDS

CONTEXT = 28
WIDTH = 2 * OF_A_PAIR + CONTEXT
LEAST_LIKENESS = 0.035
"""Of a story and a topic, for the network to be asked at all."""
SURE = 0.5
"""A topic takes in the stories that match it with this confidence."""
NOTED = 0.1
LEAD_UP = 3 * DAY
"""A topic learns nothing from a story that came longer before its first seed: that is where drift would begin."""
WITH_KEYWORDS = 0.75
"""The least confidence for a story that has all the keywords of a seed."""


class Watch(NamedTuple):
    work: Workspace
    followed: Array
    layers: scorer.Layers
    has_keywords: Array
    confidences: Array
    """Both are stories × topics."""
    evidence: Array
    """Of the pairs that were judged, as far as there is room. The last row is scratch."""
    pairs: Array
    """The story and the topic of each."""


@compiled
def follow(
    work: Workspace, batch: stories.Stories, policy: Policy, scratch: Scratch, out: Placements, watch: Watch
) -> None:
    judged, count = 0, len(watch.followed)
    by_network = np.zeros(count)
    for row in range(len(batch.times)):
        if not placing.place_story(work, batch, row, policy, scratch, out):
            continue
        story, answer = watch.work.events[2 * count], out.answers[row]
        stories.write_story(watch.work, batch, row, story, scratch.heaviest, scratch.places)
        evidence.view_story(watch.work, story, scratch.comparison)
        least = LEAST_LIKENESS * index.length_of(watch.work, story)
        for topic in range(count):
            seeds, matched = watch.work.events[2 * topic + SEEDS], watch.work.events[2 * topic + MATCHES]
            has_keywords, by_network[topic] = watch.has_keywords[row, topic], 0
            if has_keywords or _projection(watch.work, matched) >= least or _projection(watch.work, seeds) >= least:
                found = watch.evidence[judged]
                _compare(watch.work, story, seeds, matched, scratch, found)
                _context(work, story, answer, seeds, matched, watch.followed[topic], scratch, found[2 * OF_A_PAIR :])
                found[WIDTH - 1] = has_keywords
                odds = scorer.log_odds(watch.layers, found, scratch.first_units, scratch.second_units)
                by_network[topic] = 1 / (1 + math.exp(-odds))
                if judged < len(watch.pairs):
                    watch.pairs[judged, 0], watch.pairs[judged, 1] = row, topic
                    judged += 1
            watch.confidences[row, topic] = max(by_network[topic], WITH_KEYWORDS if has_keywords else 0)
        stories.put_down(watch.work, story)
        if policy.learn:
            _learn(watch, story, answer.event, by_network, scratch)


@inner
def _learn(watch: Watch, story: Row, event: int, confidences: Array, scratch: Scratch) -> None:
    for topic in range(len(confidences)):
        if story.first_time < watch.work.events[2 * topic + SEEDS].first_time - LEAD_UP:
            continue
        if confidences[topic] >= NOTED:
            _note(watch.followed[topic], event, confidences[topic])
        if confidences[topic] >= SURE:
            topics.take_in(watch.work, story, watch.work.events[2 * topic + MATCHES], scratch)


@inner
def _compare(work: Workspace, story: Row, seeds: Row, matched: Row, scratch: Scratch, found: Array) -> None:
    """Until there are matches, the seeds stand in for them."""
    evidence.compare(work, story, topics.weighed_afresh(work, seeds), scratch.comparison, found)
    if matched.stories:
        evidence.compare(work, story, matched, scratch.comparison, found[OF_A_PAIR:])
    else:
        for place in range(OF_A_PAIR):
            found[OF_A_PAIR + place] = found[place]


@inner
def _projection(work: Workspace, event: Row) -> float:
    """Of the story onto the event, whose features count by their rarity as it is now."""
    dot, square, ceiling = 0.0, 1e-12, stories.ceiling_of(work)
    for entry in work.entries[event.start : event.stop]:
        feature = work.features[entry.feature]
        weight = entry.weight * (1 - feature.log_events / ceiling) ** 2
        square += weight * weight
        if feature.asked != NOWHERE:
            dot += weight * work.entries[feature.asked].weight
    return dot / math.sqrt(square)


@inner
def _context(
    work: Workspace, story: Row, answer: Row, seeds: Row, matched: Row, followed: Array, scratch: Scratch, found: Array
) -> None:
    search, stream = scratch.search, work.stream[0]
    own_share = own_size = own_matches = ally = rival = 0.0
    for rank in range(index.NEAR_EVENTS):
        if search.likeness[rank] > 0:
            event = work.events[search.rows[rank]]
            earlier = max(event.stories - (event.last_seen == story.last_seen), 1)
            matches = _matches(followed, event.number)
            share = min(matches / earlier, 1)
            ally, rival = max(ally, share * search.likeness[rank]), max(rival, (1 - share) * search.likeness[rank])
            if event.number == answer.event:
                own_share, own_size, own_matches = share, earlier, matches
    joining = 1 / (1 + math.exp(-answer.odds))
    from_seeds, from_latest = _apart(story, seeds), _apart(story, matched if matched.stories else seeds)
    has_matches = matched.stories > 0
    values = (
        math.log(seeds.stories),
        math.log1p(matched.stories),
        1.0 * has_matches,
        math.log(story.last_seen - matched.last_seen + 1) if has_matches else 0.0,
        1.0 * (from_seeds >= 0),
        _saturated(from_seeds, DAY) * (story.first_time < seeds.first_time),
        _saturated(from_seeds, DAY / 4),
        _saturated(from_seeds, 4 * DAY),
        _saturated(from_seeds, 60 * DAY),
        1.0 * (from_latest >= 0),
        _saturated(from_latest, DAY / 4),
        _saturated(from_latest, 4 * DAY),
        _saturated(from_latest, 60 * DAY),
        1.0 * answer.new,
        joining,
        own_share,
        own_share * joining,
        (1 - own_share) * joining * (own_size > 0),
        math.log1p(own_size),
        math.log1p(own_matches),
        math.sqrt(ally),
        math.sqrt(rival),
        math.log(evidence.mean(search.likeness[evidence.DISTANT :]) + 0.01),
        stream.nearest,
        stream.joining,
        math.log(stream.distant + 0.01),
        min(stories.ceiling_of(work), 5.0),
    )
    for place in range(len(values)):
        found[place] = values[place]


@inner
def _apart(story: Row, event: Row) -> float:
    """The least time between the story and the latest ones of the event, or -1 if that is unknown."""
    least = IMPLAUSIBLE_GAP
    for time in event.times:
        if abs(story.first_time - time) < least:
            least = abs(story.first_time - time)
    return least if least < IMPLAUSIBLE_GAP else -1.0


@inner
def _saturated(seconds: float, half: float) -> float:
    return max(seconds, 0) / (max(seconds, 0) + half)


@inner
def _matches(followed: Array, event: int) -> float:
    for one in followed:
        if one.event == event:
            return float(one.matches)
    return 0.0


@inner
def _note(followed: Array, event: int, confidence: float) -> None:
    """The event moves to the front. If it is new there, the last one drops out."""
    matches, place = _matches(followed, event) + confidence, 0
    while place < FOLLOWED_EVENTS - 1 and followed[place].event != event:
        place += 1
    for later in range(place, 0, -1):
        followed[later] = followed[later - 1]
    followed[0].event, followed[0].matches = event, matches
