"""The lines that say who published or passed on a text, and are no part of it."""

import re

_REACH = 40
"""Characters from either end in which a credit is looked for."""

# These work on clauses, a line each. After 来源 or 编辑, the colon has become a line's end and the name a line.
_ROLE = "来源|出处|转自|转载自|编辑|责编|记者|作者|通讯员|审核|校对|source|editor|via"
_NOTICE = (
    "转载|转发|快讯|原标题|版权|公众号|扫码|二维码|阅读[原全]文|查看[原全]文|展开[原全]文|请关注|欢迎关注|"
    "copyright|rights reserved"
)
_CREDIT = f"(?:.{{0,8}}(?:{_ROLE})(?:\n.{{1,12}}|.{{1,4}})|.{{0,6}}(?:{_NOTICE}).{{0,6}})"
_ANY_SIGN = re.compile(f"{_ROLE}|{_NOTICE}|电\n|讯\n|消息\n|报道\n")
"""Each alternative begins with a plain character, which makes the search several times as fast."""
_LEADING = re.compile(f"(?:{_CREDIT}\n)*")
_TRAILING = re.compile(f"(?:\n{_CREDIT}){{1,4}}$")
_DISCLAIMER = re.compile(r"\n(?:免责|版权|特别|郑重)声明\n.{0,200}$", re.DOTALL)
_DATELINE = re.compile(r"(?:.{0,12}?(\d+月\d+日)(?:电|讯|消息)|.{1,6}[网报社](?:讯|消息)|据.{1,10}报道)\n")


def without_credits(body: str) -> tuple[str, str]:
    """The rest of the text, and the date of its dateline, if any."""
    bare, date = body, ""
    if _ANY_SIGN.search(bare, 0, _REACH):
        bare = _LEADING.sub("", bare, count=1)
        if dateline := _DATELINE.match(bare):
            bare, date = bare[dateline.end() :], dateline[1] or ""
    if "声明\n" in bare:
        bare = _DISCLAIMER.sub("", bare)
    if _ANY_SIGN.search(bare, len(bare) - _REACH) and (credits := _TRAILING.search(bare, len(bare) - 2 * _REACH)):
        bare = bare[: credits.start()]
    # A text that is nearly all credits only looks so.
    return (bare, date) if len(bare) * 4 >= len(body) else (body, "")
