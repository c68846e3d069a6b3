"""Bytes to text."""

from rtk.errors import DataError, UsageError

WESTERN = "Windows-1252"
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 gb18030 big5 cp1252".split()
_NAME_IT = "save the file as UTF-8, or name the encoding with `rtk import --encoding`"


def encoding_of(data: bytes) -> str:
    """The library's answer, if it is sure. The caller adds the file's name to an error."""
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
    if encoding is None or not sure:
        raise DataError(f"unsure of the encoding (too little text, a broken character, or no text at all): {_NAME_IT}")
    return encoding


def to_text(data: bytes, encoding: str | None = None, errors: str = "strict") -> str:
    encoding = encoding or encoding_of(data)
    try:
        return data.decode(encoding, errors).removeprefix("\ufeff")
    except LookupError:
        raise UsageError(f"unknown encoding {encoding!r}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DataError(f"line {line}: not {encoding}; {_NAME_IT}") from None
