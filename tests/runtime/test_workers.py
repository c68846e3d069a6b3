import os
import signal
from pathlib import Path

import pytest

from rtk import api
from rtk.text.segmenter import Segmenter
from tests.runtime.faults import forked
from tests.support import exchange, jsonl, parsed, sample, start

NEWS = sample("news")


def test_a_worker_that_is_killed_while_busy(monkeypatch):
    tester, apply = os.getpid(), Segmenter.apply

    def fatal_in_a_worker(*arguments):
        return apply(*arguments) if os.getppid() == tester else os.kill(os.getpid(), signal.SIGKILL)

    monkeypatch.setattr(Segmenter, "apply", fatal_in_a_worker)
    outcome = forked("detect --jobs 2", jsonl(NEWS))
    assert outcome.status == 1 and parsed(outcome.output) == [{"rtk_error": outcome.errors.strip()}]
    assert "a worker process ended" in outcome.errors


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="finds the workers in /proc")
def test_a_worker_that_is_killed_while_idle():
    with start("exec rtk detect --jobs 3") as process:
        exchange(process, NEWS[0])
        worker, _ = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        os.kill(int(worker), signal.SIGKILL)
        assert process.wait(60) == 1
        (line,) = process.stderr.read().decode().splitlines()
        assert parsed(process.stdout.read()) == [{"rtk_error": line}]


def test_a_failure_in_a_worker_is_itself(monkeypatch):
    def fail(*_):
        raise api.DataError("no good")

    monkeypatch.setattr(Segmenter, "apply", fail)
    assert forked("detect --jobs 2", jsonl(NEWS)).errors == "rtk detect: no good\n"
