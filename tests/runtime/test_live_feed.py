"""A live feed, through random kills, rotations and write failures. RTK_SEQUENCES=500 runs that many."""

import os
import random
import signal
from pathlib import Path

import pytest

from rtk import api
from tests.runtime.faults import Fault, forked, rotate_log, whole_log
from tests.support import jsonl, parsed, stories

COMMANDS = {"weight": api.weight, "tolerance": api.tolerance, "detect": api.detect}
STORIES = 60


def feed_of(chance, with_repeats):
    """Each line is a story, or a bad line and then a story."""
    records = stories(STORIES, chance.randrange(1000))
    for place in chance.sample(range(1, STORIES), 8 if with_repeats else 0):
        records[place] = records[chance.randrange(place)]
    bad = [b"{bad %d\n" % place if chance.random() < 0.05 else b"" for place in range(STORIES)]
    return records, bad, [before + jsonl([record]) for before, record in zip(bad, records)]


def faults_of(chance):
    kinds = chance.choice([["kill"], ["kill"], ["full"], ["terminate"], ["rotate", "kill"], ["rotate", "full"], []])
    return [Fault(kind, chance.randrange(chance.choice([12, 40])), share=chance.random()) for kind in kinds]


@pytest.mark.parametrize("seed", range(int(os.environ.get("RTK_SEQUENCES", 6))))
def test_the_log_is_that_of_an_unbroken_run(seed):
    chance, name = random.Random(seed), list(COMMANDS)[seed % 3]
    keeps_rotated_feeds = seed % 2 == 0
    records, bad, feed = feed_of(chance, with_repeats=keeps_rotated_feeds)
    expected = list(COMMANDS[name](records))
    command = f"{name} --state s.rtk --resume --output log --rejects bad --jobs {chance.choice([1, 1, 2])}"
    start = end = 0
    while end < STORIES:
        end = min(end + chance.randrange(15), STORIES)
        half_line = feed[end][:-9].rpartition(b"\n")[2] if end < STORIES and chance.random() < 0.2 else b""
        outcome = forked(
            command,
            b"".join(feed[start:end]) + half_line,
            faults_of(chance),
            eager=chance.random() < 0.4,
            batch_bytes=chance.choice([150, 600, 5000]),
            largest_file=chance.randrange(200, 20_000) if chance.random() < 0.15 else None,
        )
        assert outcome.status in (0, 1, -signal.SIGKILL, -signal.SIGTERM), outcome.errors
        assert outcome.status != 1 or "No space" in outcome.errors or "too large" in outcome.errors, outcome.errors
        logged = parsed(whole_log()[: whole_log().rfind(b"\n") + 1])
        assert logged == expected[: len(logged)] and (outcome.status or len(logged) == end)
        if not keeps_rotated_feeds and chance.random() < 0.6:  # What is in the log will not be sent again.
            start = chance.choice([len(logged), chance.randint(0, len(logged))])
        if chance.random() < 0.2:
            rotate_log()
    assert forked(command, b"".join(feed[start:])).status == 0
    assert whole_log() == forked(name, jsonl(records)).output and parsed(whole_log()) == expected
    assert all(line in Path("bad").read_bytes() for line in bad) and not Path("s.rtk.journal").exists()
