"""The folder, the environment and the descriptors that a command finds."""

import os
import stat
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from rtk import api
from tests.runtime.faults import forked
from tests.support import ENV, jsonl, parsed, run, shell, stories


def test_a_plot_ignores_the_users_matplotlib_settings_and_holds_only_text():
    Path("matplotlibrc").write_text("text.usetex: True\n")
    records = [{"label": label, "predicted": label} for label in ("a\x1b[31m", "b-->\x00")]
    run("rtk evaluate --plot p.svg", records, MPLBACKEND="module://matplotlib_inline.absent")
    assert ElementTree.parse("p.svg").getroot().tag.endswith("svg")


def test_a_conversion_table_in_the_folder_is_not_read():
    Path("t2s.json").write_text("{")
    assert run("rtk segment", [{"text": "經濟"}], MPLBACKEND="inline")[0]["tokens"] == ["经济"]


def test_a_notice_cannot_command_the_terminal():
    assert forked("weight --rejects b\x1b[2J", b"{oops\n").errors == "rtk weight: 1 bad line copied to b [2J\n"


def test_output_that_does_not_block():
    Path("in").write_bytes(jsonl({"tokens": ["a"], "filler": "x" * 30_000} for _ in range(100)))
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with subprocess.Popen(["rtk", "weight", "in"], stdout=writer, env=ENV) as process, open(reader, "rb") as output:
        os.close(writer)
        assert (len(parsed(output.read())), process.wait()) == (100, 0)


def test_no_checkpoint_follows_output_that_cannot_be_synced():
    failing = "import os, rtk.cli.main as m; sync = os.fsync; "
    failing += "os.fsync = lambda descriptor: sync(999 if descriptor == 1 else descriptor); m.main()"
    done = shell(f"python -c '{failing}' weight --state s.rtk >>out", stories(3))
    assert done.returncode == 1 and b"standard output: cannot write" in done.stderr and not Path("s.rtk").exists()


def test_the_folder_is_synced_after_the_rename(monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append((stat.S_ISDIR(os.fstat(file).st_mode), os.listdir())))
    api.weight(stories(3), save="m.rtk")
    assert synced[-1] == (True, ["m.rtk"])


@pytest.mark.parametrize(
    "command",
    ["merge a.rtk b.rtk --save b.rtk", "evaluate --against c/1.txt --rejects c/1.txt", "import c --rejects c/1.txt"],
)
def test_no_output_replaces_an_input(command):
    Path("c").mkdir()
    Path("c/1.txt").write_text("北京")
    for name in ("a.rtk", "b.rtk"):
        api.weight(stories(3), save=name)
    before = Path("b.rtk").read_bytes()
    assert forked(command).status == 2
    assert (Path("b.rtk").read_bytes(), Path("c/1.txt").read_text()) == (before, "北京")
