import random
import time
from pathlib import Path

import pytest

from rtk import api
from rtk.io.wordlists import read_stopwords
from rtk.text.clean import clean
from rtk.text.normalise import normalise
from tests.support import column, run


def tokens(*texts, **options):
    return column(api.segment([{"text": text} for text in texts], **options), "tokens")


NOISY = [
    ('<P class=lead>大<b>桥</b>通车</P><img alt="a>b" src="x.png"/>', "大桥通车"),
    ("<td>台</td><td>风</td>台<br>风", "台 风 台 风"),
    ('<script>if (a<b) x="<p>广告"</script><style>p{color:red}</style>暴<!-- 广告 -->雨', "暴雨"),
    ("<!DOCTYPE html><o:p>暴雨</o:p><![CDATA[洪水]]><video controls>", "暴雨 洪水"),
    ("&lt;p&gt;暴雨&amp;nbsp;洪水&amp;lt;/p&amp;gt;", "暴雨 洪水"),
    ('暴雨<img src="https://example.com/图', "暴雨"),
    ('or:red;">暴雨</sp', "暴雨"),
    ("<p>暴雨<span cla...", "暴雨"),
    ("暴雨<script>var width = 3", "暴雨"),
    ('<a href="/n/1">@河边的猫</a>大桥今天通车', "大桥今天通车"),
    ("详见https://example.com/a?q=天气&page=2，5人受伤", "详见 5人受伤"),
    ("访问www.example.de或example.com.cn/a_b查询", "访问 或 查询"),
    ("ｈｔｔｐ：／／ｔ．ｃｎ／Ａ６ｘ暴雨", "暴雨"),
    ("投稿first.last+x@mail.example.org谢谢", "投稿 谢谢"),
    ("flood bit.ly/3xYz warning", "flood warning"),
    ("转发微博//@河边的猫:轉發微博 //@Tom-88：回复@山风:大桥通车", "大桥通车"),
    ("转发微博", ""),
    ("RT @river_cat: flood @tom@jerry", "flood"),
    ("@河边的猫 大桥通车@山间的一阵风", "大桥通车"),
    ("@河边的猫\n大桥通车", "大桥通车"),
    ("@tom大桥今天通车了", "大桥今天通车了"),
    ("@小王今天大桥正式通车，很热闹", "小王今天大桥正式通车，很热闹"),
    ("#大桥通车# #music#", "大桥通车 music"),
    ("[捂臉]大桥[笑哭R]通车[Doge][新表情]", "大桥 通车"),
    ("[快讯][泪]【大桥】在[武汉]通车", "快讯 大桥 在 武汉 通车"),
    ("暴雨&nbsp洪水&#28798区&ldquo救援&rdquo&nbspok", "暴雨 洪水灾区 救援 ok"),
    ("居⺠在⻄部⻓期⽣活，⾭年⻋⼾", "居民在西部长期生活，青年车户"),
    ("人民代 \r\n表大\n 会", "人民代表大会"),
    ("１，２３４元和7,654,321.50元", "1234元和7654321.50元"),
    ("隨著天氣轉涼，他穿著乾淨的外套讀原著", "随着天气转凉，他穿着干净的外套读原著"),
    ("It doesn’t work and I can't stay", "not work not stay"),
]


@pytest.mark.parametrize(("noisy", "plain"), NOISY)
def test_web_text_gives_the_tokens_of_its_prose(noisy, plain):
    assert tokens(noisy) == tokens(plain)


@pytest.mark.parametrize(
    "text",
    [
        "a<b",
        "若a<b且c>d,则p<0.05",
        "if a<b and c>d",
        "<三体>和<three body>涨幅<5%",
        "list<string>",
        "r&d&notes; cut&copy",
        "asp.net node.js report.pdf 3.5mm/s",
        "1024*768@85hz",
        "他转发微博称",
        "1,2,345 1234,567",
        "乾安县的车打坏了😀",
        "哪吒",
        "王乾的著作",
    ],
)
def test_prose_that_only_looks_like_noise_survives(text):
    assert normalise(clean([text])) == [text]


def test_a_stray_traditional_character_spoils_no_name():
    assert normalise(["乾安县的张靚说", "乾安县隨著經濟發展", "特徵"]) == [
        "乾安县的张靓说",
        "乾安县随着经济发展",
        "特征",
    ]


def test_a_configuration_in_the_working_folder_is_not_read():
    for name in ("t2s.json", "TSPhrases.ocd2", "TSCharacters.ocd2"):
        Path(name).write_text("{}")
    assert column(run("rtk segment", [{"text": "颱風"}]), "tokens") == [["台风"]]


def test_negation_joins_the_word_that_it_negates():
    texts = ["不推荐", "不是很新鲜", "不，推荐", "没有味道", "不", "推荐"]
    assert tokens(*texts) == [["不推荐"], ["不新鲜"], ["不", "推荐"], ["没有", "味道"], ["不"], ["推荐"]]
    assert column(api.segment([{"title": "我不", "text": "推荐"}]), "tokens") == [["不", "推荐"]]


def test_a_classifier_sees_negation_and_emoticons_but_no_markup():
    texts = {"good": ["好吃", "推荐", "到货[赞]"], "bad": ["不好吃", "不推荐", "到货[怒]"]}
    run("rtk classify --save m.rtk", [{"text": text, "label": label} for label in texts for text in texts[label] * 5])
    asked = ["不推荐", "<p><b>不推荐</b></p>", "到货[怒]", "到货[赞]"]
    answers = run("rtk classify --load m.rtk --explain", [{"text": text} for text in asked])
    assert column(answers, "predicted") == ["bad", "bad", "bad", "good"]
    assert "不推荐" in answers[0]["explanation"]
    assert answers[0]["confidence"] == answers[1]["confidence"]


@pytest.mark.parametrize("pos", [[], ["n"], ["m"]])
def test_engines_agree_on_joined_latin(pos):
    text = "COVID-19 Wi-Fi 2023-05-01 5.8% C++11 C# 3.5mm v1.2.3 a_b U.S. 5G 5%-10% x--y"
    assert tokens(text, engine="jieba", pos=pos) == tokens(text, pos=pos) != [[]]


def test_word_lists_keep_entries_that_look_like_noise():
    Path("words").write_text("Example.com\n@山风\n[怒]\n")
    assert read_stopwords(Path("words")) == ["example.com", "@山风", "[怒]"]
    assert tokens("Example.com @山风 [怒][泪]", dictionary=["words"]) == [["example.com", "@山风", "[怒]"]]


def test_tokens_do_not_depend_on_the_batch():
    chance = random.Random(1)
    fragments = [part for noisy, _ in NOISY for at in range(0, len(noisy), 3) for part in (noisy[:at], noisy[at:])]
    texts = [*chance.sample(fragments, 300), "不", "推荐", "\x1e", "1,", "234", "随", "著", "代\n", "表"]
    assert tokens(*texts) == [tokens(text)[0] for text in texts]


@pytest.mark.parametrize(
    "unit",
    [
        *("<", "<a ", '<a x="', '<a xx="<a " ', "<!--", "<script>", "<script ", "</a", "<div>", ">@", '="', "&amp;"),
        *("a.", "aa.", "a@", "a-", "www.", "http://", "/a,", "@", "//@", "[", "[泪]", "1,", ",000", " ", " \n", "乾"),
    ],
)
def test_time_is_linear(unit):
    start = time.process_time()
    for before in ("", "<a bb=c ", "t.cn/"):
        normalise(clean([before + unit * (100_000 // len(unit)) + "\n@a x.com [a] 1,000 <b"]))
    assert time.process_time() - start < 5
