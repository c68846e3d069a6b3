"""What `import` cannot be sure of, it refuses; what it leaves out, it reports. The samples are model-written."""

import logging
import os
from pathlib import Path

import openpyxl
import pytest

from rtk import api
from tests.support import column, failure, noticed, run, sample

STORIES = [story["text"].replace(",", "，") for story in sample("news")]
UNSURE = "庄岩律师函"


@pytest.fixture
def read(caplog):
    """Gives the records of a file, and the notices as one text."""
    caplog.set_level(logging.INFO, "rtk")

    def records(content, name="a.csv", **options):
        if content is not None:
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        caplog.clear()
        return list(api.read(name, **options)), "\n".join(caplog.messages)

    return records


@pytest.mark.parametrize("encoding", ["gb18030", "utf-8"])
def test_one_cut_character_garbles_nothing(read, encoding):
    rows = [f"{number},{STORIES[number % 24]}".encode(encoding) for number in range(300)]
    rows[200] = rows[200][:-1]
    with pytest.raises(api.DataError, match=r"a\.csv: unsure of the encoding .*--encoding"):
        read(b"\n".join([b"id,text", *rows]))
    records, _ = read(None, encoding=encoding, rejects="bad")
    assert (len(records), records[-1]["text"]) == (299, STORIES[299 % 24])
    assert Path("bad").read_bytes().startswith(f"200,{STORIES[200 % 24][:-1]}".encode())


@pytest.mark.parametrize(
    "content",
    [
        f"text\n{STORIES[0]}".encode("gbk") + b"\x805\n",
        ("体温,血压,label\n" + "1.5,2.5,a\n" * 500).encode("gbk"),
        ("text\n" + "The minister said that the plan would go ahead\n" * 60 + "青岚县发生地震\n").encode("gbk"),
    ],
    ids=["euro", "numbers", "english"],
)
def test_an_unsure_encoding_is_refused(read, content):
    with pytest.raises(api.DataError, match="--encoding"):
        read(content)


def test_short_and_western_files_are_still_read(read):
    assert read("id,text\n1,今天的比赛非常精彩\n".encode("gbk")) == ([{"id": "1", "text": "今天的比赛非常精彩"}], "")
    text = "The owner of the café said that the new rules would be “good for the whole of the town” in the end. " * 9
    records, notices = read(text.encode("cp1252"), "a.txt")
    assert column(records, "text") == [text.strip()] and "read as Windows-1252" in notices


def test_names_that_are_not_utf_8(read):
    folder = Path("c", os.fsdecode("体育".encode("gbk")))
    folder.mkdir(parents=True)
    (folder / "1.txt").write_text("match")
    assert column(read(None, "c")[0], "source") == ["c/体育/1.txt"]
    with pytest.raises(api.DataError, match="is not UTF-8: rename it"):
        read(None, "c", encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('text\tlabel\n"地震\ta\n台风\tb\n股市"\ta\n球赛\tb\t\n', ['"地震', "台风", '股市"', "球赛"]),
        ('id\ttext\n1\t"地震\n\n2\t台风\n3\t屏幕6.1"\n', ['"地震', "台风", '屏幕6.1"']),
        ('"地震\t甲\n台风\t乙\n股市"\t甲\n球赛\t乙\n', ['"地震', "台风", '股市"', "球赛"]),
        ('text\tlabel\n"地震\ta\n台风\n股市"\n', ['"地震', "台风", '股市"']),
        ('id\ttext\n1\t"地震\n\t台风"\n', ["地震\n\t台风"]),
        ('text\tlabel\n"地震\n\t台风"\ta\n"他说""好"""\tb\n', ["地震\n\t台风", '他说"好"']),
    ],
)
def test_quotes_in_tsv(read, content, texts):
    assert column(read(content, "a.tsv")[0], "text") == texts


@pytest.mark.parametrize("content", ['text,label\n"地震,a\n台风,b\n股市",a\n', 'id,text\n1,"地震\n2,台风\n3,股市"\n'])
def test_quotes_around_rows_of_csv_are_for_the_user_to_settle(read, content):
    with pytest.raises(api.DataError, match=r"line 2: a pair of quotes encloses 3 lines .*--quotes"):
        read(content)
    assert [len(read(None, quotes=quotes)[0]) for quotes in ("literal", "paired")] == [3, 1]


def test_among_many_rows_the_other_columns_tell_stray_quotes_from_prose(read):
    rows = "text,label\n" + "地震,a\n台风,b\n" * 4
    assert read(rows + '"床前明月光,疑是地上霜\n举头望明月",a\n')[0][-1]["label"] == "a"
    with pytest.raises(api.DataError, match="line 10: a pair of quotes"):
        read(rows + '"床前明月光,b\n举头望明月",a\n')


