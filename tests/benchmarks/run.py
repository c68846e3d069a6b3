"""Runs rtk and its peers side by side, as whole processes, and prints Markdown tables."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import corpora
import studies
from jobs import JOBS
from tables import header, row

HERE = Path(__file__).resolve().parent


def measure(command):
    """Seconds, and the peak megabytes of the largest process; None if it fails."""
    Path("out").unlink(missing_ok=True)  # Or each job would be timed with emptying the output of the one before.
    # A fresh, small process reports the peak: a child of this one would start with this one's memory.
    probe = (
        "import os, subprocess, sys, time; start = time.perf_counter()\n"
        "job = subprocess.Popen(['bash', '-eo', 'pipefail', '-c', sys.argv[1]], stdout=open('out', 'wb'))\n"
        "_, status, usage = os.wait4(job.pid, 0)\n"
        "print([time.perf_counter() - start, usage.ru_maxrss / 1024] if status == 0 else 'null')"
    )
    return json.loads(subprocess.run([sys.executable, "-c", probe, command], capture_output=True).stdout)


def quality():
    done = subprocess.run(["rtk", "evaluate", "--bootstrap", "0", "out"], capture_output=True)
    scores = json.loads(done.stdout) if done.returncode == 0 else {}
    return " / ".join(f"{scores[name]:.3f}" for name in ("cost", "bcubed_f1", "macro_f1") if name in scores)


def lay_out(kind, paths, size):
    parts = [corpora.sized(corpora.read(path), size) for path in paths]
    if kind == "values":
        corpora.write("all", parts[0])
        first = max(len(parts[0]) // 10, 10)
        parts = [parts[0][:first], parts[0][first:]]
    for name, records in zip("ab", parts):
        corpora.write(name, records)


def compare(corpus, size, jobs, repeats):
    """The jobs take turns, so that a slow spell of the machine falls on all alike."""
    runs, scores = {job.name: [] for job in jobs}, {}
    for turn in range(repeats):
        for job in jobs:
            if turn == 0 and job.before:
                measure(job.before)
            if turn == 0 or (runs[job.name] and runs[job.name][0][0] < 20):
                runs[job.name] += filter(None, [measure(job.command)])
            if turn == 0:
                scores[job.name] = quality()
    seconds = {name: statistics.median(run[0] for run in done) for name, done in runs.items() if done}
    for job in jobs:
        cells = ["failed", "", "", ""]
        if job.name in seconds:
            ratio = f"{seconds[job.peer] / seconds[job.name]:.1f}" if job.peer in seconds else ""
            cells = [
                f"{seconds[job.name]:.2f}",
                f"{max(run[1] for run in runs[job.name]):.0f}",
                ratio,
                scores[job.name],
            ]
        row(corpus, size, job.name, *cells)


def speed(found, options):
    header("Corpus", "Size", "Job", "Seconds", "MB", "Peer / rtk", "Cost / B-cubed F1, or macro-F1")
    for name, kind, paths in found:
        if kind == "classes" and isinstance(corpora.read(paths[0])[0]["label"], list):
            kind = "lists"
        for size in options.sizes.split(","):
            possible = [job for job in JOBS[kind] if size in job.sizes]
            wanted = [job for job in possible if re.search(options.only, f"{name} {job.name}")]
            if jobs := [job for job in possible if job in wanted or job.name in [other.peer for other in wanted]]:
                with tempfile.TemporaryDirectory() as scratch:
                    os.chdir(scratch)
                    lay_out(kind, paths, size)
                    compare(name, size, jobs, options.repeats)


def main():
    parts = {"speed": speed, **studies.STUDIES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of .jsonl or .jsonl.gz corpora")
    parser.add_argument("parts", nargs="*", default=["speed"], help=f"of {', '.join(parts)}; default: speed")
    parser.add_argument("--only", default="", help="a regular expression for 'CORPUS JOB'")
    parser.add_argument("--sizes", default=",".join(corpora.SIZES))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--peers", type=Path, default=HERE / "peers.py", help="another script with the same arguments")
    options = parser.parse_intermixed_args()
    os.environ["PEERS"] = f"python {options.peers.resolve()}"
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options.folder = options.folder.resolve()
    found = list(corpora.find(options.folder))
    for part in options.parts:
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            parts[part](found, options)


if __name__ == "__main__":
    main()
