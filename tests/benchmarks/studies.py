"""Measurements that have no peer: three-way decisions, updates, and long streams."""

import json
import re
import statistics
import subprocess
import time
from itertools import islice
from pathlib import Path

import classifying
import copies
import corpora
import events
import topics
from tables import header, row

from rtk import api

SOAK_RECORDS = 1_000_000


def chosen(found, kind, options):
    return {name: paths for name, other, paths in found if other == kind and re.search(options.only, name)}


def decisions(found, options):
    header("Corpus", "Accuracy", "Accepted at α = 0.9", "Accuracy of those", "Mean confidence")
    for name, (train, test) in chosen(found, "classes", options).items():
        examples = corpora.read(train)
        if isinstance(examples[0]["label"], list):
            continue
        list(api.classify(examples, save="m.rtk"))
        output = list(api.classify(corpora.read(test), load="m.rtk", alpha=0.9, beta=0.3))
        scores, confidence = next(api.evaluate(output)), statistics.mean(r["confidence"] for r in output)
        row(
            name,
            *(f"{x:.3f}" for x in (scores["accuracy"], scores["coverage"], scores["accepted_accuracy"], confidence)),
        )


def _round_trips(command, records):
    """Milliseconds from sending each record to reading the line that bears its id, after a few to warm up."""
    times = []
    with subprocess.Popen(command, shell=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for record in records:
            start = time.perf_counter()
            process.stdin.write(json.dumps(record).encode() + b"\n")
            process.stdin.flush()
            while json.loads(process.stdout.readline())["id"] != record["id"]:
                pass
            times.append(1000 * (time.perf_counter() - start))
        process.communicate()
    return f"{statistics.median(times[10:]):.1f}", f"{statistics.quantiles(times[10:], n=100)[-1]:.1f}"


def updates(found, options):
    header("Corpus", "Objects", "Recomputing, ms", "One change, median ms", "99th percentile")
    for name, (path,) in chosen(found, "values", options).items():
        records = corpora.read(path)
        start = time.perf_counter()
        list(api.regions(api.Stream(records[:-100], batch=len(records)), delta=0.21, summary=True, state=f"{name}.rtk"))
        whole = f"{1000 * (time.perf_counter() - start):.0f}"
        row(name, len(records) - 100, whole, *_round_trips(f"rtk regions --changes --state {name}.rtk", records[-100:]))


def latency(found, options):
    header("Command", "Records before", "Median ms", "99th percentile")
    stages = "rtk segment | rtk tolerance --state t.rtk | rtk weight --state w.rtk | rtk detect --state d.rtk"
    news = corpora.endless_news(101_000)
    for before in (0, 100_000):
        corpora.write("earlier", islice(news, before))
        asked = list(islice(news, 300))
        for name, command in (("four stages", stages), ("detect", "rtk detect --state one.rtk")):
            subprocess.run(f"cat earlier | {command} >/dev/null", shell=True, check=True)
            row(name, before, *_round_trips(command, asked))


def soak(found, options):
    header("Records", "Seconds for this tenth", "MB, all processes")
    corpora.write("news", corpora.endless_news(SOAK_RECORDS))
    with subprocess.Popen(["rtk", "detect", "--fields", "event", "news"], stdout=subprocess.PIPE) as process:
        start, peak = time.perf_counter(), 0
        for count, _ in enumerate(process.stdout, 1):
            if count % 5000 == 2500:
                peak = max(peak, _megabytes(process.pid))
            if count % (SOAK_RECORDS // 10) == 0:
                row(count, f"{time.perf_counter() - start:.1f}", f"{peak:.0f}")
                start = time.perf_counter()


def _megabytes(pid):
    """The sum of the peaks of a process and its workers, on Linux."""
    family = [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    return sum(int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{one}/status").read_text())[1]) for one in family) / 1024


OF_EVENTS = events.held_out, events.left_out, events.thresholds, events.background
OF_FEEDS = copies.copies, topics.tracking
STUDIES = {
    study.__name__: study for study in (*OF_EVENTS, *classifying.STUDIES, *OF_FEEDS, decisions, updates, latency, soak)
}
