"""What is measured for each kind of corpus. `a` is the first input file, and `b` the second."""

from typing import NamedTuple


class Job(NamedTuple):
    name: str
    command: str
    peer: str = ""
    """The peer job to compare it with."""
    before: str = ""
    """Untimed preparation."""
    sizes: tuple[str, ...] = ("10", "1x", "10x")


def python(expression):
    return (
        "python -c 'import json, sys, msgspec; from rtk import api\n"
        'def read(name): return api.Stream(map(json.loads, open(name, "rb")), jobs=2)\n'
        f"sys.stdout.buffer.writelines(msgspec.json.encode(record) + bytes([10]) for record in {expression})'"
    )


def classify(options):
    return f"rtk classify {options} --save m.rtk a >/dev/null; rtk classify --load m.rtk b"


SMALL = ("10", "1x")
TOKENS = "test -e tokens || rtk segment a >tokens"
EVENTS = "test -e events || rtk detect a >events"
SEEDS = "head -n 10 a >seeds"
STAGES = "rtk segment {0} | rtk select-features --{1} f.rtk | rtk weight --{1} w.rtk | rtk classify --{1} m.rtk"
FEW_LABELS = "rtk classify --unlabelled a --save m.rtk few >/dev/null; rtk classify --load m.rtk b"
LEARN_AND_PREDICT = '(list(api.classify(read("a"), save="m.rtk")) and api.classify(read("b"), load="m.rtk"))'

JOBS = {
    "events": [
        Job("peer detect", "$PEERS detect rjieba words a"),
        Job("peer detect, jieba nouns", "$PEERS detect jieba nouns a", sizes=SMALL),
        Job("detect", "rtk detect a", "peer detect"),
        Job("detect, pipeline", "rtk segment a | rtk tolerance | rtk weight | rtk detect", "peer detect"),
        Job("detect, Python", python('api.detect(read("a"))'), "peer detect"),
        Job("peer cluster", "$PEERS cluster a 0.1", sizes=SMALL),
        Job("detect --retrospective", "rtk detect --retrospective a", "peer cluster"),
        Job("detect --paper", "rtk detect --paper a", "peer detect", sizes=SMALL),
        Job("peer segment", "$PEERS segment rjieba words a"),
        Job("segment", "rtk segment a", "peer segment"),
        Job("segment, Python", python('api.segment(read("a"))'), "peer segment"),
        Job("segment --engine jieba", "rtk segment --engine jieba a", sizes=SMALL),
        Job("dedup", "rtk dedup a", "segment"),
        Job("dedup, Python", python('api.dedup(read("a"))'), "segment, Python"),
        Job("track", "rtk track --seeds seeds a", "peer detect", before=SEEDS),
        Job("track, Python", python('api.track(read("a"), seeds="seeds")'), "peer detect", before=SEEDS),
        Job("import", "rtk import --format json a"),
        Job("select-features dictionary", "rtk select-features --method dictionary tokens", before=TOKENS),
        Job("tolerance", "rtk tolerance tokens", before=TOKENS),
        Job("weight", "rtk weight tokens", before=TOKENS),
        Job("merge", "rtk merge w.rtk w.rtk --save m.rtk", before=f"{TOKENS}; rtk weight --save w.rtk tokens"),
        Job("evaluate", "rtk evaluate events", before=EVENTS),
        Job("report", "rtk report --html page.html events", before=EVENTS),
        Job("report --since", "rtk report --since 7d --sort growth events", before=EVENTS),
        Job("report, Python", python('api.report(read("events"))'), before=EVENTS),
        Job("export", "rtk export events", before=EVENTS),
        Job("export, xlsx", "rtk export --output events.xlsx events", before=EVENTS),
        Job("export, Python", python('api.export(read("events"), output="events.csv") or ()'), before=EVENTS),
        Job("inspect", "rtk inspect feed.rtk", before="rtk detect --save feed.rtk a"),
    ],
    "classes": [
        *(Job(f"peer {name}", f"$PEERS classify {name} a b") for name in ("svm-chars", "svm", "knn", "fasttext")),
        Job("classify", classify(""), "peer svm-chars"),
        Job(
            "classify, pipeline",
            "rtk segment a | rtk classify --save m.rtk >/dev/null; rtk segment b | rtk classify --load m.rtk",
            "peer svm-chars",
        ),
        Job("classify, Python", python(LEARN_AND_PREDICT), "peer svm-chars"),
        Job(
            "classify, four stages",
            f"{STAGES.format('a', 'save')} >/dev/null; {STAGES.format('b', 'load')}",
            "peer svm",
        ),
        Job("classify --unlabelled", f"head -n 200 a >few; {FEW_LABELS}", "peer svm-chars", sizes=("1x", "10x")),
        Job("classify rules", classify("--method rules"), "peer svm"),
        Job("classify knn", classify("--method knn"), "peer knn"),
        Job("classify neighborhood", classify("--method neighborhood"), "peer knn"),
        Job("classify soft-set", classify("--method soft-set --features 2800"), "peer svm"),
        Job("classify --paper", classify("--paper --features 2800"), "peer svm"),
        *(
            Job(f"select-features {method}", f"rtk segment a | rtk select-features --method {method}", "peer svm")
            for method in ("chi2-star", "chi2", "ig", "df", "nmifs")
        ),
    ],
    "lists": [
        Job("peer tags", "$PEERS tags a b"),
        Job("classify", classify(""), "peer tags"),
        Job("classify, Python", python(LEARN_AND_PREDICT), "peer tags"),
    ],
    "values": [
        Job("peer regions", "$PEERS regions 0.21 a b"),
        Job(
            "regions",
            "rm -f s.rtk; rtk regions --delta 0.21 --state s.rtk a >/dev/null; rtk regions --state s.rtk b",
            "peer regions",
        ),
        Job("regions, Python", python('api.regions(read("all"), delta=0.21)'), "peer regions"),
        Job("regions, every pair", "rtk regions --delta 100 all"),
        *(
            Job(f"classify --folds {method}", f"rtk classify --folds 2 --method {method} all", sizes=SMALL)
            for method in ("knn", "neighborhood", "soft-set", "linear", "rules")
        ),
    ],
}
