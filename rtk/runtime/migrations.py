"""What keeps the files of earlier releases working. Nothing here may change once it is released."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from rtk.core.arrays import Array, no_floats, ratio
from rtk.core.distance import Scale
from rtk.io.ledger import Ledger
from rtk.io.models import FORMAT, SavedStage, pack, unpack
from rtk.runtime.registry import kind_of

Body = dict[str, Any]


@dataclass
class _Format1Table:
    """What a stage knew of its `values`, which were all numbers."""

    numeric: bool = False
    scaling: Scale | None = None
    sums: Array | None = None
    sizes: Array | None = None

    def validate(self) -> None:
        self.means()

    def means(self) -> Array:
        """To stand in for a missing number. Where they were not kept, the middle of each range has to do."""
        if self.numeric and self.sums is not None and self.sizes is not None:
            return ratio(self.sums.sum(1), self.sizes.sum())
        return self.scaling.low + self.scaling.span / 2 if self.scaling else no_floats()

    def additions(self, kind: str) -> Body:
        added: Body = {"attributes": {"levels": [None] * len(self.means())}}
        if kind == "regions":
            added["by"] = "values" if self.numeric else "weights"
        elif self.numeric and kind in ("linear", "soft-set"):
            added["indicators"] = {"means": self.means()}
        return added


def _to_format_2(kind: str, body: bytes, path: Path) -> tuple[str, bytes]:
    if kind == "segment":  # Its `stopwords` held the built-in ones too.
        return kind, pack(unpack(body, Body, path) | {"builtin_stopwords": False, "builtin_list": []})
    if kind == "detect":
        from rtk.runtime.format_1_detector import Format1Detector

        detector = unpack(body, Format1Detector, path).upgraded()
        return kind_of(detector), pack(detector)
    if kind in ("regions", "linear", "soft-set", "knn", "neighborhood"):
        return kind, pack(unpack(body, Body, path) | unpack(body, _Format1Table, path).additions(kind))
    return "select-features" if kind == "selection" else kind, body


_UPGRADES = {2: _to_format_2}


def upgraded(stage: SavedStage, version: int, path: Path) -> SavedStage:
    """The stage as this release would have written it."""
    if version == FORMAT:
        return stage
    kind, body = stage.kind, bytes(stage.body)
    for later in range(version + 1, FORMAT + 1):
        kind, body = _UPGRADES[later](kind, body, path)
    return SavedStage(kind, stage.mark, stage.frozen, msgspec.Raw(body))


def upgraded_ledger(ledger: Ledger, version: int) -> Ledger:
    """Marks cannot be made again without their lines, so a state of format 1 goes on with its own kind."""
    return replace(ledger, verbatim=True) if version == 1 else ledger


_FORMAT_1_DEFAULTS: dict[str, Body] = {
    "segment": {"engine": "rjieba", "pos": [], "stopwords": [], "dictionary": []},
    "dictionary": {"method": "dictionary", "top": None, "dictionary": None},
    "tolerance": {"paper": False, "theta": 2, "window": ""},
    "published-tolerance": {"paper": True, "theta": 80, "window": ""},
    "weight": {"paper": False, "window": ""},
}


def stamped_form(kind: str, chosen: Mapping[str, object]) -> list[object]:
    """The user's choices, in the form whose digest a stamp has held since format 1.

    Saved models hold only that digest, so it must never change: what the user did not choose is filled in with
    the defaults of format 1, whatever today's are, and a newer setting appears only if it was chosen.
    """
    defaults = _FORMAT_1_DEFAULTS.get(kind, {})
    settings: Body = defaults | dict(sorted(chosen.items()))
    if kind == "segment" and settings.pop("builtin_stopwords", True):
        builtin = Path(__file__).with_name("stopwords-format-1.txt").read_text("utf-8").split()
        settings["stopwords"] = sorted({*builtin, *settings["stopwords"]})
    return [value if name in defaults else (name, value) for name, value in settings.items()]
