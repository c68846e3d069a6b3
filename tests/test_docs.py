"""Every command in the README, the manual and the help runs, and the generated pages are current."""

import re
import runpy
import shutil
import sys
from pathlib import Path

import pytest

from rtk.cli import application
from rtk.commands import COMMANDS, command_class
from tests.support import EXAMPLES, ROOT, shell

PAGES = dict(runpy.run_path(str(ROOT / "man/generate.py"))["pages"]())
HELP = {"rtk": application.EXAMPLES} | {name: command_class(name).examples for name in COMMANDS}
GUIDES = [page for page in sorted(ROOT.glob("man/*.md")) if page.read_text().startswith("# Guide")]
BLOCKS = {f"help-{name}": ("sh", text) for name, text in HELP.items()} | {
    f"{page.stem}-{number}": block
    for page in [ROOT / "README.md", *sorted(ROOT.glob("man/*.md"))]
    if page not in GUIDES
    for number, block in enumerate(re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", page.read_text()))
}
MAKE = f"make --no-print-directory -C {ROOT} VENV={sys.prefix} --old-file {sys.prefix}/installed"
# Installing and the long targets are only planned here; `make installs` and `make spark` carry them out.
STAND_INS = f"""
make() {{ command {MAKE} --dry-run "$@"; }}
pip() {{ test "$1" = install; }}
man() {{ test -f {ROOT}/man/man1/$1.1; }}
"""


@pytest.mark.parametrize("name", BLOCKS)
def test_what_is_shown_runs(name):
    language, text = BLOCKS[name]
    if text.startswith("examples/parallel.sh") and text.count("\n") == 1:
        pytest.skip("it is slow, and test_examples.py runs it")
    if "rtk embed" in text:
        pytest.skip("needs a pretrained model: `make test-embed` runs it")
    Path("examples").symlink_to(EXAMPLES)
    done = shell("python", text.encode()) if language == "python" else shell(f"{STAND_INS}{text}\n:")
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("guide", GUIDES, ids=lambda page: page.stem)
def test_a_guide_runs_from_top_to_bottom_and_shows_its_real_output(guide):
    Path("examples").symlink_to(EXAMPLES)
    for commands, shown in re.findall(r"(?ms)^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", guide.read_text()):
        done = shell(f"set +o pipefail\n{commands}")
        assert done.returncode == 0 and b"rtk_error" not in done.stdout, done.stderr.decode()
        assert not shown or _rounded(done.stdout.decode()) == _rounded(shown)


def _rounded(output):
    """The last digits of a fraction may depend on the processor."""
    return re.sub(r"(\.\d\d)\d+", r"\1", output)


def test_the_readme_shows_the_demos_real_output():
    done = shell(f"{MAKE} demo")
    assert done.returncode == 0 and f"```text\n{done.stdout.decode()}```" in (ROOT / "README.md").read_text()


def test_generated_pages_are_current():
    assert {path: path.read_text() for path in ROOT.glob("man/man?/*")} == PAGES, "run `make man`"


@pytest.mark.skipif(not shutil.which("man"), reason="needs man")
def test_pages_render_without_warnings():
    done = shell(
        f"for page in {ROOT}/man/man?/*; do man --warnings --local-file $page; done", MANWIDTH="80", LC_ALL="C.UTF-8"
    )
    assert done.stderr == b"" and done.stdout.count(b"EXIT STATUS") == len(HELP)
