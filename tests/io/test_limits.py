"""Small files that stand for large ones. Each command runs with 2 GB of memory."""

import gzip
import zipfile
from pathlib import Path

import openpyxl
import pytest

from rtk import api
from rtk.io import files
from tests.support import column, failure, run

CAPPED = "ulimit -v 2000000; rtk"
LINE = b'{"text":"earthquake"}\n'


def workbook(place, stray):
    book = openpyxl.Workbook()
    book.active.append(["id", "text"])
    book.active.append([1, "地震"])
    book.active[place] = stray
    book.save("a.xlsx")


@pytest.mark.parametrize("place", ["Z1048576", "XFD1048576"])
def test_a_far_space_costs_nothing(place):
    workbook(place, " ")
    assert run(f"{CAPPED} import a.xlsx") == [{"id": "1", "text": "地震"}]


def test_a_far_cell_is_pointed_out():
    workbook("ZZ100000", "x")
    assert "row 100000 and column 702, past the limit" in failure(f"{CAPPED} import a.xlsx")


def ods(gap):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    rows = (
        f"<table:table-row>{cell('text')}</table:table-row><table:table-row>{cell('地震')}</table:table-row>"
        '<table:table-row table:number-rows-repeated="100000"><table:table-cell/></table:table-row>'
        f'<table:table-row><table:table-cell table:number-columns-repeated="700"/>{cell(gap) if gap else ""}'
        "</table:table-row>"
    )
    with zipfile.ZipFile("a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<office:body><table:table table:name="S">{rows}</table:table></office:body>')


def test_the_repeated_rows_of_ods():
    ods("")
    assert column(api.read("a.ods"), "text") == ["地震"]
    ods("x")
    assert "past the limit" in failure(f"{CAPPED} import a.ods")


def test_a_workbook_that_expands_too_far():
    workbook("A3", 2)
    with zipfile.ZipFile("a.xlsx", "a", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("xl/worksheets/sheet2.xml", bytes(70 << 20))
    assert "limit of 100 times" in failure(f"{CAPPED} import a.xlsx")


@pytest.mark.parametrize("command", ["import", "detect", "segment --dict"])
def test_a_gzip_file_that_expands_to_3_gb(command):
    Path("a.gz").write_bytes(gzip.compress(LINE * 500_000) * 280)
    assert "a.gz: expands more than the limit of 100 times" in failure(f"{CAPPED} {command} a.gz")


def test_many_members_and_a_dense_stretch_are_read_whole():
    Path("a.gz").write_bytes(gzip.compress(LINE * 200_000) + gzip.compress(LINE) * 80_000)
    assert files.read_bytes(Path("a.gz")) == LINE * 280_000


def test_the_size_of_a_gzip_file_that_is_held_whole(monkeypatch):
    monkeypatch.setattr(files, "LARGEST_UNPACKED", 100)
    Path("a.gz").write_bytes(gzip.compress(LINE * 5))
    with pytest.raises(api.DataError, match="expands to more than the limit"):
        list(api.read("a.gz"))


def test_an_endless_line():
    assert "line 1: longer than the limit" in failure(f"{CAPPED} import /dev/zero")


def test_a_line_of_json_may_be_long_if_its_records_are_not(monkeypatch):
    monkeypatch.setattr(files, "LONGEST_LINE", 100)
    Path("a.json").write_bytes(b"[" + b",".join([LINE.strip()] * 20) + b"]")
    assert len(list(api.read("a.json"))) == 20
    Path("a.json").write_bytes(LINE + b'{"text":"' + b"a" * 200)
    with pytest.raises(api.DataError, match="line 2: longer than the limit"):
        list(api.read("a.json"))
