"""The rules that every command keeps."""

import gzip
import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import pytest
import typer

from rtk import api
from rtk.cli import calls
from rtk.cli.application import application
from rtk.commands import COMMANDS, command_class
from tests.support import ENV, EXAMPLES, column, exchange, failure, jsonl, parsed, run, sample, shell, start

NEWS = sample("news")
TOKENS = list(api.segment(NEWS))
EVENTS = list(api.detect(NEWS))
CALLS = {
    "import": ("--format json", NEWS),
    "dedup": ("", NEWS),
    "segment": ("", NEWS),
    "select-features": ("--top 50", TOKENS),
    "tolerance": ("", TOKENS),
    "weight": ("", TOKENS),
    "detect": ("", NEWS),
    "track": (f"--seeds {EXAMPLES}/watchlist.jsonl", NEWS),
    "classify": ("--load model.rtk", NEWS),
    "regions": ("--delta 0.2", sample("fruit")),
    "evaluate": ("", EVENTS),
    "report": ("", EVENTS),
}
SUMMARIES = ("evaluate", "report")
FILTERS = [name for name in CALLS if name not in SUMMARIES]


@pytest.fixture(params=CALLS)
def name(request):
    return request.param


@pytest.fixture
def call(name):
    if name == "classify":
        list(api.classify(NEWS, save="model.rtk"))
    return f"rtk {name} {CALLS[name][0]}", CALLS[name][1]


def test_every_command_is_covered():
    assert {*CALLS, "embed", "export", "inspect", "merge", "tune"} == set(COMMANDS)


def test_files_pipes_and_untidy_saving_give_one_output(call):
    command, records = call
    Path("a.jsonl.gz").write_bytes(gzip.compress(jsonl(records[:5])))
    Path("c.jsonl").write_bytes(b"\xef\xbb\xbf" + jsonl(records[9:]).replace(b"\n", b"\r\n \r\n").rstrip())
    clean = run(command, records)
    assert clean and run(f"{command} a.jsonl.gz - c.jsonl", records[5:9], PYTHONHASHSEED="2") == clean


def test_a_bad_line_stops_it_or_is_set_aside(name, call):
    command, records = call
    bad = '{"text": "断'.encode() + b"\r\n"
    Path("in.jsonl").write_bytes(jsonl(records[:12]) + bad + jsonl(records[12:]))
    done = shell(f"{command} in.jsonl")
    *earlier, last = parsed(done.stdout)
    assert done.returncode == 1 and [last["rtk_error"]] == done.stderr.decode().splitlines()
    assert last["rtk_error"].startswith(f"rtk {name}: in.jsonl: line 13: malformed JSON")
    assert column(earlier, "id") == ([] if name in SUMMARIES else column(records[:12], "id"))
    done = shell(f"{command} in.jsonl --rejects bad")
    assert (done.returncode, done.stderr.decode()) == (0, f"rtk {name}: 1 bad line copied to bad\n")
    assert Path("bad").read_bytes() == bad and parsed(done.stdout) == run(command, records)


def test_an_earlier_failure_is_passed_on(name, call):
    command, records = call
    done = shell(command, [*records, {"rtk_error": "it broke"}])
    assert done.returncode == 1 and parsed(done.stdout)[-1] == {"rtk_error": "it broke"}
    assert name not in SUMMARIES or len(parsed(done.stdout)) == 1


def test_wrong_calls_and_missing_files(call):
    done = shell(f"{call[0]} --no-such-option")
    assert done.returncode == 2 and b"--no-such-option" in done.stderr and b"Traceback" not in done.stderr
    assert "absent.jsonl: No such file" in failure(f"{call[0]} absent.jsonl")


def test_empty_input(name, call):
    assert "nothing to evaluate" in failure(call[0]) if name == "evaluate" else run(call[0]) == []


def test_a_closed_pipe_ends_it_silently(call):
    command, records = call
    with start(f"exec {command}") as process:
        process.stdout.close()
        process.stdin.write(jsonl(records))
        process.stdin.close()
        assert (process.wait(), process.stderr.read()) == (-signal.SIGPIPE, b"")


