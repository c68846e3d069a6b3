"""Imports point one way."""

import ast

from tests.support import ROOT

METHODS = {*"selection tolerance weighting embedding events classifiers regions copies evaluation report".split()}
LAYERS = [
    {"__init__", "errors"},
    {"core"},
    {"text"},
    METHODS | {"io"},
    {"runtime"},
    {"commands"},
    {"cli", "api"},
    {"__main__"},
]
HEIGHT = {part: height for height, layer in enumerate(LAYERS) for part in layer}


def imports():
    for path in (ROOT / "rtk").rglob("*.py"):
        part = path.relative_to(ROOT / "rtk").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                yield part, node.module.split(".")
            elif isinstance(node, ast.Import):
                yield from ((part, alias.name.split(".")) for alias in node.names)


def test_each_part_imports_only_those_below_it():
    pairs = {(part, [*module, "__init__"][1]) for part, module in imports() if module[0] == "rtk"}
    assert not {(user, used) for user, used in pairs if user != used and HEIGHT[user] <= HEIGHT[used]}


def test_methods_know_nothing_of_json_or_the_command_line():
    assert {part for part, module in imports() if module[0] == "typer"} == {"cli"}
    assert not {part for part, module in imports() if module[0] in ("json", "msgspec")} & {*METHODS, "core", "text"}
