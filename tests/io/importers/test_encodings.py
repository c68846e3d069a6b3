"""Encodings: what is unsure is refused. The samples are model-written."""

import os
from pathlib import Path

import pytest

from rtk import api
from tests.support import column, sample

STORIES = [story["text"].replace(",", "，") for story in sample("news")]
UNSURE = "庄岩律师函"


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
