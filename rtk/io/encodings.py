"""Bytes to text."""

import re
from collections.abc import Container

from rtk.errors import DataError, UsageError

WESTERN = "Windows-1252"
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 gb18030 big5 cp1252".split()
_NAME_IT = "save the file as UTF-8, or name the encoding with `rtk import --encoding`"


def encoding_of(data: bytes, nearby: Container[str] = ()) -> str:
    """The library's answer, if it is sure or files `nearby` have it. The caller adds the file's name to an error."""
    import chardet

    best, *others = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
    )
    encoding, confidence = best["encoding"], best["confidence"]
    if encoding is None and best["mime_type"] != "application/octet-stream":
        raise DataError(f"not a text file, but {best['mime_type']}")
    if encoding == WESTERN:  # Nearly any bytes are valid in it, so it must score well and have no rival.
        sure = confidence > chardet.MINIMUM_THRESHOLD and not others
    else:  # A short text scores low in every encoding, so it is the lead that counts.
        sure = confidence > 0.02 and all(confidence > 3 * other["confidence"] for other in others)
        sure = sure or (encoding is not None and encoding in nearby)
    if encoding is None or not sure:
        raise DataError(f"unsure of the encoding (too little text, a broken character, or no text at all): {_NAME_IT}")
    if not encoding.lower().startswith(("utf", "ascii")):
        _refuse_utf_8_lines(data, encoding)
    return encoding


def _refuse_utf_8_lines(data: bytes, encoding: str) -> None:
    """A row appended in UTF-8 is often valid in the file's encoding too, as nonsense."""
    # Chinese in GBK can be valid UTF-8 by chance (止痛药 is), but then as characters of two bytes.
    telling = re.compile("[^\x00-\x7f]" if encoding == WESTERN else "[^\x00-\u07ff]")
    for number, line in enumerate(data.splitlines(), 1):
        try:
            text = line.decode()
        except UnicodeDecodeError:
            continue
        if len(telling.findall(text)) > 1:
            raise DataError(f"line {number}: looks like UTF-8 in a file that looks like {encoding}; {_NAME_IT}")


def to_text(data: bytes, encoding: str | None = None, errors: str = "strict") -> str:
    encoding = encoding or encoding_of(data)
    try:
        return data.decode(encoding, errors).removeprefix("\ufeff")
    except LookupError:
        raise UsageError(f"unknown encoding {encoding!r}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DataError(f"line {line}: not {encoding}; {_NAME_IT}") from None
