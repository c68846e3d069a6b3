import textwrap
from pathlib import Path

import pytest

from rtk import api
from tests.support import column, run, sample


def tokens(*texts, **options):
    return column(api.segment([{"text": text} for text in texts], **options), "tokens")


@pytest.mark.parametrize(
    ("awkward", "clean"),
    [
        ("ＧＤＰ增长５．２％", "GDP增长5.2%"),
        ("颱風襲擊臺灣", "台风袭击台湾"),
        ("人民代\n表大会", "人民代表大会"),
        ("人民代\r\n表大会１９\n９６年", "人民代表大会1996年"),
        ("地\u200b震😀👩‍🔬&nbsp;&quot;救援&amp;quot;&#x707e;&#21306;", "地震 救援 灾区"),
        ("The police\nsaid", "police"),
        ("㎏ Ⅻ e\u0301cole", "kg xii école"),
    ],
)
def test_spellings_give_the_tokens_of_the_clean_text(awkward, clean):
    (record,) = api.segment([{"text": awkward}])
    assert record["text"] == awkward
    assert record["tokens"] == tokens(clean)[0] != []


def test_wrapping_an_article_at_any_width_changes_nothing():
    text = sample("news")[3]["text"]
    assert tokens(*("\n".join(textwrap.wrap(text, width)) for width in range(3, 30))) == tokens(text) * 27


def test_title_comes_first_and_stop_words_go():
    (record,) = api.segment([{"title": "台风的消息", "text": "我们在台湾。"}])
    assert (record["tokens"], record["title_length"]) == (["台风", "消息", "台湾"], 2)
    assert tokens("我们在台湾", builtin_stopwords=False) == [["我们", "在", "台湾"]]


def test_other_alphabets_stay_whole():
    assert tokens("Café в Москве 서울") == [["café", "в", "москве", "서울"]]


@pytest.mark.parametrize("engine", ["rjieba", "jieba"])
def test_nouns_names_and_dictionary_entries(engine):
    Path("words").write_text(
        "星澜芯\n云岫链\t100\tNZ\n*ST星澜 100 nz\nApple Watch\n地震 1 n\nAI\n维生素 v\nVitamin C\n"
    )
    texts = ["iPhone15 发布 5G C++", "星澜芯和云岫链", "*ST星澜推出Apple  Watch", "发生地震", "rain 维生素 Vitamin C"]
    assert tokens(*texts, "龘" * 20_000, engine=engine, pos=["n"], dictionary=["words"])[:-1] == [
        ["iphone15", "5g", "c++"],
        ["星澜芯", "云岫链"],
        ["*st星澜", "apple watch"],
        ["地震"],
        ["rain", "vitamin c"],
    ]


def test_a_dictionary_does_not_leak_into_later_calls():
    Path("words").write_text("青岚县\n")
    before = tokens("青岚县地震")
    assert tokens("青岚县地震", dictionary=["words"]) == [["青岚县", "地震"]] != before == tokens("青岚县地震")


def test_no_giant_token():
    assert max(len(token) for row in tokens("龘" * 20_000, "a" * 20_000, "犇骉" * 5000) for token in row) <= 40


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_stop_word_files_as_windows_saves_them(encoding):
    Path("stop").write_bytes("颱風\r\n\r\nＧＤＰ \r\n记者\r\n报道\r\n消息".encode(encoding))
    assert tokens("台风的GDP消息 台湾", stopwords=["stop"]) == [["台湾"]]


@pytest.mark.parametrize("engine", ["rjieba", "jieba"])
def test_engines_agree_and_are_silent_in_a_hostile_environment(engine):
    hostile = {"HOME": "/nonexistent", "TMPDIR": "/nonexistent", "PYTHONWARNINGS": "error", "LC_ALL": "C"}
    records = sample("train")
    output = run(f"rtk segment --engine {engine}", records, **hostile)
    assert column(output, "tokens") == tokens(*column(records, "text"))


def test_a_ten_megabyte_document():
    (record,) = run("rtk detect --fields event", [{"text": "青岚县发生地震，救援队抵达震区。" * 220_000}])
    assert record == {"event": 1}
