"""What the importers share: the user's options, and a row before it becomes a record."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import msgspec

from rtk.core.choices import DateOrder, Format, Quotes
from rtk.io.importers.notices import Notices
from rtk.io.names import USUAL_NAMES, column_named, usual_name

Kind = Literal["number", "nominal", "string", "date"]


class Declaration(NamedTuple):
    """What a file itself says of its columns."""

    fields: dict[str, str]
    """Field to column."""
    kinds: dict[str, Kind]


class Row(msgspec.Struct):
    """A Struct is made several times as fast as a NamedTuple."""

    place: str
    """Where it stands in its file, such as "line 7"."""
    cells: dict[str, Any]
    original: str = ""
    fault: str = ""
    named: bool = False
    """Its cells already have the names of rtk's fields."""
    declared: Declaration | None = None
    is_merge: bool = False
    """It is no record, but a line that joins events, and is passed on as it is."""


@dataclass
class Options:
    columns: dict[str, str] = field(default_factory=dict)
    """The column that the user named for a field."""
    values: list[str] = field(default_factory=list)
    nominal: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    label_separator: str | None = None
    encoding: str | None = None
    format: Format | None = None
    sheet: str | None = None
    header: bool = True
    date_order: DateOrder | None = None
    separator: str | None = None
    quotes: Quotes | None = None
    notices: Notices = field(default_factory=Notices)
    folder_encodings: Container[str] = ()
    """Those that some file of the folder being read surely has."""

    def match(self, names: list[str]) -> dict[str, str]:
        """Field to column, for the fields that these columns supply."""
        found = {field: name for field, wanted in self.columns.items() if (name := column_named(wanted, names))}
        attributes = {column_named(wanted, names) for wanted in self.values}
        for field_name in USUAL_NAMES:
            free = [name for name in names if name not in found.values() and name not in attributes]
            if field_name not in self.columns and (name := usual_name(field_name, free)):
                found[field_name] = name
        # Crawlers of video and photo sites call the text `desc`. Without a title, that may be a remark on numbers.
        lacks_text = "text" not in found and "text" not in self.columns
        if "title" in found and lacks_text and "desc" in names and "desc" not in found.values():
            found["text"] = "desc"
        return found
