"""HTML to its text.

Not by a parser: the input is as often prose or a fragment as a page, and a parser takes all that follows
"a<b" for a tag. Every scan here is bounded or consumes what it passes, which keeps the time linear.
"""

import re

from rtk.text.entities import resolve_entities

_INLINE = frozenset(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q rb ruby s samp small span "
    "strike strong sub sup time tt u var wbr".split()
)
_BLOCK = frozenset(
    "address area article aside audio base blockquote body br button canvas caption center col colgroup dd details "
    "dialog div dl dt embed fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head header hr "
    "html iframe img input label legend li link main marquee menu meta nav noscript object ol optgroup option p param "
    "picture pre script section select source style summary svg table tbody td textarea tfoot th thead title tr track "
    "ul video".split()
)
_KNOWN = _INLINE | _BLOCK
_SWITCHES = frozenset(
    "allowfullscreen async autoplay checked controls defer disabled hidden itemscope loop multiple muted noshade "
    "nowrap open readonly required reversed selected".split()
)
_PARAGRAPH = "\n\n"  # One line break would be taken for wrapping.
_FLAGS = re.ASCII | re.IGNORECASE | re.DOTALL

_NAME = r"[a-z][a-z0-9]*+(?:[:_-][a-z0-9]++)*+"
_QUOTED = r"""(?:"[^"]*+"|'[^']*+')"""
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", _FLAGS)
_DECLARATION = re.compile(r"<!\[cdata\[|\]\]>|<(?:!doctype|!\[(?:end)?if|\?xml)[^<>]*+>?", _FLAGS)
_HIDDEN = re.compile(r"<(script|style|template|rt|rp)(?:\s[^<>]*+)?(?<!/)>(.*?)(</\1\s*+>|\Z)", _FLAGS)
_CODE = re.compile(r"[\s!-~]{0,200}?[{(=]")
_TAG = re.compile(rf"<(/?)({_NAME})((?=[\s/>])(?:[^<>=]++|=\s*+{_QUOTED}?+){{0,100}}+)>", _FLAGS)
_CLOSING_TAG = re.compile(rf"</({_NAME})\s*+>", _FLAGS)
_ASSIGNMENT = re.compile(r"""(?:\s++[\w:.-]++)++\s*+=(?:\s*+\\?["']|(?<=\w\w=)\S)""", _FLAGS)
# The end of an anchor is the end of the handle or link in it.
_ANCHORED = re.compile(r">(?:@|https?://)[^<>]*+(?=</a>)", _FLAGS)
# Excerpts begin and end anywhere.
_UNCLOSED_TAG = re.compile(
    rf"""<({_NAME})(?:\s++[\w:-]{{2,}}+=(?:"[^"<>]*+"|'[^'<>]*+'|["'][^<>]{{0,200}}+\Z|[!-;=?-~]*+))++"""
    r"(?:\s++[\w-]*+[.…]*+\Z)?",
    _FLAGS,
)
_LAST_TAG = re.compile(r"<(/?)([a-z][a-z0-9]*+|(?<=/))(?: [a-z-]*+)?\s*+/?[.…]*+\s*+\Z", _FLAGS)
_FIRST_TAG = re.compile(r"""(?=[^<>]*?(?:=["']|;["']))[ -;=?-~]*+(?<=["'/])>""")


def strip_markup(text: str) -> str:
    """Also resolves entities, and strips the markup that they spell."""
    text = _strip_tags(text)
    resolved = resolve_entities(text)
    return resolved if resolved == text else resolve_entities(_strip_tags(resolved))


def _strip_tags(original: str) -> str:
    first = _FIRST_TAG.match(original)
    text = original[first.end() :] if first else original
    if "<" not in text:
        return text
    text = _DECLARATION.sub("", _COMMENT.sub("", _HIDDEN.sub(_without_hidden, text)))
    closed = {name.lower() for name in _CLOSING_TAG.findall(text)}
    text = _TAG.sub(lambda tag: _replacement(tag, closed), _ANCHORED.sub(r"\g<0> ", text))
    text = _UNCLOSED_TAG.sub(lambda tag: " " if tag[1].lower() in _KNOWN else tag[0], text)
    last = _LAST_TAG.search(text)
    if last and _is_cut_off(last, among_tags=text != original):
        text = text[: last.start()]
    if text == original:
        return text
    return _PARAGRAPH.join(filter(None, map(str.strip, text.split(_PARAGRAPH))))


def _without_hidden(element: re.Match[str]) -> str:
    """One that never ends was cut off if code follows. Otherwise prose merely mentions its tag."""
    _, content, end = element.groups()
    return "" if end or _CODE.match(content) else element[0]


def _replacement(tag: re.Match[str], closed: set[str]) -> str:
    name = tag[2].lower()
    attributes = tag[3].removesuffix("/")
    named_like_a_tag = name in _KNOWN or name in closed or tag[3].endswith("/")
    if not (_ASSIGNMENT.match(attributes) or (named_like_a_tag and _only_switches(attributes))):
        return tag[0]  # "a<b and c>d", or a title such as "<Three Body>"
    return "" if name in _INLINE else _PARAGRAPH


def _only_switches(attributes: str) -> bool:
    return all(word in _SWITCHES or word.startswith("data-") for word in attributes.lower().split())


def _is_cut_off(tag: re.Match[str], among_tags: bool) -> bool:
    slash, name = tag[1], tag[2].lower()
    if slash:
        return True
    before = tag.string[: tag.start()][-1:]
    if before.isascii() and before.isalnum() and (len(name) == 1 or not among_tags):
        return False  # "a<b"
    if among_tags:
        return any(known.startswith(name) for known in _KNOWN)
    return name in _KNOWN and len(name) > 1
