import gzip
import random
import signal
import time
from itertools import pairwise
from pathlib import Path

import pytest

from rtk import api
from tests.support import column, exchange, failure, jsonl, parsed, run, sample, shell, start, stories


@pytest.mark.parametrize("command", [api.tolerance, api.weight, api.detect])
@pytest.mark.parametrize("seed", range(4))
def test_a_stream_cut_anywhere_gives_the_output_of_one_run(command, seed):
    chance, records = random.Random(seed), stories(2300, seed)
    cuts = sorted([0, 2047 + seed % 3, chance.randrange(9), *chance.sample(range(2300), 4), 2300])
    runs = [api.Stream(records[a:b], chance.randint(20, 600)) for a, b in pairwise(cuts)]
    assert [record for part in runs for record in command(part, state="s.rtk")] == list(command(records))


def test_resume_skips_what_was_seen_and_only_that():
    records = sample("news")
    expected = run("rtk detect", records)
    Path("a").write_bytes(jsonl(records[:5]))
    Path("b").write_bytes(jsonl(records[5:9]))
    assert run("rtk detect --state s.rtk --resume a b") == expected[:9]
    assert run("rtk detect --state s.rtk --resume b") == []
    assert run("rtk detect --state s.rtk --resume", records[:15]) == expected[9:15]
    before = Path("s.rtk").read_bytes()
    assert run("rtk detect --state s.rtk --resume", records[3:12]) == []
    assert Path("s.rtk").read_bytes() == before
    rotated = shell("rtk detect --state s.rtk --resume", records[15:])
    assert parsed(rotated.stdout) == expected[15:] and b"new source" in rotated.stderr


def test_a_mended_file_resumes_at_its_bad_line():
    records = sample("news")
    assert "line 11" in failure("rtk detect --state s.rtk", jsonl(records[:10]) + b"{oops\n" + jsonl(records[10:]))
    assert run("rtk detect --state s.rtk --resume", records) == run("rtk detect", records)[10:]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_monitor_resumes(number):
    records = sample("news")
    with start("exec rtk detect --state s.rtk") as monitor:
        output = [exchange(monitor, record) for record in records[:7]]
        assert "locked" in failure("rtk detect --state s.rtk")
        while number == signal.SIGKILL and not Path("s.rtk").exists():  # The checkpoint comes while it is idle.
            time.sleep(0.05)
        monitor.send_signal(number)
        assert (monitor.wait(), monitor.stdout.read(), monitor.stderr.read()) == (-number, b"", b"")
    assert output + run("rtk detect --state s.rtk --resume", records) == run("rtk detect", records)


def test_kill_at_any_moment_loses_nothing():
    records = [record | {"text": " ".join(record.pop("tokens") * 9)} for record in stories(3000)]
    Path("in").write_bytes(jsonl(records))
    eager = "import rtk.runtime.checkpoints as s, rtk.cli.main as m; "
    eager += "s.CHECKPOINT_SECONDS = 0; s.CHECKPOINT_SHARE = 9; m.main()"
    command, events = f"exec python -c '{eager}' detect --state s.rtk --resume in", {}
    for lines in (1, 900, 1200, 3000):
        with start(command) as process:
            output = [process.stdout.readline() for _ in range(lines)]
            process.kill()
            output += process.stdout.read().splitlines(keepends=True)
        for record in parsed(b"".join(line for line in output if line.endswith(b"\n"))):
            assert events.setdefault(record["id"], record["event"]) == record["event"]
    assert list(events.values()) == column(run("rtk detect in"), "event")


def test_a_full_disk_leaves_the_old_state_and_never_one_ahead_of_the_output():
    records = sample("news")
    run("rtk detect --state s.rtk", records[:5])
    before = Path("s.rtk").read_bytes()
    assert "cannot write" in failure("ulimit -f 8; rtk detect --jobs 1 --state s.rtk --resume", records)
    assert b"No space left" in shell("rtk detect --state s.rtk --resume >/dev/full", records).stderr
    assert Path("s.rtk").read_bytes() == before and not list(Path().glob(".*.tmp"))
    assert run("rtk detect --state s.rtk --resume", records) == run("rtk detect", records)[5:]


def test_a_bad_line_upstream_leaves_the_old_model():
    run("rtk classify --save m.rtk", sample("train"))
    before, data = Path("m.rtk").read_bytes(), jsonl(sample("train")) + b"{oops\n" + jsonl(sample("test"))
    done = shell('set +e; rtk segment | rtk classify --save m.rtk >/dev/null; echo "${PIPESTATUS[@]}"', data)
    assert (done.stdout, Path("m.rtk").read_bytes()) == (b"1 1\n", before)


def test_windows_cannot_be_resumed():
    assert "--state does not go with --window" in failure("rtk weight --window 5 --state s.rtk", status=2)


def test_a_half_written_last_line_is_read_again():
    data = jsonl(sample("news"))
    first = shell("rtk detect --state s.rtk --resume --rejects bad", data[:-30])
    assert parsed(first.stdout) + run("rtk detect --state s.rtk --resume", data) == run("rtk detect", data)
    assert first.returncode == 0 and b"line 24 is half written" in first.stderr and Path("bad").read_bytes() == b""


def test_a_damaged_file_keeps_what_came_before_it():
    Path("a.gz").write_bytes(gzip.compress(jsonl(sample("news")))[:-20])
    *first, _ = parsed(shell("rtk detect --state s.rtk a.gz").stdout)
    assert len(first) == 23 and run("rtk detect --state s.rtk", sample("news")[23:])[0]["event"] == 7


def test_a_decision_option_of_a_later_run_is_not_saved():
    def alpha_and_beta(records, **options):
        line, *_ = api.regions(records, state="s.rtk", summary=True, **options)
        return line["alpha"], line["beta"]

    assert alpha_and_beta(sample("fruit"), alpha=0.9, beta=0.4) == (0.9, 0.4)
    assert (alpha_and_beta(sample("fruit")[:1], alpha=0.6), alpha_and_beta([])) == ((0.6, 0.4), (0.9, 0.4))
