"""What people call the fields that rtk reads, the likeliest name first."""

import re
import unicodedata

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
_BODY = re.compile(
    r"(news|article|post|main|raw|weibo)(content|text|body)|(新闻|文章|微博|帖子|信息|报道)(正文|内容|详情)"
)


def plain(name: str) -> str:
    """Without what varies between spellings of one name: case, width, spaces and signs."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name)).lower()


def usual_name(field: str, names: list[str]) -> str | None:
    """Which of the names, if any, stands for the field."""
    spelt = {plain(name): name for name in reversed(names)}
    candidates = USUAL_NAMES[field].split() + [name for name in spelt if field == "text" and _BODY.fullmatch(name)]
    return field if field in names else next((spelt[name] for name in candidates if name in spelt), None)
