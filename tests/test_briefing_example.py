import shutil
from pathlib import Path

import openpyxl

from tests.support import EXAMPLES, shell

MAKE = f"make -f {EXAMPLES}/briefing.mk CRAWLS='our crawls' SINCE=2024-03-02"


def briefing():
    done = shell(MAKE)
    assert (done.returncode, done.stderr) == (0, b"")
    rows = openpyxl.load_workbook("out/briefing.xlsx").active.iter_rows(max_col=6, values_only=True)
    return list(rows), b"rtk detect" in done.stdout


def test_a_briefing_a_correction_and_a_broken_crawl():
    shutil.copytree(EXAMPLES / "crawls", "our crawls")
    (header, typhoon, chip, quake), detected = briefing()
    assert header == ("event", "new", "growth", "recent", "size", "distinct") and detected
    assert (typhoon, chip, quake) == ((4, True, 3, 3, 3, 3), (2, False, 0, 3, 4, 2), (1, False, -2, 1, 4, 4))
    assert "https://news.example/030101" in Path("out/briefing.html").read_text()

    Path("corrections.jsonl").write_text('{"op":"merge","events":[1,4]}\n')
    rows, detected = briefing()
    assert rows[1:] == [(1, False, 1, 4, 7, 7), chip] and not detected

    before = Path("out/events.jsonl").read_bytes()
    Path("our crawls/2024-03-03.jsonl").write_text('{"text": "断\n')
    assert shell(MAKE).returncode != 0 and Path("out/events.jsonl").read_bytes() == before
