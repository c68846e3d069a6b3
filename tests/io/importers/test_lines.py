"""A document a line. The samples are model-written."""

import pytest

from rtk import api
from tests.support import column


def test_fasttext(read):
    records, _ = read(
        "__label__财经 央行 降息\n球队 夺冠\t__label__体育\n__label__1 , ok\n__label__甲 __label__乙 赞助\n", "a.txt"
    )
    assert column(records, "label") == ["财经", "体育", "1", ["甲", "乙"]]
    assert column(records, "text") == ["央行 降息", "球队 夺冠", "ok", "赞助"]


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
