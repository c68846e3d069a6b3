"""`--reply`, and what else becomes of bad lines and failures."""

import json
import select
from pathlib import Path

import pytest

from rtk import api
from rtk.io import lines, records
from tests.runtime.faults import forked
from tests.support import jsonl, parsed, sample, shell, start

NEWS = [{"id": story["id"], "text": story["title"]} for story in sample("news")]
BAD = {
    b"\n": "a blank line",
    b"{oops\n": "malformed JSON",
    b'{"id":1}\n': "no `text` field",
    b'{"text":"a","tokens":5}\n': "`tokens`",
    b" \r\n": "a blank line",
    b'{"text":"a\rb"}\n': "malformed JSON",
    b"\xff\n": "not UTF-8",
    b'{"text":[]}\n': "must be a string",
    b'{"rtk_bad_line":9,"cause":"too wet"}\n': "an earlier command could not use it: too wet",
}
LINES = [*BAD, jsonl(NEWS[:1]), *BAD, jsonl(NEWS[1:2]), b"\n", jsonl(NEWS[2:3])]


def check(replies, results):
    assert [reply for reply in replies if "rtk_bad_line" not in reply] == results
    for number, (line, reply) in enumerate(zip(LINES, replies, strict=True), 1):
        if line in BAD:
            assert BAD[line] in reply.pop("cause") and reply == {"rtk_bad_line": number, "file": "standard input"}


def test_each_line_is_answered_before_the_next_is_sent():
    api.classify(sample("train"), save="m.rtk")
    replies = []
    with start("rtk classify --load m.rtk --reply --fields id,predicted") as process:
        for line in LINES:
            process.stdin.write(line)
            assert select.select([process.stdout], [], [], 60)[0]
            replies.append(json.loads(process.stdout.readline()))
        assert (process.communicate(), process.returncode) == ((b"", b""), 0)
    check(replies, list(api.classify(NEWS[:3], load="m.rtk", fields=["id", "predicted"])))


@pytest.mark.parametrize(("options", "batch_bytes"), [("--jobs 1", 7), ("--jobs 2 --state s.rtk", 150), ("", 9000)])
def test_replies_do_not_depend_on_how_lines_arrive(options, batch_bytes):
    results = list(api.detect(NEWS[:3]))
    check(parsed(forked(f"detect --reply {options}", b"".join(LINES), batch_bytes=batch_bytes).output), results)


@pytest.mark.parametrize("batch_bytes", [30, 9000])
def test_an_overlong_line_gets_one_reply(batch_bytes, monkeypatch):
    for module in (lines, records):
        monkeypatch.setattr(module, "LONGEST_LINE", 100)
    data = b'{"tokens":["a"]}\n'.join([b"x" * 500 + b"\n", b"x" * 500 + b"\n", b"x" * 500])
    replies = parsed(forked("weight --reply", data, batch_bytes=batch_bytes).output)
    assert [reply.get("rtk_bad_line") for reply in replies] == [1, None, 3, None, 5]
    assert all("longer than the limit" in reply["cause"] for reply in replies[::2])


@pytest.mark.parametrize("options", ["--window 1", "--paper", "--save m.rtk", "--rejects bad", "--state s --resume"])
def test_options_that_would_leave_the_caller_waiting_are_refused(options):
    done = forked(f"weight --reply {options}", b'{"tokens":["a"]}\n')
    assert done.status == 2 and "--reply does not go with" in done.errors and len(parsed(done.output)) == 1


def test_an_earlier_failure_still_ends_it_and_a_reply_is_never_a_result():
    done = forked("weight --reply --state s.rtk", b'\n{"rtk_error":"it broke"}\n{"tokens":[]}\n')
    assert done.status == 1 and parsed(done.output)[1:] == [{"rtk_error": "it broke"}]
    with pytest.raises(api.DataError, match="line 1: an earlier command could not use it: a blank line"):
        next(api.evaluate(parsed(done.output)[:1]))


def test_a_failure_is_marked_only_in_fresh_output():
    Path("in").write_bytes(data := b'{"tokens":["a"]}\n')
    shell("rtk weight --no >new || rtk weight --no >>added || rtk weight in 1<>in")
    assert list(parsed(Path("new").read_bytes())[0]) == ["rtk_error"]
    assert (Path("added").read_bytes(), Path("in").read_bytes()) == (b"", data)


def reject(count, **options):
    return list(api.weight([{"tokens": []}, *[{"id": count}] * count], rejects="bad", **options))


def test_each_run_starts_its_own_rejects_afresh():
    for count in (0, 2, 1, 0):
        reject(count)
        assert parsed(Path("bad").read_bytes()) == [{"id": count}] * count
    assert [path.name for path in Path().iterdir()] == ["bad"]


def test_any_other_file_is_kept(caplog):
    for number, count in enumerate([1, 0], 1):
        Path("bad").write_text(f"a year's work, part {number}")
        Path("bad").chmod(0o600)
        reject(count)
        assert len(parsed(Path("bad").read_bytes())) == count and Path("bad").stat().st_mode & 0o777 == 0o600
    assert [Path(f"bad.~{number}~").read_text()[-6:] for number in (1, 2)] == ["part 1", "part 2"]
    assert "bad.~2~" in caplog.text


def test_it_is_not_even_moved_by_a_run_that_is_given_up():
    Path("bad").write_text("data\n")
    next(api.weight([{"tokens": []}], rejects="bad"))
    assert Path("bad").read_text() == "data\n"
    reject(1, state="s.rtk")
    reject(0)
    assert Path("bad.~1~").read_text() == 'data\n{"id":1}\n'
