"""How people and programs write a missing value."""

_ALWAYS = {"", "?", "？", "na", "n/a", "#n/a", "<na>", "nan", "null", "\\n", "缺失"}
_AMONG_NUMBERS = {*"- -- – — —— － / . none nil missing unknown 无 未知 未测 不详 缺".split(), "#div/0!", "#value!"}
"""Among words these mean something, as a test's result of - does."""


def is_gap(text: str) -> bool:
    return text.strip().lower() in _ALWAYS


def is_gap_among_numbers(text: str) -> bool:
    return is_gap(text) or text.strip().lower() in _AMONG_NUMBERS
