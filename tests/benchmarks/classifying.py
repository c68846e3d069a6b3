"""What the classifier makes of few labels, unlabelled text, embeddings, lists and many classes."""

import logging
import os
import random
import re
import statistics
import subprocess
from itertools import product
from pathlib import Path

import corpora
from tables import header, row

from rtk import api

KEYWORDS = {
    "sports": "比赛 冠军 球队 联赛 球员 主帅 足球 篮球 决赛 夺冠",
    "politics": "总统 政府 外交 总理 军方 选举 会谈 袭击 国务院 访问",
    "society": "男子 女子 警方 司机 老人 被判 村民 小偷 身亡 丈夫",
    "realty": "楼盘 开盘 房价 楼市 别墅 户型 均价 地产 精装 在售",
    "entertainment": "电影 明星 导演 主演 演唱会 绯闻 票房 专辑 电视剧 写真",
    "education": "高考 考研 招生 大学 考试 录取 留学 考生 自考 报名",
    "finance": "基金 期货 黄金 银行 理财 保险 债券 油价 收益 期价",
    "stocks": "股市 大盘 股指 涨停 港股 个股 美股 上市 反弹 股价",
    "science": "手机 电脑 相机 笔记本 互联网 软件 芯片 微软 科学家 苹果",
    "game": "游戏 网游 玩家 公测 内测 副本 魔兽 新服 资料片 电竞",
    "positive": "好吃 不错 很快 满意 美味 实惠 喜欢 谢谢 准时 很棒",
    "negative": "难吃 太慢 差评 失望 凉了 太差 送错 不好吃 小时 再也",
}
"""Model-written from the names of the classes of `headlines` and `takeaway`, once, and never revised."""
ARCHIVE, DRAWS, TOLERATED = 2000, 2, 0.005
SIZES = 6, 20, 60, 200, 800, 4000
SKEWS = {
    "even": (),
    "labelled skewed": ("labelled",),
    "archive skewed": ("archive",),
    "archive and test skewed": ("archive", "test"),
    "all skewed": ("labelled", "archive", "test"),
    "half off the subject": (),
}


def _corpora(found, options, lists=False):
    """Name, training and test records. Of a corpus of lists, the records with one label serve as classes."""
    logging.getLogger("rtk").setLevel(logging.ERROR)
    for name, kind, paths in found:
        if kind == "classes" and re.search(options.only, name):
            parts = list(map(corpora.read, paths))
            if isinstance(parts[0][0]["label"], list) and not lists:
                parts = [[r | {"label": r["label"][0]} for r in part if len(r["label"]) == 1] for part in parts]
            yield name, *parts


def _answers(train, test, archive=None):
    if archive:
        corpora.write("archive", archive)
    list(api.classify(train, save="m.rtk", unlabelled="archive" if archive else None))
    return list(api.classify(test, load="m.rtk"))


def _f1(answers):
    return next(api.evaluate(answers))["macro_f1"]


def _with_tolerance_classes(train, test, archive):
    list(api.tolerance(api.segment(archive), save="t.rtk"))
    return _answers(*(api.tolerance(api.segment(part), load="t.rtk") for part in (train, test)))


def all_labels(found, options):
    header("Corpus", "Macro-F1", "Micro-F1")
    for name, train, test in _corpora(found, options, lists=True):
        scores = next(api.evaluate(_answers(train, test)))
        row(name, f"{scores['macro_f1']:.4f}", f"{scores['micro_f1']:.4f}")


def few_labels(found, options):
    header("Corpus", "Labels", "Alone", "With tolerance classes", "With --unlabelled")
    for name, train, test in _corpora(found, options):
        lines = [{"label": label, "text": KEYWORDS.get(label)} for label in sorted({r["label"] for r in train})]
        starts = {count: (train[:count], train[count:]) for count in (200, 1000)}
        if all(line["text"] for line in lines):
            starts = {"keywords": (lines, train)} | starts
        for size, (few, rest) in starts.items():
            ways = _answers(few, test), _with_tolerance_classes(few, test, rest), _answers(few, test, rest)
            row(name, size, *(f"{_f1(answers):.3f}" for answers in ways))


