"""Records on their way from a worker process."""

import msgspec

from rtk.io.records import Record, encode

_decode_lines = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode_lines


class PortableRecords(list[Record]):
    """They are pickled as one piece of JSON, which is ten times as fast as value by value."""

    def __reduce__(self) -> tuple[object, ...]:
        return _revived, (encode(self),)


def _revived(lines: bytes) -> list[Record]:
    return _decode_lines(lines)
