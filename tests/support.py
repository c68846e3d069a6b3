"""Running rtk as a user does, and making input for it."""

import json
import os
import random
import re
import select
import subprocess
import sys
import traceback
import warnings
from functools import partial
from pathlib import Path

from rtk.cli.main import main

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
BIN = Path(sys.executable).parent
# The one would hide a missing flush, and the other would have every process compile rtk anew.
_UNWANTED = ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE")
ENV = {name: value for name, value in os.environ.items() if name not in _UNWANTED}
ENV["PATH"] = f"{BIN}{os.pathsep}{ENV['PATH']}"


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def parsed(data):
    return [json.loads(line) for line in data.splitlines()]


def sample(name):
    return parsed((EXAMPLES / f"{name}.jsonl").read_bytes())


def column(records, name):
    return [record[name] for record in records]


def shell(command, data=b"", **environment):
    data = data if isinstance(data, bytes) else jsonl(data)
    calls = command.split("|")
    is_plain = not environment and all(re.fullmatch(r" *rtk [\w ./=,:+-]+", call) for call in calls)
    return subprocess.run(
        ["bash", "-o", "pipefail", "-ec", command],
        preexec_fn=partial(_become_pipeline, calls) if is_plain else None,
        input=data,
        capture_output=True,
        env=ENV | environment,
        timeout=120,
    )


def _become_pipeline(calls):
    """In place of bash: the same processes and pipes, but forked, so that none loads Python and numpy again."""
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # To `subprocess`, that is the sign that it has started.
    if len(calls) == 1:
        _become_rtk(calls[0].split())
    children = []
    for place, call in enumerate(calls, 1):
        reading, writing = os.pipe()
        if not (child := os.fork()):
            if place < len(calls):
                os.dup2(writing, 1)
            os.close(reading)
            os.close(writing)
            _become_rtk(call.split())
        children.append(child)
        os.dup2(reading, 0)
        os.close(reading)
        os.close(writing)
    statuses = [os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children]
    os._exit(next(filter(None, reversed(statuses)), 0))  # as with pipefail


def _become_rtk(arguments):
    try:
        sys.argv, sys.stdout, sys.stderr = arguments, sys.__stdout__, sys.__stderr__
        for kind in (RuntimeWarning, UserWarning):  # pytest would hide them.
            warnings.simplefilter("error", kind)
        main()
    except BaseException:
        os.write(2, traceback.format_exc().encode())
    finally:
        os._exit(99)


def run(command, data=b"", **environment):
    """The records that a command writes; it must succeed in silence."""
    done = shell(command, data, **environment)
    assert (done.returncode, done.stderr.decode()) == (0, "")
    return parsed(done.stdout)


def noticed(command, data=b""):
    """The records that a command writes, and its lines on standard error; it must succeed."""
    done = shell(command, data)
    assert done.returncode == 0, done.stderr.decode()
    return parsed(done.stdout), done.stderr.decode().splitlines()


def failure(command, data=b"", status=1):
    """The one line of a command that must fail."""
    done = shell(command, data)
    assert done.returncode == status, done.stderr.decode()
    assert list(parsed(done.stdout)[-1]) == ["rtk_error"]
    (message,) = done.stderr.decode().splitlines()
    return message


def start(command):
    pipe = subprocess.PIPE
    return subprocess.Popen(["bash", "-c", command], stdin=pipe, stdout=pipe, stderr=pipe, env=ENV, bufsize=0)


def exchange(process, record):
    """Send one record to a running command, and wait for one."""
    process.stdin.write(jsonl([record]))
    assert select.select([process.stdout], [], [], 60)[0], "no answer while the input is open"
    return json.loads(process.stdout.readline())


def stories(count, seed=0):
    """A timed stream of short stories as tokens, whose events keep changing."""
    chance = random.Random(seed)
    records = []
    for number in range(count):
        event = chance.randint(number // 12, number // 12 + 4)
        own = [chr(0x4E00 + event * 7 % 9000 + k) + chr(0x8000 + k) for k in range(7)]
        tokens = chance.choices(own, k=chance.randint(3, 9)) + [f"w{int(chance.paretovariate(0.6))}" for _ in range(4)]
        records.append({"id": number, "time": 1.7e9 + 900 * number, "label": event, "tokens": tokens})
    return records


def labelled(count, seed=0, classes=3):
    """Tokens that lean towards their class, with enough noise for mistakes."""
    chance = random.Random(seed)
    records = []
    for number in range(count):
        label = number % classes if number < 2 * classes else chance.randrange(classes)
        leanings = [label if chance.random() < 0.5 else chance.randrange(classes) for _ in range(chance.randint(2, 7))]
        tokens = [f"t{leaning}x{chance.randrange(8)}" for leaning in leanings]
        records.append({"id": f"{seed}-{number}", "label": f"c{label}", "tokens": tokens})
    return records
