import csv
import datetime
import gzip
import io
import json
from pathlib import Path

import openpyxl
import pytest

from rtk import api
from tests.support import EXAMPLES, column, failure, run, shell

CLEAN = list(api.read(EXAMPLES / "news.csv"))
ROWS = list(csv.reader((EXAMPLES / "news.csv").read_text().splitlines()))


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def imported(name, content, **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(api.read(name, **options))


def test_the_clean_file():
    assert CLEAN[0] == {
        "id": "001",
        "label": "quake",
        "time": "2024-03-01T08:10:00",
        "title": ROWS[1][3],
        "text": ROWS[1][4],
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", table([["三月新闻汇总", "", ""], [], *ROWS, [""] * 5]).encode("gb18030")),
        ("a.csv", ("sep=;\n" + table(ROWS, delimiter=";", quoting=csv.QUOTE_ALL)).encode("utf-8-sig")),
        ("a.txt", table(ROWS, delimiter="\t").encode("utf-16")),
        (
            "a.CSV.gz",
            gzip.compress(table([["ID", " Publish_Time ", "Category", "TITLE", "Content"], *ROWS[1:]]).encode()),
        ),
        ("a.csv", table([*ROWS[:4], *ROWS[:1], *ROWS[4:], ["合计", "", "", "", "8"]], lineterminator="\r")),
        ("a.json", json.dumps({"total": 8, "data": [dict(zip(ROWS[0], row)) for row in ROWS[1:]]}, indent=1)),
        ("a", "\n\n".join(json.dumps(dict(zip(ROWS[0], row))) for row in ROWS[1:])),
    ],
    ids=range(7),
)
def test_files_as_people_save_them(name, content):
    assert imported(name, content) == CLEAN


def test_workbooks():
    book = openpyxl.Workbook()
    book.active.append(["说明：见后页"])
    for part in (ROWS[1:4], ROWS[4:]):
        sheet = book.create_sheet()
        for row in [["新闻"], ROWS[0], *([r[0], datetime.datetime.fromisoformat(r[1]), *r[2:]] for r in part)]:
            sheet.append(row)
    book.save("a.xlsx")
    assert list(api.read("a.xlsx")) == CLEAN
    sheet.merge_cells("C3:C4")
    book.save("a.xlsx")
    assert column(api.read("a.xlsx", sheet=sheet.title), "label")[:2] == ["final", "final"]


@pytest.mark.parametrize("lines", ["主队赢球\t体育\n股价上涨了\t评论\n", "体育\t主队赢下比赛\r\n评论\t股价上涨了"])
def test_text_and_label_in_either_order(lines):
    assert column(imported("a.txt", lines), "label") == ["体育", "评论"]


def test_folders_and_made_up_ids():
    for name in ("体育/1.txt", "财经/1.txt", "财经/.DS_Store"):
        Path("corpus", name).parent.mkdir(parents=True, exist_ok=True)
        Path("corpus", name).write_bytes("今天的比赛\r\n非常精彩".encode("gb18030"))
    records = run("rtk import corpus/")
    assert (column(records, "label"), column(records, "text")) == (["体育", "财经"], ["今天的比赛\n非常精彩"] * 2)
    assert len(set(column(records + imported("a", "一样\n一样\n") + imported("b", "一样\n"), "id"))) == 5


def test_overrides_keep_the_other_columns():
    (record,) = imported("a.csv", "text,微博,n\n旧,新,007\n", text="微博")
    assert record == {"id": record["id"], "text": "新", "text_original": "旧", "n": "007"}
    assert column(imported("a.csv", "甲,好\n乙,坏\n", header=False, text="1", label="2"), "label") == ["好", "坏"]
    assert shell("rtk import", b'{"id":98765432109876543210,"content":"a","price":1.10,"x":NaN}').stdout == (
        b'{"id":98765432109876543210,"text":"a","price":1.10,"x":null}\n'
    )


def test_numbers():
    content = "id;a;b;note;class\n1;1,5;1.234,5;ok;x\n2;-2;3e2;ok;y\n"
    assert column(imported("a.csv", content), "values") == [[1.5, 1234.5], [-2, 300]]
    assert column(imported("a.csv", content, values=["B"]), "values") == [[1234.5], [300]]


