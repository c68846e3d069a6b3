"""Whatever is in a file, the outcome is a result or one of rtk's own errors."""

import random
import struct
import zlib
from pathlib import Path

import openpyxl
import pytest

from rtk import api
from rtk.commands import command_class
from rtk.io.lines import read_chunks
from rtk.io.models import FORMAT, MAGIC
from rtk.runtime.source import Source
from tests.io.models import LEARNERS, use
from tests.support import EXAMPLES, jsonl, sample

SHARDS = [
    b'"',
    b"\\",
    b"[",
    b"{",
    b"}",
    b",",
    b"\t",
    b"\n",
    b"\0",
    b"\xff",
    b"null",
    b"-1",
    b"1e999",
    b"9" * 30,
    b"\\ud800",
]
ODD = [
    None,
    True,
    -1,
    1e300,
    10**30,
    "",
    "x",
    [],
    [None],
    [[1]],
    ["a", 1],
    {},
    {"a": None},
    {"a": 1e300},
    {"a": 0},
    [0, 0],
]


def mutations(data, count):
    chance = random.Random(0)
    for _ in range(count):
        start = chance.randrange(len(data))
        patch = chance.choice([*SHARDS, b"", chance.randbytes(1), chance.randbytes(3)])
        yield data[:start] + patch + data[start + chance.choice([0, 1, 1, len(patch), 20]) :]


def outcomes(path, contents, work):
    seen = set()
    for content in contents:
        Path(path).write_bytes(content)
        try:
            list(work())
            seen.add("result")
        except api.RtkError:
            seen.add("error")
    return seen


@pytest.mark.parametrize(
    ("command", "options", "fields"),
    [
        ("segment", {}, "title text prepared"),
        ("select-features", {"method": "nmifs"}, "tokens label id title_length"),
        ("tolerance", {"paper": True, "window": "1h"}, "tokens time"),
        ("weight", {}, "tokens upper title_length"),
        ("detect", {}, "weights time"),
        ("detect", {"retrospective": True}, "weights upper time"),
        ("classify", {"folds": 2}, "label weights"),
        ("classify", {"folds": 2, "method": "soft-set"}, "label values"),
        ("regions", {"changes": True}, "id label values op"),
        ("evaluate", {}, "label event new similarity"),
        ("evaluate", {"bootstrap": 2}, "label predicted region costs"),
        ("report", {"html": "page.html"}, "id event time title text"),
    ],
)
def test_records(command, options, fields):
    full = {
        "title": "题",
        "text": "地震",
        "prepared": "",
        "tokens": ["a", "b"],
        "title_length": 1,
        "time": "2023/5/1 8:00",
    }
    full |= {"upper": {"c": 0.5}, "weights": {"a": 1}, "values": [1, 2], "op": "add", "event": 1, "new": True}
    full |= {"similarity": 0.5, "predicted": 1, "region": "positive", "costs": [0, 2, 6, 8, 1, 0]}
    good = [{name: (full | {"id": n, "label": n % 2})[name] for name in fields.split()} for n in range(6)]
    odd = [jsonl([good[0] | {name: value}, *good]) for name in fields.split() for value in ODD]
    contents = [*odd, *mutations(jsonl(good), 30)]
    assert outcomes("in", contents, lambda: command_class(command)(**options).start(Source(read_chunks(["in"])))) == {
        "result",
        "error",
    }


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.txt", "a.xlsx", "a.arff", "table.csv"])
def test_import(name):
    book = openpyxl.Workbook()
    book.active.append(["text", "time"])
    book.active.append(["地震", 45000])
    book.save("clean.xlsx")
    data = {
        "a.csv": (EXAMPLES / "news.csv").read_bytes()[:400],
        "a.jsonl": jsonl([sample("fruit")[0], {"id": [1], "content": ["a"], "date": "May 1, 2023"}]),
        "a.txt": "主队赢球\t体育\n股价上涨\t财经\n".encode(),
        "a.arff": b"@attribute a {x,'y z'}\n@attribute b real\n@attribute c date yyyy\n@data\n'y z',1,2024\n{1 2}",
        "table.csv": (EXAMPLES / "loans.csv").read_bytes()[:300].rpartition(b"\n")[0],
        "a.xlsx": Path("clean.xlsx").read_bytes(),
    }[name]
    assert outcomes(name, mutations(data, 120), lambda: api.read(name)) == {"result", "error"}


def test_word_lists():
    contents = mutations((EXAMPLES / "words.txt").read_bytes(), 25)
    assert "result" in outcomes(
        "w", contents, lambda: api.segment([{"text": "星澜芯"}], dictionary=["w"], stopwords=["w"])
    )


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("kind", LEARNERS)
def test_models(kind):
    LEARNERS[kind]("m.rtk")
    whole = Path("m.rtk").read_bytes()
    assert outcomes("m.rtk", (m for m in mutations(whole, 30) if m != whole), lambda: use(kind, "m.rtk")) == {"error"}

    def resealed():
        """Damage that the checksum does not show, away from long runs of zeros."""
        chance, body = random.Random(0), whole[len(MAGIC) + 8 :]
        for place in chance.choices([at for at, byte in enumerate(body) if byte], k=80):
            changed = body[:place] + chance.randbytes(1) + body[place + 1 :]
            yield MAGIC + struct.pack("<II", FORMAT, zlib.crc32(changed)) + changed

    assert outcomes("m.rtk", resealed(), lambda: use(kind, "m.rtk")) == {"result", "error"}
