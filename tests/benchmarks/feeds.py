"""The labelled streams that the built-in scorer learns from: `python feeds.py CORPORA SCORER` writes it.

`labels/CORPUS/NAME.csv` names records of that corpus by id. A label is the id of the event's first record, and is
empty for a digest or a record too vague to place. These are model-labelled, without sight of any program's output.
"""

import csv
import os
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the command: threads could change the last digits

import corpora

from rtk import api

LABELS = Path(__file__).with_name("labels")
SHORT = ("short-news", "short-news-t", "short-tweets", "short-tweets-t")
PUBLIC = ("wire", "hot", "stories", "incidents", "english", *SHORT)
SHORT_RECORDS = 6000
ROUTINE = "地震 融资 净利润 减持 回购 预警 中标 涨幅 收盘 签署 立案 会见 净买入 获批 通电话".split()


def corpus(folder, name):
    return corpora.read(next(Path(folder).glob(f"{name}.jsonl*")))


def labelled(folder):
    """Each stream as it is, by name. One named `names` keeps the unlabelled records between its labelled ones."""
    streams = {name: corpus(folder, name) for name in PUBLIC}
    for place in sorted(LABELS.iterdir()):
        records = {record["id"]: record for record in corpus(folder, place.name)}
        for path in sorted(place.glob("*.csv")):
            labels = {int(row["id"]): row["label"] or None for row in csv.DictReader(path.read_text().splitlines())}
            ids = range(min(labels), max(labels) + 1) if path.stem.startswith("names") else labels
            streams[path.stem] = [records[number] | {"label": labels.get(number)} for number in ids]
    return streams


def titles(records):
    return [{"time": r.get("time"), "label": r.get("label"), "text": r.get("title") or r["text"][:40]} for r in records]


def untimed(records):
    return [record | {"time": None} for record in records]


def slowed(records, hours):
    """As if a story came every so many hours, so that events run for months."""
    return [record | {"time": 1.5e9 + 3600 * hours * place} for place, record in enumerate(records)]


def collected(records):
    """Only the larger events, as when a corpus is collected topic by topic."""
    sizes = Counter(record.get("label") for record in records)
    return [record for record in records if record.get("label") is not None and sizes[record["label"]] >= 3]


def mentioning(word, records):
    return [record for record in records if word in record["text"]]


def with_notices(records):
    """Most stories end in one of a few made-up notices, and some have no other text."""
    chance = random.Random(len(records))
    texts = [record["text"] for record in records if len(record["text"]) > 60]
    notices = ["".join(chance.choice(texts)[20:40] for _ in range(chance.randint(3, 9))) for _ in range(4)]
    signed = []
    for record in records:
        body = "" if record.get("title") and chance.random() < 0.15 else record["text"][:300]
        signed.append(record | {"text": f"{body}\n\n{chance.choice(notices)}"} if chance.random() < 0.7 else record)
    return signed


def with_reposts(records):
    """A fifth of the longer stories come again later, with the later time."""
    chance, places = random.Random(len(records)), list(enumerate(records))
    for place, record in enumerate(records):
        if len(record["text"]) > 50 and chance.random() < 0.2:
            later = chance.randrange(place, len(records))
            places.append((later, record | {"time": records[later].get("time")}))
    return [record for _, record in sorted(places, key=lambda pair: pair[0])]


def with_background(records):
    """Titles, with the tolerance classes of their articles."""
    with tempfile.TemporaryDirectory() as folder:
        list(api.tolerance(api.segment(records), save=f"{folder}/classes"))
        return list(api.tolerance(api.segment(titles(records)), load=f"{folder}/classes"))


