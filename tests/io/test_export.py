import codecs
import csv
import io
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rtk import api
from rtk.runtime import exporting
from tests.support import EXAMPLES, column, failure, jsonl, sample, shell

ENDINGS = ["csv", "tsv", "xlsx"]
FORMULAS = [
    "=1+1",
    "+86 138 0000 0000",
    "-x",
    "@x",
    " =1+1",
    "＝1+1",
    '=HYPERLINK("a","b")',
    "=1+\n1",
    "-" + "长" * 300,
]
LOOKALIKES = [
    "007",
    "1-2",
    "1E5",
    "4987654321098765432",
    "3/4",
    "12:30",
    "5%",
    "(5)",
    "TRUE",
    "#N/A",
    "五月1日",
    "Mar 1",
]
OTHERS = ["'=1", "'quoted'", '="1"', " 青岚县 ", "a,b;=1\tc", "<r>x</r>", "<r><t>&</r>", "_x0041_", "\x01😀", "{=1+1}"]
TEXTS = [{"id": f"00{number}", "text": text} for number, text in enumerate(FORMULAS + LOOKALIKES + OTHERS)]


def back(records, ending, **options):
    api.export(records, output=f"table.{ending}", **options)
    return list(api.read(f"table.{ending}"))


def csv_rows(records, **options):
    api.export(records, output="table.csv", **options)
    return list(csv.reader(io.StringIO(Path("table.csv").read_bytes().decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("ending", ENDINGS)
def test_awkward_texts_come_back(ending):
    assert back(TEXTS, ending) == TEXTS


@pytest.mark.parametrize("ending", ENDINGS)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(texts=st.lists(st.text("='\"+-@,;\t\n 01Ee.文<r>_x", max_size=8), min_size=1, max_size=6))
def test_any_text_comes_back(ending, texts):
    records = [{"id": f"n{number}", "title": "标题", "text": text} for number, text in enumerate(texts)]
    assert back(records, ending) == records


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_fields_of_rtk_come_back_with_their_types(ending):
    stories = list(api.detect(api.weight(api.segment(api.dedup(api.read(EXAMPLES / "news.csv"))))))
    assert back(stories, ending) == stories
    lines = [line | {"terms": line["terms"] * 9} for line in api.report(stories, since="2d")]
    for line, read in zip(lines, back(lines, ending), strict=True):
        assert read.pop("id") and read.pop("title") == line.pop("headline") and read == line
    listed = [{"id": "a", "label": ["体育", "财经"], "text": "文"}, {"id": "b", "label": "[1]", "text": "文"}]
    assert back(listed, ending) == listed


def test_a_csv_cell_is_plain_text_or_a_constant():
    cells = dict(zip(column(TEXTS, "text"), (text for _, text in csv_rows(TEXTS)[1:])))
    assert all(cells[text] == f'="{text}"' for text in FORMULAS[:6] + LOOKALIKES)
    assert all(cells[text] == f"'{text}" for text in FORMULAS[6:])
    assert csv_rows([{"=a": "青岚5.8级地震", "b": -5, "c": 13800138000123}]) == [
        ['="=a"', "b", "c"],
        ["青岚5.8级地震", "-5", '="13800138000123"'],
    ]


def test_a_workbook_has_typed_cells_and_no_formula():
    record = {"id": 98765432109876543210, "time": "2024年3月1日 8时", "size": 3, "new": True, "share": 0.25}
    api.export([record, *TEXTS], output="table.xlsx")
    first, *others = list(openpyxl.load_workbook("table.xlsx").active.rows)[1:]
    assert [cell.value for cell in first] == [str(record["id"]), datetime(2024, 3, 1, 8), 3, True, 0.25, None]
    assert {cell.data_type for row in others for cell in row if cell.value} == {"s"}
    assert b"<f" not in zipfile.ZipFile("table.xlsx").read("xl/worksheets/sheet1.xml")
    before = Path("table.xlsx").read_bytes()
    api.export([record, *TEXTS], output="table.xlsx")
    assert Path("table.xlsx").read_bytes() == before


def test_differing_fields_lists_objects_and_times():
    records = [
        {"terms": ["地震", "青岚"], "time": "2024-03-01T08:10:00"},
        {"time": "2024-03-01T00:10:00Z", "author": {"name": "编辑部"}, "terms": None},
        {"time": "0086-10-12T00:00:00", "terms": ["a, b"]},
        {"time": "刚刚"},
        {"time": "2024-03-01"},
    ]
    assert csv_rows(records) == [
        ["terms", "time", "author"],
        ["地震, 青岚", "2024-03-01 08:10:00", ""],
        ["", "2024-03-01T00:10:00Z", '{"name":"编辑部"}'],
        ['["a, b"]', '="0086-10-12T00:00:00"', ""],
        ["", "刚刚", ""],
        ["", "2024-03-01", ""],
    ]


def test_fields_choose_and_order_the_columns(caplog):
    assert csv_rows([{"a": 1, "b": 2, "c": 3}], fields=["c", "a", "z"]) == [["c", "a", "z"], ["3", "1", ""]]
    assert caplog.messages == ["left empty, for being in no record: z"]


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_text_too_long_for_a_cell_goes_on_in_further_columns(ending, caplog):
    records = [
        {"id": "a", "text": "=" + "😀" * 20_000 + "-" * 30_000, "url": "u"},
        {"id": "b", "text": "短", "url": "v"},
    ]
    assert back(records, ending) == records and "the rest of 1 text" in caplog.text
    header, long, _ = csv_rows(records)
    assert header == ["id", "text", "text (continued 1)", "text (continued 2)", "url"]
    assert max(len(cell.encode("utf-16-le")) // 2 for cell in long) <= 32_767


def test_more_rows_than_a_sheet_has(monkeypatch, caplog):
    monkeypatch.setattr(exporting, "MOST_ROWS", 4)
    assert len(back(TEXTS[:3], "xlsx")) == 3
    with pytest.raises(api.DataError, match="at most 3 records"):
        api.export(TEXTS[:4], output="table.xlsx")
    assert len(back(TEXTS[:4], "csv")) == 4 and "will not show all" in caplog.text


def test_through_pipes():
    done = shell("rtk export", sample("news"))
    assert done.stdout.startswith(codecs.BOM_UTF8 + b'"id","time"') and done.stderr == b""
    assert shell("rtk export | rtk import --fields text", sample("news")).stdout.count(b"\n") == 24
    assert shell("rtk export").stdout == b""


def test_a_failure_leaves_no_table_and_spares_the_old_one():
    Path("old.xlsx").write_bytes(b"old")
    assert "it broke" in failure("rtk export --output old.xlsx", [*TEXTS, {"rtk_error": "it broke"}])
    assert "line 2: malformed JSON" in failure("rtk export", b'{"a":1}\n{"a"\n')
    Path("in.csv").write_bytes(jsonl(TEXTS))
    assert "also uses that file" in failure("rtk export in.csv --output ./in.csv", status=2)
    with pytest.raises(api.UsageError, match=r"\.csv, \.tsv or \.xlsx"):
        api.export(TEXTS, output="table.xls")
    assert Path("old.xlsx").read_bytes() == b"old" and {path.name for path in Path().iterdir()} == {
        "old.xlsx",
        "in.csv",
    }


def test_a_merge_line_is_whole_or_left_out(caplog):
    records = [{"event": 1, "title": "地震"}, {"op": "merge", "events": [1, 4], "event": 1}]
    for fields, rows in [(["event", "op", "events"], 2), (["event", "title"], 1)]:
        api.export(records, output="log.csv", fields=fields)
        assert len(Path("log.csv").read_text().splitlines()) == 1 + rows
    assert caplog.text.count("1 merge line") == 1
