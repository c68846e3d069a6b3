from pathlib import Path

import pytest
from matplotlib.font_manager import findSystemFonts

from rtk import api
from tests.support import column, sample


def test_a_line_an_event_from_text_or_weights():
    for records in (sample("news"), api.weight(api.segment(sample("news")))):
        lines = list(api.report([*api.detect(records), {"event": None, "weights": {}}]))
        assert column(lines, "size") == [5, 3, 3, 4, 3, 3, 3]
        quake = lines[0]
        assert (quake["first_time"], quake["last_time"]) == ("2024-03-01 08:10", "2024-03-08 10:25")
        assert "地震" in quake["terms"] and "青岚" in quake["headline"]


def test_bare_events_are_enough():
    (line,) = api.report([{"event": "x"}] * 2)
    assert (line["event"], line["size"], line["terms"], line["first_time"]) == ("x", 2, [], None)


def test_plots():
    list(api.evaluate(api.detect(sample("news")), plot="det.png"))
    assert Path("det.png").read_bytes().startswith(b"\x89PNG")
    if not any("CJK" in font for font in findSystemFonts()):
        pytest.skip("the rest needs Noto Sans CJK")
    list(api.evaluate([{"label": label, "predicted": "体育"} for label in ("体育", "$\\财经$")], plot="confusion.svg"))
    picture = Path("confusion.svg").read_text()
    assert "体育" in picture and "CJK" in picture