def small_files(records, count):
    """Of a few stories from each of a few events, as a user first tries."""
    chance, events = random.Random(count), {}
    for place, record in enumerate(records):
        events.setdefault(record.get("label"), []).append(place)
    several = [places for label, places in events.items() if label is not None and len(places) > 1]
    for _ in range(count):
        places = []
        for event in chance.sample(several, chance.randint(5, 14)):
            start = chance.randrange(len(event) - 1)
            places += event[start : start + chance.randint(1, 6)]
        length = chance.choice([60, 150, 2000])
        chosen = [records[place] | {"text": records[place]["text"][:length]} for place in sorted(places)]
        yield chance.choice([chosen, chosen, untimed(chance.sample(chosen, len(chosen)))])


def lookalikes(records, words, count):
    """Small files with several stories that mention one word, which a template or a subject makes alike."""
    chance, others = random.Random(count), list(small_files(records, count))
    groups = [group for word in words if len(group := mentioning(word, records)) > 4]
    for other in others:
        group = chance.choice(groups)
        alike = chance.sample(group, min(chance.choice([3, 5, 8, 20]), len(group)))
        chosen = {record["id"] for record in alike + chance.choice([[], other])}
        file = [record for record in records if record["id"] in chosen]
        yield chance.choice([file, file, untimed(file), slowed(file, 200) if len(file) == len(alike) else file])


def made_up(seed):
    """Tokens that are no words, such as codes: each event has its own few, and all share the noise."""
    chance = random.Random(seed)
    letters = [chr(code) for code in chance.choice([range(0x61, 0x7B), range(0x5000, 0x5100), range(0x5000, 0x7000)])]
    width, own, running, turnover = chance.randint(2, 4), chance.randint(5, 20), chance.randint(2, 30), chance.random()
    words = ["".join(chance.choices(letters, k=width)) for _ in range(20_000)]
    length, noise, step = chance.randint(4, 20), chance.randint(1, 12), chance.choice([0, 60, 3000])
    records = []
    for number in range(300):
        event = int(number * turnover**3) + chance.randrange(running)
        tokens = chance.choices(words[-own * (event + 1) :][:own], k=chance.randint(3, length))
        tokens += [words[int(chance.paretovariate(0.5)) % 9000] for _ in range(noise)]
        records.append({"time": 1.7e9 + step * number, "label": event, "tokens": tokens})
    return records


def variants(name, records):
    """Other forms of a stream, so that the scorer does not take the form of a feed for its idea of an event."""
    quarters = [records[start : start + 400] for start in range(0, len(records), len(records) // 4)]
    if name in ("stories", "english"):
        yield from (untimed(quarters[1]), untimed(titles(quarters[2])), with_notices(quarters[3]))
        yield titles(records if name == "stories" else quarters[0])
    if name in ("incidents", "broadcast"):
        yield from (records, titles(records), with_notices(records))
    if name in ("wire-a", "wire-b"):
        yield from (untimed(quarters[0]), with_notices(quarters[1]), titles(quarters[2]))
        yield from (mentioning("伊朗", records), mentioning("公告", records))
    if name == "incidents":
        yield from (slowed(records, 12), slowed(titles(records), 48))
    if name in ("wire", "wire-a", "wire-b"):
        yield slowed(collected(records), 24)
    if name in ("wire-a", "wire-c", "broadcast", "english"):
        yield with_reposts(records[:1200])
    if name in ("wire-a", "wire-b"):
        yield from lookalikes(records, ROUTINE, 60)
    if name.startswith(("subject", "sentences")):
        yield from lookalikes(records, [""], 12)
    if name == "hot-a":
        yield untimed(quarters[0])
    if name in ("stories", "incidents", "wire-a", "english"):
        small = list(small_files(records, 24 if name == "stories" else 8))
        yield from small
        yield from map(with_background, [records[:2000], *small[::2]])


def lessons(streams):
    for name, records in streams.items():
        yield records[:SHORT_RECORDS] if name in SHORT else records
        yield from variants(name, records)
    yield from map(made_up, range(6))


def fit(streams, path):
    api.tune(*lessons(streams), save=path, afresh=True)


if __name__ == "__main__":
    fit(labelled(sys.argv[1]), sys.argv[2])