@pytest.mark.parametrize("name", FILTERS)
def test_other_values_pass_byte_for_byte_and_fields_selects(call):
    command, records = call
    data = jsonl(records).replace(b'{"id": 1,', '{"id":98765432109876543210,"price":1.10,"注":"文",'.encode())
    output = shell(f"{command} --fields id,price,注", data).stdout.decode().splitlines()
    assert output[:2] == ['{"id":98765432109876543210,"price":1.10,"注":"文"}', '{"id":2}'] and len(output) == len(
        records
    )


@pytest.mark.parametrize("name", ["select-features", "tolerance", "weight"])
def test_save_writes_what_load_would(name):
    assert run(f"rtk {name} --save m.rtk", TOKENS) == run(f"rtk {name} --load m.rtk", TOKENS)
    assert "only one of" in failure(f"rtk {name} --save a --load m.rtk", status=2)


@pytest.mark.parametrize(
    "command",
    [
        "rtk segment | rtk tolerance | rtk weight | rtk detect",
        "rtk detect",
        "rtk classify --load model.rtk",
        "rtk segment | rtk select-features --method dictionary | rtk weight | rtk regions --delta 0.1 --changes",
    ],
)
def test_each_record_comes_out_before_the_next_goes_in(command):
    list(api.classify(NEWS, save="model.rtk"))
    with start(command) as process:
        assert [exchange(process, record)["id"] for record in NEWS[:3]] == [1, 2, 3]


@pytest.mark.parametrize("command", ["segment", "detect"])
def test_jobs_do_not_change_the_output(command):
    Path("in").write_bytes(jsonl(NEWS * 400))
    assert run(f"rtk {command} --jobs 1 in") == run(f"rtk {command} --jobs 3 in", PYTHONWARNINGS="error")


def test_progress_shows_on_a_terminal():
    Path("in").write_bytes(jsonl(NEWS * 400))
    screen, terminal = pty.openpty()
    slow_reader = "stty cols 80 rows 24 <&2; rtk segment --jobs 1 in | (head -c 1; sleep 0.7; cat) >/dev/null"
    subprocess.run(["bash", "-c", slow_reader], stderr=terminal, env=ENV, check=True)
    os.write(terminal, b".")
    assert b"rtk segment:" in os.read(screen, 4096)


def test_a_right_call_loads_no_typer_and_a_wrong_value_is_explained():
    done = shell("python -X importtime -m rtk select-features --top 3 --method df", TOKENS)
    assert done.returncode == 0 and b"typer" not in done.stderr
    assert run("rtk select-features --top=3 --method=df", TOKENS) == parsed(done.stdout)
    for value in ("0", "x", "1.5"):
        done = shell(f"rtk select-features --top {value}")
        assert done.returncode == 2 and b"Invalid value for '--top'" in done.stderr


def test_help_version_and_completion_are_light():
    done = shell("python -X importtime -m rtk --help")
    assert all(name.encode() in done.stdout for name in COMMANDS)
    assert not any(heavy in done.stderr for heavy in (b"numpy", b"scipy", b"jieba"))
    assert shell("rtk --version").stdout.startswith(b"rtk 0.")
    assert (
        shell("rtk", _RTK_COMPLETE="complete_bash", COMP_WORDS="rtk detect --thr", COMP_CWORD="2").stdout
        == b"--threshold\n"
    )


@pytest.mark.parametrize("name", COMMANDS)
def test_a_plain_call_is_what_typer_makes_of_it(name, monkeypatch):
    command, made = command_class(name), []
    monkeypatch.setattr(calls, "run", lambda *call: made.append(call))
    parser = typer.main.get_command(application([name]))
    for declared in command.options():
        words = ["1", "2", "-x", "a, b", *declared.option.choices, *re.findall(r"'(.+?)'", str(declared.type))]
        plain = [
            arguments
            for flag in declared.flags
            for value in [[], *([word] for word in words)]
            if calls.plain_call(command, arguments := ["in", flag, *value, "-", flag, *value])
        ]
        assert plain, declared.name
        for arguments in plain:
            ours, paths = calls.plain_call(command, arguments)
            parser([name, *arguments], standalone_mode=False)
            assert (vars(made[-1][0]), list(made[-1][1])) == (vars(ours), paths), arguments
