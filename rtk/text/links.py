"""Web and e-mail addresses, in folded text."""

import re
from collections.abc import Container

# With no scheme, only the ending tells a host from a file's name or a missing space. The doubtful need a path too.
_SURE_ENDINGS = "com|cn|net|org|edu|gov|info|biz|xyz|io|cc|tv|hk|tw|uk|jp|kr|sg|ru"
_DOUBTFUL_ENDINGS = (
    "ai|app|at|au|be|ca|club|co|de|dev|eu|fm|fr|gd|gl|im|in|is|it|la|link|ly|me|ms|site|to|top|us|vip|ws"
)
_NO_HOSTS = frozenset(["asp.net", "ado.net", "vb.net", "socket.io"])

# Every repeat that can fail is bounded, so the time is linear.
_LABELS = r"(?:[a-z0-9][a-z0-9_-]{0,62}+\.){1,8}"
_PORT = r"(?::[0-9]{2,5}(?![0-9]))?"
# A Chinese word belongs to an address only if the address plainly goes on after it. So does a comma or a colon.
_PATH = r"""(?:(?:/|[?\#](?=[a-z0-9]))(?:
    [a-z0-9_.~%+=&?\#*$-] | /(?!/@)
    | (?<=[/=])[^\x00-\x7f\W]{1,30}+(?=[&?][a-z_]{1,30}=|/[a-z0-9]|\.s?html?)
    | [,;:!@](?=[a-z0-9_.%,-]{0,60}+[/=&])
    | \([a-z0-9_%-]{1,60}\)
)*+)?"""
_ADDRESS = re.compile(
    rf"""(?:https?|ftps?)://(?:[a-z0-9:]{{1,64}}+@)?(?:{_LABELS}(?:[a-z]++|[0-9]++)|[a-z0-9-]*+){_PORT}{_PATH}
    | (?<![a-z0-9])(?=[a-z0-9][a-z0-9_%+:-]{{0,63}}+[.@])(?:
        (?:mailto:)?[a-z0-9._%+-]{{1,64}}+@{_LABELS}[a-z]{{2,}}+
        | www\.{_LABELS}[a-z]{{2,}}+{_PORT}{_PATH}
        | {_LABELS}(?:(?:{_SURE_ENDINGS})(?![a-z])|(?:{_DOUBTFUL_ENDINGS})(?=/[a-z0-9])){_PORT}{_PATH}
    )""",
    re.VERBOSE,
)


def strip_links(text: str, spared: Container[str]) -> str:
    return _ADDRESS.sub(lambda link: link[0] if link[0] in spared or link[0].split("/")[0] in _NO_HOSTS else " ", text)
