"""Which column is which field, and what is reported as left out. The samples are model-written."""

import json
from pathlib import Path

import openpyxl
import pytest

from rtk import api
from tests.support import column, noticed, run


@pytest.mark.parametrize(
    ("name", "content", "notice"),
    [
        ("a.csv", "id,text,label\n1,地震\n", "line 2: a row is shorter than the header"),
        ("a.json", '{"topic":"灾害","items":[{"text":"地震"}]}', "around the records in `items`: topic"),
        (
            "a.csv",
            "text,when\n地震,2023/5/1 8:00\n",
            "found no `time`; --time can name a column that looks like it: when",
        ),
        ("a.csv", "text,抓取时间\n地震,1682899200\n", "found no `time`"),
        ("a.csv", "text,date,updated\n地震,2023-05-01,3分钟前\n", "took `time` from date"),
        ("a.csv", "title,概要\n地震,青岚县今天早上发生了一次地震\n", "found no `text`"),
        ("a.csv", "a,b,备注,label\n1,2,复查,x\n3,4,,y\n", "for being free text: 备注"),
    ],
)
def test_what_is_left_out_is_reported(read, name, content, notice):
    records, notices = read(content, name)
    assert records and notice in notices and "\n" not in notices


def test_hidden_files_sheets_and_errors_are_reported(read):
    book = openpyxl.Workbook()
    book.active["C2"], book.active["D2"], book.active["C3"], book.active["D3"] = "text", "label", "地震", "#N/A"
    book.create_sheet("旧").sheet_state = "hidden"
    Path("c").mkdir()
    book.save("c/a.xlsx")
    Path("c/.draft.txt").write_text("台风")
    records, notices = read(None, "c")
    assert column(records, "text") == ["地震"]
    assert all(part in notices for part in (".draft.txt", "hidden sheet 旧", "row 3: read an error"))


@pytest.mark.parametrize(
    "header",
    ["content,create_time", "comment_text,posted_at", "笔记内容,评论时间", "text_raw,ctime", "selftext,created_utc"],
)
def test_crawlers_names(read, header):
    (record,), notices = read(f"{header},video_time,liked_count\n地震,1682899200,120,3\n")
    assert (record["text"], record["time"], notices) == ("地震", "2023-05-01T08:00:00", "")


def test_a_name_alone_makes_no_time_or_text(read):
    (record,), _ = read("a,answer_time,desc,label\n1,12,ok,x\n")
    assert record["columns"] == ["a", "answer_time"]
    assert read("title,desc\n地震,震中在青岚县\n")[0][0]["text"] == "震中在青岚县"


def test_relative_times_keep_their_records():
    times = ["2023-05-01 07:00", "3分钟前", "昨天 08:00", "05月01日 12:30", "刚刚"]
    table = "\n".join(["正文,发布时间", *(f"青岚县发生地震,{time}" for time in times)]).encode()
    records, (notice,) = noticed("rtk import --format csv | rtk detect", table)
    assert [record.get("time") for record in records] == ["2023-05-01T07:00:00", None, None, None, None]
    assert column(records[1:], "time_original") == times[1:] and "line 3" in notice and "3 more" in notice
    (event,) = run("rtk detect | rtk report", [{"text": "青岚县发生地震", "time": time} for time in times])
    assert (event["size"], event["last_time"]) == (5, times[0])


@pytest.mark.parametrize(("date", "order"), [("05/13/2023", "dmy"), ("13.05.2023", "mdy"), ("05-13-2023", "ymd")])
def test_a_date_against_the_given_order_is_an_error(read, date, order):
    with pytest.raises(api.DataError, match=f"line 2: .* is no date in the order {order}"):
        read(f"text,time\na,{date}\n", date_order=order)


def test_rounded_ids_do_not_become_twins(read):
    records, notice = read('id,text\n4.75E+15,甲\n4.75E+15,乙\n"=""4750000000000123""",丙\n="007",丁\n')
    assert column(records[2:], "id") == ["4750000000000123", "007"] and records[0]["id"] != records[1]["id"]
    assert records[0]["id_original"] == "4.75E+15" and "rounded" in notice
    for last in (0, 1):
        book = openpyxl.Workbook()
        for row in (["id", "text"], [4750000000000120, "甲"], [4750000000000120 + last, "乙"]):
            book.active.append(row)
        book.save("a.xlsx")
        records, notice = read(None, "a.xlsx")
        assert records[0]["id"] != records[1]["id"] and ("rounded" in notice) == (last == 0)


def test_an_empty_cell_among_lists_of_labels_is_named_as_the_cause(read):
    records, notice = read("text,label\n甲,财经|体育\n乙,\n丙,[]\n", label_separator="|")
    assert column(records, "label") == [["财经", "体育"], None, []] and "line 3" in notice and "write []" in notice
    with pytest.raises(api.DataError, match="line 2: `label` is empty"):
        list(api.classify(records, save="m.rtk"))


def test_lists_of_labels(read):
    content = "text,label\n甲,财经| 体育|财经\n乙,财经\n丙,\n"
    assert [record.get("label") for record in read(content, label_separator="|")[0]] == [
        ["财经", "体育"],
        ["财经"],
        None,
    ]
    assert read(content)[0][0]["label"] == "财经| 体育|财经"
    labels = [["a", "b"], [1, 2], []]
    assert column(read(json.dumps([{"text": "甲", "label": some} for some in labels]), "a.json")[0], "label") == labels
