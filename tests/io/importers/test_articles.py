"""Text files that begin with a title and a time. The samples are model-written."""

from pathlib import Path

import pytest

from tests.support import column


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
