"""One module a command: its options, declared once, its help, and its body.

A body imports what it needs when it runs, so that `--help` stays quick.
"""

import importlib

from rtk.commands.base import Command

COMMANDS = {
    "import": "importing.Import",
    "dedup": "dedup.Dedup",
    "segment": "segment.Segment",
    "select-features": "select_features.SelectFeatures",
    "tolerance": "tolerance.Tolerance",
    "weight": "weight.Weight",
    "embed": "embed.Embed",
    "detect": "detect.Detect",
    "track": "track.Track",
    "tune": "tune.Tune",
    "classify": "classify.Classify",
    "regions": "regions.Regions",
    "evaluate": "evaluate.Evaluate",
    "report": "report.Report",
    "export": "export.Export",
    "inspect": "inspect.Inspect",
    "merge": "merge.Merge",
}


def command_class(name: str) -> type[Command]:
    module, _, attribute = COMMANDS[name].partition(".")
    found: type[Command] = getattr(importlib.import_module(f"rtk.commands.{module}"), attribute)
    return found
