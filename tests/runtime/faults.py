"""The real command line in a forked process, which starts at once, with a fault at a chosen system call."""

import errno
import os
import resource
import signal
import sys
import traceback
from pathlib import Path
from typing import NamedTuple

from rtk.cli.main import main
from rtk.io import lines
from rtk.runtime import checkpoints

CALLS = ("write", "pwrite", "fsync", "replace", "unlink")


class Fault(NamedTuple):
    kind: str
    """kill, terminate, full (from then on), or rotate (the log, while the run goes on)."""
    after: int
    """So many calls go well."""
    calls: tuple[str, ...] = CALLS
    share: float = 0.5
    """Of a write, what still gets through."""


class Outcome(NamedTuple):
    status: int
    output: bytes
    errors: str


def rotate_log():
    if Path("log").exists():
        Path("log").rename(f"log.{len(list(Path().glob('log.[0-9]*'))):03}")


def whole_log():
    return b"".join(path.read_bytes() for path in [*sorted(Path().glob("log.[0-9]*")), *Path().glob("log")])


def _inject(faults):
    left = [fault.after for fault in faults]

    def faulty(name, real):
        def call(*arguments):
            for number, fault in enumerate(faults):
                if name not in fault.calls or (name == "write" and arguments[0] in (1, 2)):
                    continue
                left[number] -= 1
                if left[number] == -1 and fault.kind == "rotate":
                    rotate_log()
                elif left[number] == -1 and fault.kind == "terminate":
                    os.kill(os.getpid(), signal.SIGTERM)
                elif left[number] < 0 and fault.kind in ("kill", "full"):
                    if name == "write":
                        real(arguments[0], arguments[1][: int(len(arguments[1]) * fault.share)])
                    if fault.kind == "kill":
                        os.kill(os.getpid(), signal.SIGKILL)
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return real(*arguments)

        return call

    for name in CALLS:
        setattr(os, name, faulty(name, getattr(os, name)))


def forked(command, data=b"", faults=(), eager=False, batch_bytes=400, largest_file=None):
    """Standard input is a pipe. Checkpoints fall after every batch if `eager`, and else never by the clock."""
    (stdin, feeder), (output, stdout), (errors, stderr) = os.pipe(), os.pipe(), os.pipe()
    lines.widen_pipe(feeder)
    os.write(feeder, data)
    os.close(feeder)
    if not (pid := os.fork()):
        try:
            for number, descriptor in enumerate((stdin, stdout, stderr)):
                os.dup2(descriptor, number)
            sys.argv, sys.stdout = ["rtk", *command.split()], sys.__stdout__
            lines.CHUNK_BYTES, lines.MOST_BLOCKS, lines.widen_pipe = batch_bytes, 1, lambda descriptor: None
            checkpoints.CHECKPOINT_SECONDS, checkpoints.CHECKPOINT_SHARE = 0 if eager else 1e6, 1e9
            if largest_file:
                resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
            _inject(faults)
            main()
        except BaseException:
            os.write(2, traceback.format_exc().encode())
        finally:
            os._exit(99)
    for descriptor in (stdin, stdout, stderr):
        os.close(descriptor)
    with open(output, "rb") as written, open(errors) as told:
        results = written.read(), told.read()
    return Outcome(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), *results)
