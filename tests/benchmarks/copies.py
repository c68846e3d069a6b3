"""How many edited copies `dedup` finds, and how much of a corpus it marks."""

import random

import corpora
from tables import header, row

from rtk import api

HEADERS = (
    "",
    "【转载】",
    "来源：晨光网 ",
    "以下内容由晨光在线为您整理，更多精彩请持续关注本站。\n",
    "原标题：{title}\n",
)
FOOTERS = (
    "",
    "（责任编辑：王芳）",
    "\n免责声明：本文仅代表作者个人观点，与本站无关，请读者自行核实。",
    "……点击查看全文",
)


def edited(record, chance):
    """With another header and footer, and often without its last tenth or fifth."""
    text = record["text"][: round(len(record["text"]) * chance.choice([1, 0.9, 0.8]))]
    header = chance.choice(HEADERS).format(title=record.get("title", ""))
    return record | {"id": f"copy of {record['id']}", "text": header + text + chance.choice(FOOTERS)}


def copies(found, options):
    header("Corpus", "Records", "Marked", "Edited copies found")
    for name in ("stories", "stories-extra", "wire", "wire-extra"):
        records, chance = corpora.read(next(options.folder.glob(f"{name}.jsonl*"))), random.Random(0)
        output = list(api.dedup([*records, *(edited(record, chance) for record in records)]))
        originals, reposts = output[: len(records)], output[len(records) :]
        firsts = [record["duplicate_of"] or record["id"] for record in originals]
        share = sum(copy["duplicate_of"] == first for copy, first in zip(reposts, firsts)) / len(records)
        row(name, len(records), sum(record["duplicate_of"] is not None for record in originals), f"{share:.3f}")
