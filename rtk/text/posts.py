"""Handles and the formulas of reposts and replies, in folded text."""

import re
from collections.abc import Container

from rtk.text.normalise import normalise

_ADDRESSEE = r"\s?@[\w·-]{1,30}+\s?:"
# Each branch begins with a letter and only then looks behind, which lets the search skip ahead.
_REPOST = re.compile(
    rf"//{_ADDRESSEE}|回[复覆復](?<!\w..){_ADDRESSEE}|repost(?=//\s?@)|rt(?<!\w..)(?= @)"
    r"|转发微博(?<!\w....)(?!\w)|轉發微博(?<!\w....)(?!\w)|快[转轉]微博(?<!\w....)(?!\w)"
)
_MENTION = re.compile(r"@([\w·-]++)")
_LATIN_NAME = re.compile(r"[a-z0-9_]*+(?:-[a-z0-9_]++)*+")
# The engines would find the language C# in #music#.
_HASHTAG_END = re.compile(r"#(?<=[a-z]c#)")

# Chinese has no spaces, so "@小明今天地震了" is a name and then a sentence. The less clearly a run of letters ends as
# a handle does, the shorter it must be to count as one. A Chinese character is two columns wide.
_HANDLE_ENDINGS = ":@/)]】”」、"
_WIDEST_BEFORE_ENDING, _WIDEST_AT_END_OF_TEXT, _WIDEST_BEFORE_PUNCTUATION = 24, 16, 12
_WIDEST_OPENING_A_SENTENCE = 8


def strip_handles(text: str, spared: Container[str]) -> str:
    text = _REPOST.sub(" ", _HASHTAG_END.sub(" ", text)).strip()
    kept, done = [], 0
    for mention in _MENTION.finditer(text):
        follows_word = mention.start() > done and _LATIN_NAME.fullmatch(text[mention.start() - 1])
        if follows_word and mention[1][0].isascii():
            continue  # 1024*768@85hz
        if spared and normalise([mention[0]])[0] in spared:
            continue
        kept.append(text[done : mention.start()])
        done = mention.start(1) + _name_length(mention)
    return " ".join([*kept, text[done:]])


def _name_length(mention: re.Match[str]) -> int:
    """How much of the run is surely a name. In doubt, a stray name is better than a lost sentence."""
    run = mention[1]
    following = mention.string[mention.end() : mention.end() + 1]
    if re.fullmatch(r"[0-9]+(?:[ap]m|[元点折].*)?", run):
        return 0  # a price or a time
    if following and (following.isspace() or following in _HANDLE_ENDINGS):
        widest = _WIDEST_BEFORE_ENDING
    elif mention.start() == 0:
        widest = _WIDEST_OPENING_A_SENTENCE
    else:
        widest = _WIDEST_BEFORE_PUNCTUATION if following else _WIDEST_AT_END_OF_TEXT
    if sum(1 if letter.isascii() else 2 for letter in run) <= widest:
        return len(run)
    latin = _LATIN_NAME.match(run)
    return latin.end() if latin else 0
