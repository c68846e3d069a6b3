"""The corpora of a folder, and the inputs made from them."""

import gzip
import json
import random
from pathlib import Path

SIZES = ("10", "1x", "10x")


def read(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        return [json.loads(line) for line in file if line.strip()]


def write(path, records):
    with open(path, "w") as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def find(folder):
    """Name, kind and files. NAME-train with NAME-test is for classes; `values` for regions; the rest for events."""
    paths = {path.name.partition(".")[0]: path for path in sorted(Path(folder).glob("*.jsonl*"))}
    for name, path in paths.items():
        stem, _, part = name.rpartition("-")
        if part == "train" and f"{stem}-test" in paths:
            yield stem, "classes", [path, paths[f"{stem}-test"]]
        elif part != "test":
            yield name, "values" if "values" in read(path)[0] else "events", [path]


def sized(records, size):
    """Ten records, all of them, or each ten times. Copied numbers are jittered, and copied texts are not."""
    if size != "10x":
        return records[:: max(len(records) // 10, 1)][:10] if size == "10" else records
    chance, copies = random.Random(0), []
    for record in records:
        for _ in range(10):
            jittered = [round(value * chance.gauss(1, 0.1), 4) for value in record.get("values", [])]
            copies.append(record | {"id": len(copies)} | ({"values": jittered} if jittered else {}))
    if "values" in records[0]:
        chance.shuffle(copies)
    return copies


def endless_news(count):
    """Articles of about 65 words in 300 running events. An event, and a word, is new every few articles."""
    import numpy as np

    from rtk.text.lexicon import dictionary_frequencies

    chance = np.random.default_rng(0)
    words = chance.permutation(np.array([word for word in dictionary_frequencies() if len(word) > 1], object))
    running = []
    for number in range(count):
        if len(running) < 200 or chance.random() < 0.2:
            names = [f"x{number}k{k}" for k in range(4)]
            running = [*running[-299:], (number, [*words[chance.integers(len(words), size=14)], *names])]
        event, own = running[chance.integers(len(running))]
        text = [
            *(own[k] for k in chance.integers(18, size=24)),
            *words[chance.zipf(1.3, 40) % len(words)],
            f"u{number}",
        ]
        yield {
            "id": number,
            "time": 1.6e9 + 30 * number,
            "label": event,
            "title": "".join(text[:5]),
            "text": "，".join(text[5:]),
        }
