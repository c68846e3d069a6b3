import select
import shutil
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support import EXAMPLES, ROOT, column, jsonl, parsed, run, sample, shell, start

TRAIN, TEST = EXAMPLES / "train.jsonl", EXAMPLES / "test.jsonl"


def test_every_example_is_run_and_listed():
    scripts = {path.name for path in EXAMPLES.iterdir() if path.suffix in (".sh", ".mk", ".py")}
    runners = "".join(path.read_text() for path in [*ROOT.glob("tests/test_*example*.py"), ROOT / "Makefile"])
    assert all(f"/{name} " in runners and name in (EXAMPLES / "README.md").read_text() for name in scripts)


def test_monitor_through_a_second_start_a_kill_and_rotations():
    news, feed, log = sample("news"), Path("feed"), Path("events.jsonl")

    @contextmanager
    def monitor(until_logged):
        with start(f"exec {EXAMPLES}/monitor.sh feed") as process:
            try:
                yield process
                deadline = time.monotonic() + 60
                while log.read_bytes().count(b"\n") < until_logged and time.monotonic() < deadline:
                    time.sleep(0.05)
            finally:
                process.kill()

    feed.write_bytes(jsonl(news[:6]))
    with monitor(until_logged=12) as first:
        assert select.select([first.stdout], [], [], 60)[0] and b'"new":true' in first.stdout.readline()
        second = shell(f"{EXAMPLES}/monitor.sh feed")
        feed.rename("feed.2")
        feed.write_bytes(jsonl(news[6:12]))
    assert second.returncode == 1 and b"locked" in second.stderr
    feed.write_bytes(jsonl(news[6:18]))
    shell("mv feed feed.1; gzip feed.2")
    with monitor(until_logged=24):
        feed.write_bytes(jsonl(news[18:]))
    assert parsed(log.read_bytes()) == run("rtk detect --horizon 30d", news)


def test_background():
    Path("titles").write_bytes(jsonl({"label": r["label"], "text": r["title"]} for r in sample("news")))
    alone, helped = run(f"{EXAMPLES}/background.sh {EXAMPLES}/news.jsonl titles")
    assert helped["cost"] <= alone["cost"]


def test_mislabelled():
    lines = shell(f"{EXAMPLES}/mislabelled.sh {EXAMPLES}/fruit.jsonl --delta 0.2").stdout.decode().splitlines()
    assert [line.split(",")[0] for line in lines] == ['suspect {"id":14', 'unsupported {"id":37']


def test_review():
    run(f"rtk classify --save m.rtk {TRAIN}")
    accepted = run(f"{EXAMPLES}/review.sh m.rtk -", [sample("test")[0], {"id": 0, "text": "医生和教练看好芯片市场"}])
    assert (column(accepted, "id"), column(parsed(Path("review.jsonl").read_bytes()), "id")) == ([49], [0])


def test_train_makefile_leaves_no_half_written_target():
    assert shell(f"make -j -f {EXAMPLES}/train.mk 'REQUIRE=accuracy>1'").returncode != 0
    assert {path.suffix for path in Path("out").iterdir()} == {".rtk", ".jsonl"}
    assert shell(f"make -j -f {EXAMPLES}/train.mk").returncode == 0
    assert "macro_f1_p_value" in Path("out/scores.txt").read_text()


def test_soft_set_experiment():
    assert shell(f"make -j -f {EXAMPLES}/soft-set.mk SELECTORS=nmifs FEATURES=400").returncode == 0
    selector, features, ours, *others = Path("out/table.md").read_text().splitlines()[-1].strip("| ").split(" | ")
    assert (selector, features, len(others)) == ("nmifs", "400", 3) and float(ours) > 0.8


@pytest.mark.skipif(not shutil.which("parallel"), reason="needs GNU parallel")
def test_parallel_gives_the_single_machine_result():
    sharded = run(f"{EXAMPLES}/parallel.sh {TRAIN} {TEST} 4")  # The labels take turns, so each shard has one.
    stages = "rtk segment {0} | rtk select-features {1} f | rtk weight {1} w | rtk classify --method soft-set {1} m"
    run(stages.format(TRAIN, "--save"))
    assert sharded == run(stages.format(TEST, "--load"))


@pytest.mark.parametrize(
    ("arguments", "path", "content", "expected"),
    [
        ("fudan c", "c/体育/1.TXT", "比赛".encode("gb18030"), {"label": "体育", "text": "比赛"}),
        ("thucnews c", "c/体育/1.txt", "比赛".encode(), {"label": "体育", "text": "比赛"}),
        ("headlines a.txt", "a.txt", "主队赢下比赛\t7\n".encode(), {"label": "7", "text": "主队赢下比赛"}),
        ("uci a.data 1", "a.data", b"T,2,.8\n", {"label": "T", "values": [2, 0.8]}),
    ],
)
def test_corpora(arguments, path, content, expected):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content)
    (record,) = run(f"{EXAMPLES}/corpora.sh {arguments}")
    assert expected.items() <= record.items()


def test_the_benchmark_runner_needs_only_a_folder():
    done = shell(f"python {ROOT}/tests/benchmarks/run.py {EXAMPLES} --sizes 10 --repeats 1 --only 'news detect$'")
    peer, ours = done.stdout.decode().splitlines()[-2:]
    assert peer.startswith("| news | 10 | peer detect |") and " / " in peer and " / " in ours
