"""The readers that fill the columns of a batch, by the fields that stages ask for."""

from rtk.io import fields, term_fields
from rtk.io.records import Reader

_READERS: dict[str, dict[str, Reader]] = {
    "text": {"titles": fields.read_title, "texts": fields.read_text},
    "wording": {"titles": fields.read_title, "texts": fields.read_optional_text},
    "tokens": {"tokens": term_fields.read_tokens, "title_length": fields.typed("title_length", int, "a count", 0)},
    "upper": {"upper": term_fields.read_upper},
    "weights": {"weights": term_fields.read_weights},
    "time": {"times": fields.read_time},
    "id": {"ids": fields.name_reader("id", any_type=True)},
    "label": {"labels": fields.read_one_label},
}


def readers_for(names: set[str]) -> dict[str, Reader]:
    """`wording` is the title and text where they may be absent."""
    names = names - {"wording"} if "text" in names else names
    return {column: read for name in _READERS if name in names for column, read in _READERS[name].items()}