def test_day_and_month_are_settled_by_the_file_or_the_user():
    assert imported("a.csv", "text,date\na,01/02/2024\nb,25/02/2024\n")[0]["time"] == "2024-02-01T00:00:00"
    assert imported("a.csv", "text,date\na,01/02/2024\n", date_order="mdy")[0]["time"] == "2024-01-02T00:00:00"
    assert imported("a.csv", "正文,日期,时间\na,2024/1/2,8:30\n")[0]["time"] == "2024-01-02T08:30:00"


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("text,date\na,01/02/2024\n", "", "a.csv: line 2: the date '01/02/2024' can be read in more than one way"),
        ("text,label\na,b\nc,d,e\n", "", "a.csv: line 3: 3 cells under a header of 2"),
        ('text,label\n"a,b\nc,d\n', "", "a.csv: line 2: broken quotes"),
        ("微博,作者\n你好,我\n", "", "(found: 微博, 作者): name the text with --text"),
        ("text,label\na,b\n", "--time when", "no column 'when' (found: text, label)"),
        ('a,class\n"1,234",x\n', "", "line 2: column a: the comma in '1,234' may mark thousands or decimals"),
        ("text\n地震\n", "--encoding ascii", "a.csv: line 2: not ascii"),
    ],
)
def test_what_cannot_be_read_is_named(content, options, cause):
    Path("a.csv").write_text(content)
    assert cause in failure(f"rtk import a.csv {options}")


def test_rejects():
    done = shell("rtk import --format csv --rejects bad --fields text", b"text,label\na,b\nc,d,e\nf,g\n")
    assert (done.returncode, done.stdout, Path("bad").read_text()) == (0, b'{"text":"a"}\n{"text":"f"}\n', "c,d,e\n")


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.txt", "地震\n台风\n评论|楼市\n股市\n球赛\n", ["地震", "台风", "评论|楼市", "股市", "球赛"]),
        ("a.txt", "好评\tpositive\n太慢\tnegative\n", ["好评", "太慢"]),
        ("a.tsv", 'content\tlabel\n"地震\ta\n屏幕6.1"\tb\n', ['"地震', '屏幕6.1"']),
        ("a.csv", "微博正文,点赞,转发\n地震,1,2\n制表人：某,,\n", ["地震"]),
        ("a.txt", "标题：地震\n标题：台风\n", ["标题：地震", "标题：台风"]),
        ("a.txt", "**地震**来了\n**台风**登陆\n**股市**上涨\n", ["**地震**来了", "**台风**登陆", "**股市**上涨"]),
        ("a.jsonl", '{"title":"题","text":"地震","comments":[{"content":"祈福"}]}', ["地震"]),
        ("a.jsonl", '{"data":{"list":[{"text":"地震"}]}}\n{"data":{"list":[{"text":"台风"}]}}', ["地震", "台风"]),
        ("a.json", '{"text":{"0":"地震","1":"台风"},"n":{"0":1,"1":2}}', ["地震", "台风"]),
        ("a.json", '{"columns":["text"],"index":[0],"data":[["地震"]]}', ["地震"]),
        ("a.jsonl", '{"_id":{"$oid":"a1"},"date":{"$date":"2023-05-01T00:00:00Z"},"text":"地震"}', ["地震"]),
    ],
)
def test_layouts_that_resemble_others(name, content, texts):
    assert column(imported(name, content), "text") == texts


def test_rejects_goes_on_past_broken_quotes_and_bytes():
    data = b'text,label\na,1\n"b"c,2\n\xe5\x9c,3\n"d,4\ne,5\n'
    done = shell("rtk import --format csv --encoding utf-8 --rejects bad --fields text", data)
    assert (done.stdout, Path("bad").read_bytes()) == (b'{"text":"a"}\n{"text":"e"}\n', b'"b"c,2\n\xe5\x9c,3\n"d,4\n')


def test_nested_folders_and_links():
    Path("c/train/体育/2023").mkdir(parents=True)
    Path("c/train/体育/2023/1.txt").write_text("比赛")
    Path("c/train/loop").symlink_to("..")
    assert column(api.read("c"), "label") == ["体育"]


def test_only_a_fence_around_the_whole_file_is_dropped():
    content = 'text,label\n"a\n```\nb",x\n'
    for file in (content, f"```csv\n{content}```\n"):
        assert column(imported("a.csv", file), "text") == ["a\n```\nb"]


def test_a_rejected_item_of_a_json_array_is_kept():
    done = shell("rtk import --rejects bad --fields text", b'[{"text":"a"},{"text":"b","time":"soon","n":1.10}]')
    assert (done.stdout, Path("bad").read_text()) == (b'{"text":"a"}\n', '{"text":"b","time":"soon","n":1.10}\n')


def test_a_merge_line_is_passed_on_in_its_place(read):
    merge = {"op": "merge", "events": [1, 4]}
    lines = [{"id": 1, "a": 1, "b": 2}, merge, {"id": 2, "a": 3, "b": 5}]
    records, _ = read("\n".join(map(json.dumps, lines)), "a.jsonl", fields=["values"])
    assert records == [{"values": [1, 2]}, merge, {"values": [3, 5]}]
    with pytest.raises(api.DataError, match="line 1: a merge needs two"):
        read(json.dumps(merge | {"events": [1]}), "a.jsonl")
