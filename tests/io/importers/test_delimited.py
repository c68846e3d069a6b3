"""CSV and TSV: quotes, separators, and rows that are no data. The samples are model-written."""

import pytest

from rtk import api
from tests.support import column, failure, noticed, run, sample

STORIES = [story["text"].replace(",", "，") for story in sample("news")]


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
