"""Tables of numbers, nominal values and gaps, and the columns that are left out. The samples are model-written."""

import json

import openpyxl
import pytest

from rtk import api
from tests.support import column, run, sample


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


PATIENTS = [
    ["姓名", "体温", "头痛", "尿蛋白", "复查", "入院日期", "备注", "类别"],
    ["甲", 39.1, "是", "-", "", "2024-03-01", "", "流感"],
    ["乙", "?", "否", "+", "NA", "2024-03-02", "家属说夜里咳嗽得厉害", "健康"],
    ["丙", "-", "N/A", "-", "", "2024-03-02", "", "?"],
]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.json"])
def test_a_table_as_people_save_it(read, name):
    book = openpyxl.Workbook()
    for row in PATIENTS:
        book.active.append(row)
    book.save("a.xlsx")
    content = {
        "a.csv": "\n".join(",".join(map(str, row)) for row in PATIENTS),
        "a.json": json.dumps([dict(zip(PATIENTS[0], row)) for row in PATIENTS[1:]]),
    }
    records, notices = read(content.get(name), name)
    assert records[0]["columns"] == ["体温", "头痛", "尿蛋白", "复查"] and records[0]["姓名"] == "甲"
    assert column(records, "values") == [[39.1, "是", "-", None], [None, "否", "+", None], [None, None, "-", None]]
    assert [record.get("label") for record in records] == ["流感", "健康", None]
    assert all(part in notices for part in ("being ids: 姓名", "being times: 入院日期", "being free text: 备注"))


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        ("2 4 5more 5more", {}, ["2", "4", "5more", "5more"]),
        ("1 2 2 1", {"nominal": ["A"]}, ["1", "2", "2", "1"]),
        ("1.5 -999 2 未查", {"missing": ["-999", "未查"]}, [1.5, None, 2, None]),
        ('50% 7.5% 1 "1,200"', {}, [0.5, 0.075, 1, 1200]),
        ('"0,5" 1.200 "1,200" 3', {}, [0.5, 1200, 1.2, 3]),
        ("none low none high", {}, ["none", "low", "none", "high"]),
    ],
)
def test_what_a_column_holds(read, cells, options, values):
    records, _ = read("a,label\n" + "".join(f"{cell},x\n" for cell in cells.split()), **options)
    assert column(records, "values") == [[value] for value in values]


def test_a_stray_word_among_numbers_is_a_bad_line(read):
    with pytest.raises(api.DataError, match=r"line 3: column a: 'l.5' is not a number: --missing"):
        read("a,b,label\n1.5,x,y\nl.5,x,y\n1,2,3,4\n2,z,y\n")
    assert column(read(None, rejects="bad")[0], "values") == [[1.5, "x"], [2, "z"]]


def test_usual_names_may_be_attributes(read):
    rows = "".join(f"{['may', 'june'][n % 2]},{['sedan', 'van'][n % 2]},{n % 3},a,b,x\n" for n in range(20))
    records, notices = read("date,body,seats,c,d,label\n" + rows)
    assert (records[1]["values"], notices) == (["june", "van", 1, "a", "b"], "")


def test_a_corpus_is_classified_by_its_text(read):
    rows = "".join(
        f"{story['text']},{'甲乙'[n % 2]}报,记者{n % 3},{n % 4},x\n" for n, story in enumerate(sample("train"))
    )
    records, notices = read("text,source,author,likes,label\n" + rows)
    assert "values" not in records[0] and records[0]["source"] == "甲报" and not notices
    for name in ("稿件", "description"):
        with pytest.raises(api.DataError, match="name the text with --text"):
            read(f"{name},source,author,likes,label\n" + rows)


def test_nominal_values_are_no_header(read):
    with pytest.raises(api.DataError, match=r"line 1: values stand where the header should.*--no-header"):
        read("red,round,apple\ngreen,round,apple\nred,long,chilli\n")
    assert read(None, header=False, label="3")[0][0]["values"] == ["red", "round"]


def test_rtks_own_values_come_back_as_they_were(read):
    records = [{"id": "1", "label": "x", "values": ["3", None, 2.5, "a, b"], "columns": [*"abcd"]}]
    assert read(json.dumps(records), "a.json")[0] == records
    assert run("rtk export | rtk import --format csv", records) == records


@pytest.mark.parametrize(
    ("name", "cell", "columns"),
    [
        ("content", lambda n: n / 7 if n else "?", ["a", "b", "c", "content"]),
        ("comment", lambda n: "" if n % 5 else f"was measured again on day {n}", ["a", "b", "c"]),
    ],
)
def test_numbers_and_rare_remarks_are_no_text(read, name, cell, columns):
    rows = "".join(f"{n % 3},{n % 4},red,{cell(n)},x\n" for n in range(20))
    records, notices = read(f"a,b,c,{name},label\n" + rows)
    assert records[0]["columns"] == columns and "text" not in records[0]
    assert (name in notices) == (name not in columns)
    assert "values" not in read(None, text=name)[0][0]


def test_a_column_of_numbers_called_weights_is_an_attribute(read):
    records, _ = read("height,weights,label\n170,60.5,x\n181,?,y\n")
    assert column(records, "values") == [[170, 60.5], [181, None]] and "weights" not in records[0]


def test_words_given_by_their_numbers_stay_a_text(read):
    records, _ = read("a,b,c,text,label\n" + "".join(f"1,2,3,{n} 276 5,x\n" for n in range(20)))
    assert records[0]["text"] == "0 276 5"


def test_numbers_are_no_text_in_a_narrow_table_either(read):
    records, _ = read("a,content,label\n" + "".join(f"{n % 3},{n / 8},x\n" for n in range(20)))
    assert records[1]["values"] == [1, 0.125]
