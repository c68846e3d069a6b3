"""The head of an ARFF file, which declares its attributes."""

import re
from datetime import datetime
from typing import NamedTuple

from rtk.errors import DataError
from rtk.io.importers.judging import ATTRIBUTES_BESIDE_TEXT, count_attributes
from rtk.io.importers.rows import Declaration, Kind
from rtk.io.names import is_about_a_text, plain, usual_name

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)")
_VALUE = re.compile(rf"""\s*({QUOTED}|(?:[^,\t'"][^,\t]*)?)[ ]*(?:(,|\t[\s,]*)|$)""")
_BEFORE_COMMENT = re.compile(rf"(?:{QUOTED}|[^%]|(?<=[^\s,'\"}}])%)*")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS: dict[str, Kind] = {
    "numeric": "number",
    "real": "number",
    "integer": "number",
    "string": "string",
    "date": "date",
}
_DATE_PARTS = dict(
    zip(
        "yyyy yy MMMM MMM MM M  dd d  HH H  hh h  mm ss SSS a  EEEE EEE Z  X  XX XXX".split(),
        "%Y   %y %B   %b  %m %m %d %d %H %H %I %I %M %S %f  %p %A   %a  %z %z %z %z".split(),
    )
)
"""Java's, and what strptime calls them."""


class Attribute(NamedTuple):
    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    date_format: str = ""
    """For strptime. Without one, a date is read like any other time."""

    def date(self, text: str) -> str:
        try:
            return datetime.strptime(text, self.date_format).isoformat() if self.date_format else text
        except (ValueError, re.error):
            raise ValueError(f"column {self.name}: {text[:40]!r} is not a date of the declared form") from None


def without_comment(line: str) -> str:
    found = _BEFORE_COMMENT.match(line) if "%" in line else None
    return (found[0] if found else line).strip()


def unquoted(token: str) -> str:
    if token[:1] not in ("'", '"'):
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def split_values(text: str) -> list[str]:
    """At commas and tabs outside quotes. The values keep their quotes."""
    tokens, start = [], 0
    while found := _VALUE.match(text, start):
        tokens.append(found[1].strip())
        if not found[2]:
            return tokens
        start = found.end()
    raise ValueError("broken quotes")


def read_head(lines: list[str]) -> tuple[list[Attribute], int]:
    """The attributes, and how many lines there are before the data."""
    attributes: dict[str, Attribute] = {}
    pending = ""
    for number, line in enumerate(lines, 1):
        text, pending = f"{pending} {without_comment(line)}".strip(), ""
        keyword = text[:9].lower()
        try:
            if keyword.startswith("@data") and attributes:
                return list(attributes.values()), number
            if (found := _ATTRIBUTE.fullmatch(text)) and found[2].startswith("{") and "}" not in found[2]:
                pending = text  # A long list of values goes on in the next line.
            elif found and (name := unquoted(found[1])) not in attributes:
                attributes[name] = _attribute(name, found[2])
            elif found:
                raise ValueError(f"a second attribute is called {name[:40]!r}")
            elif text and keyword != "@relation":
                raise ValueError(f"{text[:40]!r} stands where @attribute was expected")
        except ValueError as error:
            raise DataError(f"line {number}: {error}") from None
    raise DataError("an ARFF file needs a line @data after its attributes")


def _attribute(name: str, declared: str) -> Attribute:
    if declared.startswith("{"):
        levels = split_values(declared[1 : declared.rindex("}")].strip())
        return Attribute(name, "nominal", tuple(map(unquoted, levels)))
    kind, *rest = re.split(r"[\s\[(]+", declared, maxsplit=1)  # A range may follow: INTEGER [0,9].
    if kind.lower() not in _KINDS:
        raise ValueError(f"the type {kind[:40]!r} of {name[:40]} is not numeric, nominal, string or date")
    if kind.lower() == "date" and rest:
        return Attribute(name, "date", date_format=_strptime_format(unquoted(rest[0])))
    return Attribute(name, _KINDS[kind.lower()])


def _strptime_format(java: str) -> str:
    """Empty if it has a part that strptime lacks."""
    parts = []
    for found in re.finditer(r"'([^']*)'|(([A-Za-z])\3*)|(.)", java):
        quoted, letters, _, sign = found.groups()
        if letters and letters not in _DATE_PARTS:
            return ""
        literal = quoted or sign or "'"  # Two apostrophes stand for one.
        parts.append(_DATE_PARTS[letters] if letters else literal.replace("%", "%%"))
    return "".join(parts)


def declaration(attributes: list[Attribute]) -> Declaration:
    """The types say more than the names do: a nominal `date` is no time, and the class stands last."""
    kinds = {attribute.name: attribute.kind for attribute in attributes}

    def of_kind(*wanted: Kind) -> list[str]:
        return [name for name, kind in kinds.items() if kind in wanted]

    named_class = next((name for name in kinds if plain(name) in ("class", "label")), None)
    last = attributes[-1].name if attributes[-1].kind == "nominal" and len(attributes) > 1 else None
    label = named_class or last or usual_name("label", list(kinds))
    fields = {
        "label": label,
        "id": usual_name("id", [name for name in of_kind("number", "string") if name != label]),
        "time": usual_name("time", of_kind("date")) or next(iter(of_kind("date")), None),
    }
    measured = [name for name in of_kind("number", "nominal") if name not in fields.values()]
    strings = [name for name in of_kind("string") if name not in fields.values()]
    fields["text"] = usual_name("text", strings)
    if count_attributes(measured) >= (ATTRIBUTES_BESIDE_TEXT if fields["text"] else 1):
        del fields["text"]
    else:
        fields["title"] = usual_name("title", strings)
        others = [name for name in strings if name != fields["title"] and not is_about_a_text(name)]
        fields["text"] = fields["text"] or (others[0] if len(others) == 1 else None)
    return Declaration({field: name for field, name in fields.items() if name is not None}, kinds)
