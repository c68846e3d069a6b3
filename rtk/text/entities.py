"""HTML entities, also where they were escaped twice or lost their semicolon."""

import re

# Only names that are no words may lack the semicolon: "R&D&notes" and "cut&copy" hold no entity.
_ENTITY = r"""(?x)&(?:amp;)*(?:
        (?P<number>\#[0-9]{1,7}+(?![0-9])|\#[xX][0-9a-fA-F]{1,6}+);?
        | (?P<name>[a-zA-Z][a-zA-Z0-9]{1,31}+);
        | (?P<bare>nbsp|e[mn]sp|[lr][ds]quo|[mn]dash|hellip|middot
            | (?:amp|quot|apos|[lg]t|[lr]aquo)(?![a-zA-Z=])
            | (?<![a-zA-Z]&)(?:copy|reg|times|deg|yen|bull)(?![a-zA-Z=]));?
    )"""


def resolve_entities(text: str) -> str:
    return re.sub(_ENTITY, _character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    import html.entities

    if entity["number"]:
        return html.unescape(f"&{entity['number']};")
    name = entity["name"] or entity["bare"]
    known = html.entities.html5
    if name.startswith("nbsp"):  # As in "&nbspOK;", whose semicolon is the sentence's.
        return " " if name == "nbsp" else f" {name.removeprefix('nbsp')};"
    return known.get(f"{name};") or known.get(f"{name.lower()};") or f"&{name};"
