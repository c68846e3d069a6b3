"""--output, and what users do to a log, a state and a feed."""

import signal
from pathlib import Path

import pytest

from rtk import api
from tests.runtime.faults import Fault, forked, whole_log
from tests.support import jsonl, parsed, sample, shell, stories

RECORDS = stories(30)
EXPECTED = list(api.weight(RECORDS))
LIVE = "weight --state s.rtk --resume --output log"
LOG = Path("log")


def fed(records, command=LIVE, **how):
    return forked(command, jsonl(records), **how)


def killed_with_a_journal(call="pwrite"):
    """The state has ten records, and the log some more."""
    fed(RECORDS[:10])
    assert fed(RECORDS[:20], faults=[Fault("kill", 3, (call,))]).status == -signal.SIGKILL
    return len(parsed(LOG.read_bytes()))


def test_a_torn_line_is_completed_without_the_feed_and_nothing_is_taken_back():
    fed(RECORDS[:10])
    fed(RECORDS[:20], faults=[Fault("kill", 3, ("write",))])
    torn = LOG.read_bytes()
    assert not torn.endswith(b"\n") and fed([]) == (0, b"", "")
    logged = parsed(LOG.read_bytes())
    assert LOG.read_bytes().startswith(torn) and logged == EXPECTED[: len(logged)]


@pytest.mark.parametrize("calls", [("write",), ("fsync",), ("replace",)])
@pytest.mark.parametrize("after", [0, 1, 2])
def test_a_full_disk_leaves_a_usable_log(calls, after):
    fed(RECORDS[:10])
    failed = fed(RECORDS, faults=[Fault("full", after, calls)], eager=True)
    logged = parsed(LOG.read_bytes())
    assert failed.status == 1 and "cannot write: No space" in failed.errors and logged == EXPECTED[: len(logged)]
    assert fed(RECORDS).status == 0 and parsed(LOG.read_bytes()) == EXPECTED


@pytest.mark.parametrize(
    ("call", "change"),
    [
        ("fsync", "gzip log"),
        ("fsync", "truncate -s -1 log"),
        ("pwrite", "mv log log.1"),
        ("pwrite", "cp log log.1; : >log"),
        ("pwrite", "sed -i 1,2d log"),
    ],
)
def test_a_rotated_or_edited_log_goes_on(call, change):
    count = killed_with_a_journal(call)
    shell(change)
    kept = parsed(LOG.read_bytes()) if LOG.exists() else []
    outcome = fed(RECORDS)
    assert outcome.status == 0 and "rotated or edited" in outcome.errors
    assert parsed(LOG.read_bytes()) == kept + EXPECTED[count:]


def test_a_log_may_be_rotated_while_it_is_written():
    fed(RECORDS, faults=[Fault("rotate", 3, ("pwrite",))])
    assert parsed(whole_log()) == EXPECTED and 0 < len(parsed(LOG.read_bytes())) < 30


def test_a_deleted_or_older_state_is_rebuilt_from_the_same_feed():
    fed(RECORDS[:5])
    older = Path("s.rtk").read_bytes()
    killed_with_a_journal()
    Path("s.rtk").unlink()
    assert fed(RECORDS[:25]) == (0, b"", "")
    Path("s.rtk").write_bytes(older)
    assert fed(RECORDS) == (0, b"", "") and parsed(LOG.read_bytes()) == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"), [(jsonl(EXPECTED[5:]), "this state and input do not give"), (b"my notes\n", "not a log")]
)
def test_a_new_state_leaves_another_file_alone(content, cause):
    LOG.write_bytes(content)
    outcome = fed(RECORDS)
    assert outcome.status == 1 and cause in outcome.errors
    assert LOG.read_bytes() == content and not Path("s.rtk").exists()


def test_a_state_takes_over_a_log_that_was_redirected_unless_it_is_torn():
    written = fed(RECORDS[:10], "weight --state s.rtk").output
    LOG.write_bytes(written + b'{"id":')
    assert "its last line is cut short" in fed(RECORDS).errors
    LOG.write_bytes(written)
    assert fed(RECORDS) == (0, b"", "") and parsed(LOG.read_bytes()) == EXPECTED


def test_starting_afresh_forgets_the_journal():
    killed_with_a_journal()
    shell("rm s.rtk log")
    assert fed(RECORDS[20:]).status == 0 and parsed(LOG.read_bytes()) == list(api.weight(RECORDS[20:]))


def test_a_crashed_run_must_be_finished_as_it_began():
    killed_with_a_journal()
    assert "give --output again" in fed(RECORDS, "weight --state s.rtk --resume").errors
    assert "now give other results" in fed(RECORDS, f"{LIVE} --fields id").errors
    assert fed(RECORDS).status == 0 and parsed(LOG.read_bytes()) == EXPECTED


@pytest.mark.parametrize("line", [b"{oops\n", b'{"rtk_error":"it broke"}\n'])
def test_a_failure_stays_out_of_the_log(line):
    outcome = forked(LIVE, jsonl(RECORDS[:7]) + line + jsonl(RECORDS[7:]))
    assert outcome.status == 1 and b"rtk_error" in outcome.output and parsed(LOG.read_bytes()) == EXPECTED[:7]
    assert fed(RECORDS).status == 0 and parsed(LOG.read_bytes()) == EXPECTED


def test_a_bad_line_is_set_aside_once():
    data = jsonl(RECORDS[:7]) + b"{oops\n" + jsonl(RECORDS[7:])
    forked(f"{LIVE} --rejects bad", data, [Fault("kill", 9, ("pwrite",))])
    assert forked(f"{LIVE} --rejects bad", data).status == 0
    assert Path("bad").read_bytes() == b"{oops\n" and parsed(LOG.read_bytes()) == EXPECTED


@pytest.mark.parametrize("geometry", ["", "--delta 0.2 --scale none"])
def test_regions_logs_its_changes(geometry):
    command, fruit = f"regions --changes {geometry} --resume --state", sample("fruit")
    expected = fed(fruit[:20], f"{command} other.rtk").output + fed(fruit, f"{command} other.rtk").output
    command += " s.rtk --output log"
    for records in (fruit[:20], fruit):
        assert fed(records, command, faults=[Fault("kill", 0, ("replace",))]).status == -signal.SIGKILL
        assert fed(records, command).status == 0
    assert whole_log() == expected


@pytest.mark.parametrize(
    "command",
    [
        "weight --output log",
        "weight --state s.rtk --output /dev/null",
        "weight --state s.rtk --output log.gz",
        "weight --state s.rtk --output s.rtk",
        "weight --state s.rtk --output feed feed",
        "regions --state s.rtk --output log",
    ],
)
def test_wrong_calls(command):
    Path("feed").write_bytes(jsonl(RECORDS))
    assert forked(command).status == 2 and [path.name for path in Path().iterdir()] == ["feed"]


def test_a_log_has_one_writer():
    def feed():
        yield RECORDS[0]
        for command in ("weight --state other.rtk --output log", "weight --rejects log", "weight --save s.rtk"):
            assert "locked" in fed(RECORDS, command).errors

    api.weight(api.Stream(feed(), batch=1), state="s.rtk", output="log")
    assert parsed(LOG.read_bytes()) == EXPECTED[:1]


def test_a_redirected_log_gets_no_error_line():
    done = shell("rtk weight --state s.rtk >>log", jsonl(RECORDS[:3]) + b"{oops\n")
    assert done.returncode == 1 and parsed(LOG.read_bytes()) == EXPECTED[:3]