def _draw(train, test, foreign, size, situation, seed):
    """Under a skew, the classes keep from all to a tenth of their records."""
    chance = random.Random(f"{size} {seed}")
    labels = sorted({record["label"] for record in train})
    chance.shuffle(labels)
    kept = {label: 0.1 ** (place / (len(labels) - 1)) for place, label in enumerate(labels)}

    def skewed(part, records):
        return [r for r in records if part not in SKEWS[situation] or chance.random() < kept.get(r["label"], 1)]

    shuffled = chance.sample(train, len(train))
    cut = max(len(train) - 2 * ARCHIVE, len(train) // 2)
    archive = skewed("archive", shuffled[cut:])[:ARCHIVE]
    if "off the subject" in situation:
        archive = archive[: len(archive) // 2] + chance.sample(foreign, len(archive) // 2)
    return skewed("labelled", shuffled[:cut])[:size], skewed("test", test), archive


def unlabelled_harm(found, options):
    """The change of macro-F1 that an archive makes, over random draws of each situation."""
    header("Corpus", "Labels", "Runs", "Archive used", "Mean change", "Worst", f"Losses over {TOLERATED}")
    texts = {name: corpora.read(paths[0]) for name, kind, paths in found if kind == "classes"}
    for name, train, test in _corpora(found, options):
        foreign = texts["headlines" if name == "takeaway" else "takeaway"]
        for size in SIZES:
            changes = {}
            for situation, seed in product(SKEWS, range(DRAWS if size < 800 else 1) if size < len(train) else []):
                few, asked, archive = _draw(train, test, foreign, size, situation, seed)
                if len({record["label"] for record in few}) > 1:
                    changes[situation, seed] = _f1(_answers(few, asked, archive)) - _f1(_answers(few, asked))
            if found_changes := list(changes.values()):
                losses = [
                    f"{situation}: {change:.3f}" for (situation, _), change in changes.items() if change < -TOLERATED
                ]
                summary = f"{statistics.mean(found_changes):+.3f}", f"{min(found_changes):+.3f}"
                row(name, size, len(changes), sum(map(bool, found_changes)), *summary, "; ".join(losses) or "none")


def few_labels_confidence(found, options):
    header("Corpus", "Labels", "Archive", "Accuracy", "Mean confidence", "Above 0.9", "Right of those", "Worst draw")
    for name, train, test in _corpora(found, options):
        for size, helped in product((100, 200, 500), (False, True)):
            drawn = (_draw(train, test, [], size, "even", seed) for seed in range(2 if helped else 5))
            runs = [_answers(few, asked, archive if helped else None) for few, asked, archive in drawn]
            right = [[r["predicted"] == r["label"] for r in run if r["confidence"] > 0.9] for run in runs]
            answers, accepted = [r for run in runs for r in run], [one for run in right for one in run]
            figures = (
                statistics.mean(r["predicted"] == r["label"] for r in answers),
                statistics.mean(r["confidence"] for r in answers),
                len(accepted) / len(answers),
                sum(accepted) / max(len(accepted), 1),
                min((statistics.mean(run) for run in right if run), default=1),
            )
            row(name, size, "yes" if helped else "no", *(f"{figure:.3f}" for figure in figures))


def embeddings(found, options):
    """For a corpus with NAME-train.bert.jsonl and NAME-test.bert.jsonl beside it, as `rtk embed` writes them."""
    header("Corpus", "Labels", "Alone", "With the embedding", "With a random one")
    chance = random.Random(0)
    for name, train, test in _corpora(found, options):
        paths = [options.folder / f"{name}-{part}.bert.jsonl" for part in ("train", "test")]
        if all(map(Path.exists, paths)):
            noise = [[r | {"embedding": [chance.gauss() for _ in range(64)]} for r in part] for part in (train, test)]
            forms = [(train, test), list(map(corpora.read, paths)), noise]
            for size in (200, 1000, len(train)):
                row(name, size, *(f"{_f1(_answers(known[:size], asked)):.3f}" for known, asked in forms))


def many_classes(found, options):
    header("Records", "Classes", "Options", "Peak MB", "Model MB")
    paths = {name: paths[0] for name, _, paths in found}
    ordered = sorted(corpora.read(paths["headlines"]), key=lambda record: record["label"])
    fours = [record | {"label": number // 4} for number, record in enumerate(ordered)]
    methods = ["--method=linear", "--method=soft-set", "--paper", "--method=knn", "--method=neighborhood"]
    for records, flags in ((corpora.read(paths["stories"]), methods[:1]), (fours, methods)):
        corpora.write("many", records)
        for flag in flags:
            process = subprocess.Popen(["rtk", "classify", flag, "--save", "m.rtk", "many"], stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            sizes = ["failed", ""] if status else [usage.ru_maxrss >> 10, Path("m.rtk").stat().st_size // 10**6]
            row(len(records), len({record["label"] for record in records}), flag, *sizes)


STUDIES = all_labels, few_labels, unlabelled_harm, few_labels_confidence, embeddings, many_classes
