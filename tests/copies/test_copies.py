"""All text here is model-written."""

import random

import numpy as np
import pytest

from rtk.copies import sketches
from rtk.copies.comparison import is_copy
from rtk.copies.finder import CopyFinder
from rtk.copies.sketches import sketch
from rtk.copies.tables import repeat_keys
from tests.support import column, sample

ARTICLE = (
    "青岚县昨日凌晨发生地震，震中位于县城以北的山区。当地消防和医疗队伍已连夜赶往现场，"
    "三所学校被辟为临时安置点。县政府表示，通往震区的两条公路已经抢通，帐篷和饮用水正在陆续运达，"
    "供电预计在今晚恢复。地质专家提醒，近期仍可能发生余震，居民不要急于返回受损的房屋。"
)
HEADLINE = "云港队点球击败对手夺得足协杯冠军"
ENGLISH = "The river rose overnight, and closed the old bridge. Crews expect to open it again by the end of the week."
NOTICE = (
    "{}发布公告称，公司股票连续三个交易日收盘价格涨幅偏离值累计超过{}%，属于股票交易异常波动。经自查，"
    "公司目前生产经营正常，内外部经营环境未发生重大变化，不存在应披露而未披露的重大事项，控股股东在此期间"
    "没有买卖公司股票，敬请广大投资者理性投资，注意二级市场的交易风险。"
)
EDITS = {
    "same": lambda text: text,
    "spelling": lambda text: f"<p>{text.replace('，', ' ').upper()}</p>！",
    "header": lambda text: "晨光在线：" + text,
    "credits": lambda text: f"【转载】来源：晨光网 {text}（责任编辑：王芳）",
    "both ends": lambda text: f"早报{text}详见内页",
    "cut": lambda text: text[: len(text) * 4 // 5],
    "ending": lambda text: text[: len(text) * 4 // 5] + "……打开客户端看更多精彩内容",
}


def firsts(*texts, titles=None):
    return CopyFinder().add(sketch(titles or [""] * len(texts), texts))


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("text", [ARTICLE, HEADLINE, ENGLISH], ids=["article", "headline", "english"])
def test_a_repost_is_a_copy_whichever_comes_first(text, edit):
    assert firsts(text, EDITS[edit](text)) == firsts(EDITS[edit](text), text) == [0, 0]


def test_two_reposts_are_copies_without_their_original():
    assert firsts(f"{HEADLINE}（来源：晨光网）", f"{HEADLINE}（来源：南屿日报）") == [0, 0]
    assert firsts(
        f"以下内容由晨光在线为您整理。{ARTICLE}欢迎留言。", f"今日要闻。{ARTICLE}本台将持续跟踪后续进展。"
    ) == [0, 0]


@pytest.mark.parametrize(
    "pair",
    [
        (NOTICE.format("星澜科技", 20), NOTICE.format("禾丰乳业", 20)),
        (NOTICE.format("星澜科技：", 20), NOTICE.format("禾丰乳业：", 20)),
        (NOTICE.format("星澜科技", 20), NOTICE.format("星澜科技", 120)),
        (NOTICE.format("星澜科技", 1.5), NOTICE.format("星澜科技", 15)),
        ("星澜科技第一季度净利润同比增长12%", "星澜科技第一季度净利润同比下降12%"),
        ("临川交易所综合指数今日收报310", "临川交易所综合指数今日收报3105"),
        ("云港队对阵北原队的首局比分为1:11", "云港队对阵北原队的首局比分为11:1"),
        ("董事会同意星澜科技收购封装厂的方案", "董事会不同意星澜科技收购封装厂的方案"),
        ("晨光社4月2日电，央行今日开展50亿元逆回购操作。", "晨光社4月3日电，央行今日开展50亿元逆回购操作。"),
        ("印度央行宣布维持基准利率不变，符合市场预期。", "印度尼西亚央行宣布维持基准利率不变，符合市场预期。"),
        (NOTICE.format("临川银行", 20), NOTICE.format("临川农商银行", 20)),
        (HEADLINE, HEADLINE + "。" + ARTICLE),
        ("苏丹政府宣布全国进入紧急状态并关闭口岸。", "南苏丹政府宣布全国进入紧急状态并关闭口岸。"),
        ("", ""),
    ],
)
def test_other_names_numbers_or_news_make_no_copy(pair):
    assert firsts(*pair) == firsts(*reversed(pair)) == [0, 1]


def test_a_long_text_may_gain_a_word():
    text = ARTICLE + NOTICE.format("星澜科技", 20)
    assert firsts(text, text.replace("两条公路", "两条主要公路")) == [0, 0]


def test_a_new_title_must_belong_to_the_body():
    assert firsts(ARTICLE, ARTICLE, titles=["青岚县发生地震", "震区公路已抢通 供电今晚恢复"]) == [0, 0]
    notice = "本站所有内容未经书面许可，任何单位和个人不得复制或者建立镜像。"
    assert firsts(notice, notice, titles=["青岚县发生地震", HEADLINE]) == [0, 1]
    nameless = NOTICE.format("本公司", 20)
    assert firsts(nameless, nameless, titles=["星澜科技：股票交易异常波动", "禾丰乳业：股票交易异常波动"]) == [0, 1]


def test_the_index_finds_what_comparing_all_pairs_does_in_batches_of_any_size():
    chance = random.Random(0)
    texts = [
        *column(sample("news"), "text"),
        *(NOTICE.format("星澜科技", number) for number in range(30)),
        "😡",
        "😡！",
    ]
    texts += [chance.choice(list(EDITS.values()))(text) for text in texts[:24]]
    whole = sketch([""] * len(texts), texts)
    expected = [next(n for n, earlier in enumerate(whole) if is_copy(one, earlier)) for one in whole]
    finder = CopyFinder()
    assert CopyFinder().add(whole) == [finder.add(sketch([""], [text]))[0] for text in texts] == expected
    assert len(set(expected)) == 24 + 30 + 1


def test_keys_are_of_the_phrases_at_the_edges_of_clauses(monkeypatch):
    monkeypatch.setattr(sketches, "KEYS", 1000)
    (whole,) = sketch([""], [ARTICLE])
    letters, edges = whole.body.replace("\n", ""), np.cumsum([0, *map(len, whole.body.split("\n"))])
    phrases = {letters[max(start, 0) : start + 8] for edge in edges for start in (edge, edge - 8, 2, 3, 4)}
    assert whole.keys == sorted(key for one in sketch([""] * len(phrases), list(phrases)) for key in one.keys)


def test_equal_measurements_are_repeats_and_equal_codes_need_an_equal_id():
    chance = np.random.default_rng(0)
    measured, coded = (np.tile(table, (2, 1)) for table in (chance.random((50, 3)), chance.integers(0, 3, (50, 12))))
    assert len(set(repeat_keys(measured, [None] * 100))) == 50
    assert len(set(repeat_keys(coded, [None] * 100))) == 100
    assert len(set(repeat_keys(coded, list(map(str, range(50))) * 2))) == 50


def test_a_follow_up_that_repeats_the_story_as_background_is_no_copy():
    later = "省政府今天宣布，灾区最后一名失联者已被找到，搜救全部结束，重建资金将在本周内拨付到各乡镇。" + ARTICLE
    assert firsts(ARTICLE, later, titles=["青岚县发生地震", "青岚县地震搜救结束"]) == [0, 1]
    assert firsts(later, ARTICLE, titles=["青岚县地震搜救结束", "青岚县发生地震"]) == [0, 0]
    assert firsts(ARTICLE, later, titles=["青岚县发生地震", "青岚县发生地震_晨光网"]) == [0, 0]
