"""What people call the fields that rtk reads, the likeliest name first."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

USUAL_NAMES = {
    "id": "id 编号 序号 docid documentid newsid articleid 文档编号 文章编号 新闻编号 文章id 新闻id 編號 序號",
    "title": "title 标题 headline 题目 新闻标题 文章标题 subject 標題",
    "text": "text content 正文 内容 文本 body article contents 新闻内容 文章内容 新闻正文 正文内容 文本内容 "
    "fulltext 全文 sentence review comment 评论 评论内容 內容 內文",
    "time": "time 时间 发布时间 datetime timestamp publishtime pubtime published publishedat date 日期 "
    "发布日期 发表时间 publishdate pubdate createdat 時間",
    "label": "label 类别 标签 分类 category class 类型 topic 事件 類別 標籤 分類",
    "values": "values",
}

_ITEM = "news|article|post|weibo|mblog|blog|note|tweet|status|comment|review|answer|question|video|msg|message"
_ITEM_ZH = "新闻|文章|微博|帖子|信息|报道|笔记|评论|评价|回答|问题|视频|作品|推文|博文|留言|弹幕|消息"
_COMPOUND_NAMES = {
    "title": [rf"({_ITEM})title|({_ITEM_ZH})标题"],
    "text": [
        rf"({_ITEM}|main|raw|full)(content|text|body)|({_ITEM_ZH})(正文|内容|详情|文本)",
        r"(content|text|body)(text|raw|html)|selftext|tweet|博文|推文",
        r"(视频|作品|笔记)(描述|文案)|文案",
    ],
    "time": [
        r"(pub|publish|published|publication|release|post|posted)(date|time|datetime|timestamp|at|on|ts|utc)",
        r"date(published|posted)|(发布|發布|發佈|发表|發表|发帖|发文|发博|发稿|发送)(时间|時間|日期|于)",
        r"(create|created|creation)(date|time|datetime|timestamp|at|on|ts|utc)|datecreated|[cp]time|创建(时间|日期)",
        rf"({_ITEM})(date|time|datetime)|({_ITEM_ZH})(发布|创建)?(时间|日期)|日期时间|时间戳",
    ],
}
"""How crawlers build theirs. The time of a crawl or of an update is not that of the story."""

_ABOUT_A_TEXT = re.compile(
    r"(.*(source|author|user|site|url|link|likes?|liked|reposts?|retweets?|shares|replies|views)(name|id|count|num)?)|"
    r"(screen|nick)name|publisher|media|channel|platform|lang|language|split|keywords?|tags?|comments?(count|num)|"
    r".*(来源|來源|作者|用户|用户名|昵称|网站|媒体|链接|网址|平台|频道|栏目|记者|编辑|发布者|关键词)|"
    r"(点赞|转发|评论|阅读|收藏|回复|浏览|播放|粉丝)[数量]?"
)


def is_about_a_text(name: str) -> bool:
    """Whether corpora have such a column beside their text."""
    return bool(_ABOUT_A_TEXT.fullmatch(plain(name)))


@lru_cache(1 << 12)
def plain(name: str) -> str:
    """Without what varies between spellings of one name: case, width, spaces and signs."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name)).lower()


def usual_name(field: str, names: list[str]) -> str | None:
    """Which of the names, if any, stands for the field."""
    if field in names:
        return field
    spelt = {plain(name): name for name in reversed(names)}
    usual = (spelt[name] for name in USUAL_NAMES[field].split() if name in spelt)
    patterns = _COMPOUND_NAMES.get(field, [])
    compound = (name for pattern in patterns for name in names if re.fullmatch(pattern, plain(name)))
    return next(chain(usual, compound), None)


def column_named(wanted: str, names: list[str]) -> str | None:
    return wanted if wanted in names else next((name for name in names if plain(name) == plain(wanted) != ""), None)
