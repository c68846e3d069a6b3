import gzip
import json
import struct
from hashlib import sha1
from pathlib import Path

import pytest

from rtk import api
from rtk.io.marks import mark_of
from rtk.io.models import MAGIC
from tests.io.models import LEARNERS, use
from tests.io.pipelines import LATE_NEWS, NEWS, PIPELINES
from tests.support import column, failure, parsed, run, shell

RELEASED = Path(__file__).with_name("released")


@pytest.mark.parametrize(
    "path", sorted(RELEASED.glob("*/*.rtk.gz")), ids=lambda path: f"{path.parent.name}-{path.name}"
)
def test_files_of_every_released_format_still_work(path):
    kind = path.name.removesuffix(".rtk.gz")
    Path("m.rtk").write_bytes(gzip.decompress(path.read_bytes()))
    expected = json.loads(
        path.with_name("answers.json").read_text(), parse_float=lambda x: pytest.approx(float(x), abs=1e-4)
    )
    found = use(kind, "m.rtk")
    if kind == "detect":  # Events are promised; a better scorer gives other similarities.
        assert column(found, "event") == column(expected[kind], "event")
    else:
        assert found == expected[kind]


BETTER_DEFAULTS = """
from dataclasses import dataclass, field
from rtk.text import segmenter

@dataclass
class Segmenter(segmenter.Segmenter):
    settings = (*segmenter.Segmenter.settings, "new_setting")
    builtin_list: list[str] = field(default_factory=lambda: [*segmenter._builtin_stopwords(), "qqzv"])
    new_setting: int = 7

Segmenter.__module__, segmenter.Segmenter = segmenter.__name__, Segmenter
from rtk.cli.main import main
main()
"""


def test_a_new_stop_word_or_setting_changes_no_stamp():
    Path("later.py").write_text(BETTER_DEFAULTS)
    (now,), (later,) = (run(f"{rtk} segment", [{"text": "地震 qqzv"}]) for rtk in ("rtk", "python later.py"))
    assert later == now | {"tokens": ["地震"]} != now


@pytest.mark.parametrize("folder", sorted(RELEASED.glob("*/pipelines/*")), ids=lambda path: path.name)
def test_released_pipelines_go_on_with_their_files(folder):
    for path in folder.glob("*.rtk.gz"):
        Path(path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    pipeline = PIPELINES[folder.name]
    expected = parsed((folder / "answers.jsonl").read_bytes())
    assert run(f"{pipeline.use} --fields {pipeline.answer}") == expected


def test_a_released_state_takes_no_record_twice_because_its_tokens_have_changed():
    Path("d.rtk").write_bytes(gzip.decompress((RELEASED / "1/pipelines/segmented-state/d.rtk.gz").read_bytes()))
    resume = "rtk detect --state d.rtk --resume"
    for line in (1, 5):
        done = shell(f"""{NEWS} | rtk segment | sed '{line}s/"tokens":./&"不",/' | {resume}""")
        assert done.returncode == 1 and b"taken twice" in done.stderr and len(parsed(done.stdout)) == 1
    assert column(run(f"{NEWS} | rtk segment | {resume}"), "id") == column(run(LATE_NEWS), "id")


def test_a_released_state_knows_weights_in_their_new_spelling():
    line = b'{"size":0.500000,"prepared":"weight:1","weights":{"a":%b,"b":%b}}'
    assert mark_of(line % (b"0.250000", b"1.000000"), verbatim=True) == sha1(line % (b"0.25", b"1.0")).digest()[:8]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data[:-9], "truncated or damaged"),
        (lambda data: data[:5], "truncated or damaged"),
        (lambda data: b"\x80\x04pickle", "not an rtk model"),
        (lambda data: MAGIC + struct.pack("<I", 99) + data[len(MAGIC) + 4 :], "newer version"),
        (lambda data: data, "a model of `rtk weight`, not of `rtk detect`"),
    ],
)
@pytest.mark.parametrize("option", ["--load", "--state"])
def test_a_wrong_file_gives_one_line_and_is_left_alone(change, cause, option):
    LEARNERS["weight"]("m.rtk")
    Path("m.rtk").write_bytes(before := change(Path("m.rtk").read_bytes()))
    assert cause in failure(f"rtk detect {option} m.rtk", [{"text": "地震"}])
    assert Path("m.rtk").read_bytes() == before


def test_data_is_never_overwritten_by_a_slip():
    Path("in.jsonl").write_bytes(data := b'{"tokens":["a"]}\n')
    for options in (
        "--rejects in.jsonl in.jsonl",
        "--rejects in.jsonl <in.jsonl",
        "--dict in.jsonl --rejects in.jsonl",
    ):
        assert "in.jsonl" in failure(f"rtk segment {options}", status=2)
    for command in ("rtk weight --save", "rtk report --html"):
        assert "not overwritten" in failure(f"{command} in.jsonl")
    assert Path("in.jsonl").read_bytes() == data


@pytest.mark.parametrize(
    "command",
    [
        "rtk merge w.rtk m.rtk --save m.rtk",
        "rtk evaluate --against m.rtk --rejects m.rtk",
        "rtk evaluate --plot a.svg --rejects a.svg",
        "rtk import . --rejects m.rtk",
        "ln m.rtk same; rtk weight --load m.rtk --rejects same",
        "rtk detect --background m.rtk --save m.rtk",
    ],
)
def test_no_output_replaces_an_input_or_another_output(command):
    for name in ("w.rtk", "m.rtk"):
        LEARNERS["weight"](name)
    before = Path("m.rtk").read_bytes()
    assert "also uses that file" in failure(command, status=2)
    assert Path("m.rtk").read_bytes() == before


@pytest.mark.parametrize("name", ["s.rtk", "log"])
def test_rejects_replace_no_state_or_log_at_rest(name):
    run("rtk weight --state s.rtk --output log", [{"tokens": ["a"]}])
    before = Path(name).read_bytes()
    assert "not overwritten" in failure(f"rtk segment --rejects {name}")
    assert Path(name).read_bytes() == before


def test_no_output_is_a_side_file_of_the_state_or_feeds_the_input():
    assert "a file of its own" in failure("rtk weight --state s --output s.journal", status=2)
    Path("in").write_bytes(data := b'{"tokens":["a"]}\n')
    done = shell("rtk weight in >>in")
    assert done.returncode == 2 and Path("in").read_bytes() == data


def test_no_output_replaces_a_locked_state():
    running = api.weight([{"tokens": ["a"]}], state="m.rtk")
    next(running)
    for options in ("--save m.rtk", "--rejects m.rtk", "--state m.rtk"):
        assert "locked" in failure(f"rtk weight {options}")
    with pytest.raises(api.DataError, match="locked"):
        next(api.weight([], state="m.rtk"))


def test_saving_keeps_links_and_permissions():
    done = shell("touch real; chmod 600 real; ln -s real link; rtk weight --save link; test -L link -a -s real")
    assert (done.returncode, Path("real").stat().st_mode & 0o777) == (0, 0o600)


def test_empty_input_does_not_replace_a_model():
    LEARNERS["weight"]("m.rtk")
    assert "was left as it is" in failure("rtk weight --save m.rtk")
