"""The report as one HTML page that needs nothing else. Its parts are in the folder `web`."""

import base64
import gzip
import hashlib
import re
from pathlib import Path

MOST_CHARACTERS = 15_000_000
"""Of all article texts together. In Chinese they make a page of about 20 MB, which mail servers still take."""

_PARTS = Path(__file__).with_name("web")
_SCRIPTS = ("labels.js", "times.js", "data.js", "search.js", "select.js", "chart.js", "views.js", "main.js")


def page(index_json: bytes, texts_json: bytes) -> bytes:
    """With no `<` left in the data, nothing in it can end its script element; the page shows it as text.

    The texts are most of the bytes, so they are compressed, and unpacked once the list of events is on the screen.
    """
    script = b"\n".join((_PARTS / name).read_bytes() for name in _SCRIPTS)
    fillings = {
        b"style": (_PARTS / "page.css").read_bytes(),
        b"script": script,
        b"script_hash": base64.b64encode(hashlib.sha256(script).digest()),
        b"index": index_json.replace(b"<", rb"\u003c"),
        b"texts": base64.b64encode(gzip.compress(texts_json, compresslevel=4, mtime=0)),
    }
    return re.sub(rb"\{\{(\w+)\}\}", lambda slot: fillings[slot[1]], (_PARTS / "page.html").read_bytes())


def text_limit(lengths: list[int]) -> int:
    """The most characters that each text may keep. Only the longest lose any, and only if all do not fit."""
    left = MOST_CHARACTERS
    for done, length in enumerate(sorted(lengths)):
        share = left // (len(lengths) - done)
        if length > share:
            return share
        left -= length
    return MOST_CHARACTERS