def test_prose_with_commas_and_line_breaks_is_one_cell(read):
    assert column(read('text,label\n"Well, yes\nand no",a\nfine,b\n')[0], "text") == ["Well, yes\nand no", "fine"]


def test_tabs_in_a_cell_of_several_lines_are_a_doubt(read):
    with pytest.raises(api.DataError, match="line 8: a pair of quotes"):
        read("id\ttext\n" + "1\t地震\n" * 6 + '7\t"比分\n主队\t客队"\n', "a.tsv")


def test_one_broken_quote_does_not_cut_up_the_quoted_cells_of_tsv(read):
    with pytest.raises(api.DataError, match="line 4: broken quotes"):
        read('text\tlabel\n"地震\n救援"\ta\n"台风\tb\n', "a.tsv")


def test_skipped_rows_are_reported_a_line_for_each_kind():
    rows = [
        "三月汇总,,",
        "id,text,label",
        "1,地震,a",
        ",注：这也是新闻,",
        "小计,,2",
        "id,text,label",
        "2,台风,b",
        "合计,,3",
        "注：完",
    ]
    records, notices = noticed("rtk import --format csv", "\n".join(rows).encode())
    assert column(records, "text") == ["地震", "注：这也是新闻", "台风"]
    assert [line.removeprefix("rtk import: standard input: ") for line in notices] == [
        "line 1: skipped a row above the header: '三月汇总'",
        "line 5: skipped a row of totals: '小计 2' (and 1 more)",
        "line 6: skipped a repeated header: 'id text label'",
        "line 9: skipped a remark under the table: '注：完'",
    ]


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
        ("a.csv", "a,b,c,头痛,e,label\n1,2,3,是,?,x\n3,4,5,否,?,y\n5,6,7,否,8,y\n", "not being numbers: 头痛, e"),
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


@pytest.mark.parametrize(
    "content",
    [
        "标题:地震\n发布时间:2023-05-01 08:00\n来源:某报\n正文:新华社：青岚县\n发生地震\n",
        "\ufeff【标题】地震\r\n\r\n【来源】某报\r\n【时间】2023年5月1日 8时\r\n新华社：青岚县\r\n发生地震",
        "Title: 地震\nDate: May 1, 2023 8:00\n来源：某报\nContent:\n新华社：青岚县\n发生地震\n",
    ],
)
def test_articles_with_a_head(read, content):
    expected = {"time": "2023-05-01T08:00:00", "title": "地震", "text": "新华社：青岚县\n发生地震", "来源": "某报"}
    Path("c").mkdir()
    alone, _ = read(content, "c/1.txt")
    several, _ = read(content + "\n" + content.lstrip("\ufeff"), "a.txt")
    records = [*alone, *several, *read(None, "c")[0]]
    assert len(records) == 4 and all(expected.items() <= record.items() for record in records)


def test_a_document_that_only_begins_with_a_colon_stays_whole(read):
    text = "时间：周五下午\n地点：礼堂\n"
    assert column(read(text, "a.txt", format="text")[0], "text") == [text]


def test_fasttext(read):
    records, _ = read(
        "__label__财经 央行 降息\n球队 夺冠\t__label__体育\n__label__1 , ok\n__label__甲 __label__乙 赞助\n", "a.txt"
    )
    assert column(records, "label") == ["财经", "体育", "1", ["甲", "乙"]]
    assert column(records, "text") == ["央行 降息", "球队 夺冠", "ok", "赞助"]


@pytest.mark.parametrize("separator", ["_!_", "|||", "\x01"])
def test_another_separator(read, separator):
    rows = [
        [str(900 + n), str(n % 2), ["finance", "sports"][n % 2], STORIES[n], "词" * 300 * (n % 2)] for n in range(4)
    ]
    with pytest.raises(api.DataError, match="--separator"):
        read("\n".join(map(separator.join, rows)), "a.txt")
    guessed, notice = read(None, "a.txt", separator=separator)
    named, silence = read(None, "a.txt", separator=separator, header=False, text="4", label="3")
    assert guessed == named and "--text 4 --label 3" in notice and not silence
    assert (column(named, "text"), column(named, "label")) == (STORIES[:4], ["finance", "sports"] * 2)


def test_a_separator_as_it_is_typed():
    assert run(r"rtk import --separator '\x01' --fields text", "id\x01text\n1\x01甲,乙\n".encode()) == [
        {"text": "甲,乙"}
    ]
    assert "--separator" in failure("rtk import --separator ''", status=2)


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


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xls", "<html><body><table><tr><td>正文</td></tr></table>", "it is HTML"),
        ("a.xls", '<?xml version="1.0"?><Workbook/>', "it is HTML or XML"),
        ("a.csv", "5.1,3.5,setosa\n4.9,3.0,setosa\n", "line 1: numbers stand where the header should.*--no-header"),
    ],
)
def test_what_is_not_as_it_is_named(read, name, content, cause):
    with pytest.raises(api.DataError, match=cause):
        read(content, name)


