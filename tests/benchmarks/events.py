"""The default detector on events, and on whole corpora, that its scorer was not fitted on."""

import statistics
import zlib
from collections import Counter

import feeds
from tables import header, row

from rtk import api

FOLDS = 5
TABLE = ("wire", "hot", "stories", "incidents", "english", "titles")
FAMILIES = {
    "wire": ("wire",),
    "hot": ("hot", "names", "subject"),
    "stories": ("stories",),
    "incidents": ("incidents",),
    "english": ("english",),
    "short-news": ("short-news",),
    "short-tweets": ("short-tweets",),
}
"""For each corpus, how the names of all the streams from its source begin."""


def fold_of(record):
    """By its event. A record with no label is in none."""
    return None if record.get("label") is None else zlib.crc32(str(record["label"]).encode()) % FOLDS


def without_fold(streams, fold):
    """The other streams are of other days than the public ones, so they stay whole."""
    return {
        name: [record for record in records if name not in feeds.PUBLIC or fold_of(record) != fold]
        for name, records in streams.items()
    }


def scored_sets(streams):
    return {name: streams[name] for name in feeds.PUBLIC} | {"titles": feeds.titles(streams["stories"])}


def held_out_scores(outputs):
    """Each run is over the whole stream, and answers for the fold of events that it never saw.

    A story of another fold that strays into one of those events counts against it.
    """
    precisions, recalls, costs, nmis, sure = [], [], [], [], []
    for fold, output in enumerate(outputs):
        labelled = [record for record in output if fold_of(record) is not None]
        ours = [record for record in labelled if fold_of(record) == fold]
        topics, events = Counter(r["label"] for r in labelled), Counter(r["event"] for r in labelled)
        shared = Counter((r["label"], r["event"]) for r in ours if r["event"])
        precisions += [shared[r["label"], r["event"]] / events[r["event"]] for r in ours if r["event"]]
        recalls += [shared[r["label"], r["event"]] / topics[r["label"]] for r in ours]
        least = dict.fromkeys((record["label"] for record in ours), 1.0)
        for (topic, event), count in shared.items():
            false_alarm = (events[event] - count) / (len(labelled) - topics[topic])
            least[topic] = min(least[topic], 1 - count / topics[topic] + 4.9 * false_alarm)
        costs += least.values()
        nmis.append(next(api.evaluate(ours))["nmi"])
        sure += [right for record, right in judged_joins(labelled) if fold_of(record) == fold]
    f1 = statistics.harmonic_mean([statistics.mean(precisions), statistics.mean(recalls)])
    return {"cost": statistics.mean(costs), "bcubed_f1": f1, "nmi": statistics.mean(nmis), "sure": sure}


def judged_joins(records):
    """A join with a confidence of 0.9 or more is right if no label is commoner in the event so far."""
    members = {}
    for record in records:
        earlier = members.setdefault(record["event"], Counter())
        if earlier and not record["new"] and record["confidence"] >= 0.9:
            yield record, earlier[record["label"]] == max(earlier.values())
        earlier[record["label"]] += 1


def cell(name, scores):
    return f"NMI {scores['nmi']:.3f}" if name in feeds.SHORT else f"{scores['cost']:.3f} / {scores['bcubed_f1']:.3f}"


def held_out(found, options):
    streams = feeds.labelled(options.folder)
    for fold in range(FOLDS):
        feeds.fit(without_fold(streams, fold), f"{fold}.rtk")
    header("Set", "One pass", "Without tolerance", "Retrospective", "Sure joins that are right", "In retrospect")
    for name, records in scored_sets(streams).items():
        plain = list(api.weight(api.segment(records)))
        live, without, whole = (
            held_out_scores(
                [list(api.detect(given, scorer=f"{fold}.rtk", retrospective=late)) for fold in range(FOLDS)]
            )
            for given, late in ((records, False), (plain, False), (records, True))
        )
        right = (f"{statistics.mean(one['sure']):.2f} of {len(one['sure']):,}" for one in (live, whole))
        row(name, cell(name, live), cell(name, without), cell(name, whole), *right)


def left_out(found, options):
    streams = feeds.labelled(options.folder)
    header("Set", "Without its corpus", "Its later half", "That half, tuned on 400 records of the other")
    for family, beginnings in FAMILIES.items():
        feeds.fit({name: records for name, records in streams.items() if not name.startswith(beginnings)}, "s.rtk")
        for name, records in scored_sets(streams).items():
            if name.startswith(family) or (name, family) == ("titles", "stories"):
                middle = len(records) // 2
                api.tune(records[max(middle - 400, 0) : middle], save="tuned.rtk", scorer="s.rtk")
                runs = (records, "s.rtk"), (records[middle:], "s.rtk"), (records[middle:], "tuned.rtk")
                row(name, *(cell(name, next(api.evaluate(api.detect(part, scorer=path)))) for part, path in runs))


def thresholds(found, options):
    header("Set", "Events at 0.15", "At 0.2", "At 0.25")
    for name, records in scored_sets(feeds.labelled(options.folder)).items():
        row(name, *(sum(r["new"] for r in api.detect(records, threshold=value)) for value in (0.15, 0.2, 0.25)))


def background(found, options):
    """The titles of `stories`, with tolerance classes from the other articles of `stories-extra`."""
    titles = feeds.titles(feeds.corpus(options.folder, "stories"))
    known = {record["text"] for record in titles}
    articles = [record for record in feeds.corpus(options.folder, "stories-extra") if record["title"] not in known]
    list(api.tolerance(api.segment(articles), save="classes.rtk"))
    header("Tolerance classes", "Cost / B-cubed F1")
    row("from the stream", cell("titles", next(api.evaluate(api.detect(titles)))))
    row("from the articles", cell("titles", next(api.evaluate(api.detect(titles, background="classes.rtk")))))