@pytest.mark.parametrize(
    ("name", "numbers", "is_feature"),
    [
        ("No", [3, 40, 7], False),
        ("", [0, 1, 2], False),
        ("病例", [*range(20, 8, -1)], False),
        ("num", [*range(1, 5), *range(6, 14)], False),
        ("No", [*range(1, 11)] * 2, False),
        ("num", [*range(1, 9), "", *range(10, 30)], False),
        ("month", [1, 2, 3, 4] * 5, True),
        ("NO", [3, 3, 7], True),
        ("age", [20, 21, 22], True),
    ],
)
def test_row_numbers_are_no_feature(read, name, numbers, is_feature):
    records, notice = read(f"{name},a,b,label\n" + "".join(f"{number},1.5,2,x\n" for number in numbers))
    assert records[0]["columns"] == ([name, "a", "b"] if is_feature else ["a", "b"])
    assert ("numbering the rows" in notice) != is_feature


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("来源：某报\n标题：甲\n正文：地震\n\n标题：乙\n正文：台风\n标题：丙\n正文：球赛", ["地震", "台风", "球赛"]),
        ("标题：甲\n正文：地震\n\n时间：2023-05-01\n标题：乙\n正文：台风", ["地震", "台风"]),
        ("时间：2023-05-01\n标题：甲\n正文：开会\n时间：周五\n地点：礼堂", ["开会\n时间：周五\n地点：礼堂"]),
        ("时间：2023-05-01\n标题：甲\n正文：开会\n时间：周五\n\n标题：乙\n台风", ["开会\n时间：周五", "台风"]),
        ("时间：2023-05-01\n正文：地震\n时间：2023-05-02\n正文：台风", ["地震", "台风"]),
        ("栏目：要闻\n标题：甲\n正文：地震\n栏目：天气\n标题：乙\n正文：台风", ["地震", "台风"]),
    ],
)
def test_where_articles_begin(read, content, texts):
    records, notice = read(content, "a.txt")
    assert column(records, "text") == texts and f"read as {len(texts)} article" in notice and "\n" not in notice


def test_a_doubtful_title_stays_in_the_text_and_is_reported(read):
    (record,), notices = read("标题：甲\n正文：原文如下\n标题：乙\n台风", "a.txt")
    assert record["text"] == "原文如下\n标题：乙\n台风" and "line 3: kept in an article's text" in notices


def test_an_unknown_key_begins_the_text(read):
    text = "记者：雨还下吗\n专家：明天就停\n来源：某报"
    assert column(read(f"标题：问答\n{text}", "a.txt", format="text")[0], "text") == [text]


@pytest.mark.parametrize(
    "lines",
    [
        ["标题：本周要闻", "青岚县发生地震", "内容：很全"],
        ["真香~~", "汤洒了~~差评", "还行~~"],
        ["真香~~", "还行~~"] * 10,
        ["快讯|青岚县地震", "独家|云港队夺冠", "观察|股市收涨"],
    ],
)
def test_lines_that_only_resemble_a_layout(read, lines):
    records, notices = read("\n".join(lines), "a.txt")
    assert (column(records, "text"), notices) == (lines, "")


@pytest.mark.parametrize("content", ["地震|灾害\n夺冠|体育\n" * 5 + "台风|", "1|地震|青岚\n2|夺冠|\n3|台风|沿海\n"])
def test_many_lines_or_many_separators_are_a_doubt(read, content):
    with pytest.raises(api.DataError, match="every line is divided by"):
        read(content, "a.txt")


@pytest.mark.parametrize("name", ["c/1.txt", "c/3.txt"])
def test_a_folder_settles_the_encoding_of_a_short_file(read, name):
    Path("c").mkdir()
    Path("c/2.txt").write_text(STORIES[0])
    Path(name).write_bytes(UNSURE.encode("gbk"))
    with pytest.raises(api.DataError, match="unsure of the encoding"):
        read(None, "c")
    Path("c/2.txt").write_bytes(STORIES[0].encode("gbk"))
    assert set(column(read(None, "c")[0], "text")) == {UNSURE, STORIES[0]}


def test_a_utf_8_line_in_a_gbk_file_is_refused(read):
    lines = [*STORIES, "止痛药"]  # The last is valid UTF-8 by chance.
    content = "\n".join(lines).encode("gbk")
    assert column(read(content, "a.txt")[0], "text") == lines
    with pytest.raises(api.DataError, match=f"line {len(lines) + 1}: looks like UTF-8.*--encoding"):
        read(content + "\n股市收涨".encode(), "a.txt")
