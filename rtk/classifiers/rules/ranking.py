"""From the rules of all classes to one list, in which the first rule that matches decides."""

from functools import reduce
from itertools import accumulate
from operator import or_
from typing import NamedTuple

import numpy as np

from rtk.classifiers.rules.conditions import Condition, TableRows, TextRows
from rtk.classifiers.rules.covering import SMALL_TABLE, Search, covered
from rtk.classifiers.rules.rowsets import Rows, rows_of
from rtk.core.arrays import Array

PRICE = 1.0
"""A rule must put more training records right than this."""
SMOOTHING = 2.0


class Found(NamedTuple):
    conditions: list[Condition]
    outcome: int
    rows: Rows


def rule_list(records: TableRows | TextRows, classes: Array) -> list[Found]:
    """The most confident rule comes first. The last has no condition, and its rows are those that are left."""
    sizes = np.bincount(classes)
    members = [rows_of(classes == number) for number in range(len(sizes))]
    rules = [
        Found([part.condition for part in rule], number, covered(rule))
        for number in np.flatnonzero(sizes).tolist()
        for rule in Search(records, classes == number).rules()
    ]

    def confidence(rule: Found) -> float:
        """Smoothed, so that 3 records of 3 rank below 98 of 100."""
        support = (rule.rows & members[rule.outcome]).bit_count()
        return float(support + SMOOTHING * sizes[rule.outcome] / len(classes)) / (rule.rows.bit_count() + SMOOTHING)

    rules.sort(key=confidence, reverse=True)
    shortener = _Shortener(members, PRICE * min(len(classes) / SMALL_TABLE, 1))
    if len(sizes) == 2 and isinstance(records, TableRows):  # The rules of one class then say it all.
        lists = [shortener.shortened(rules, otherwise, describe_all=False) for otherwise in np.argsort(-sizes).tolist()]
        return min(lists, key=shortener.cost)
    return shortener.shortened(rules, shortener.commonest(shortener.left_by(rules)), describe_all=True)


class _Shortener:
    def __init__(self, members: list[Rows], price: float) -> None:
        self.members, self.price = members, price
        self.everyone = reduce(or_, members)

    def left_by(self, rules: list[Found]) -> Rows:
        return self.everyone & ~_taken(rules)[-1]

    def commonest(self, rows: Rows) -> int:
        """The class of most of these rows, or else of most rows."""
        counts = [((rows & members).bit_count(), members.bit_count()) for members in self.members]
        return counts.index(max(counts))

    def shortened(self, rules: list[Found], otherwise: int, describe_all: bool) -> list[Found]:
        """Less the rules that do not pay. With `describe_all`, the class `otherwise` needs rules like any other."""
        while len(kept := self._paying(rules, otherwise, describe_all)) < len(rules):
            rules = kept
        left = self.left_by(rules)
        return [*rules, Found([], self.commonest(left) if left else otherwise, left)]

    def _paying(self, rules: list[Found], otherwise: int, describe_all: bool) -> list[Found]:
        """From the last rule to the first, each is set against what the later ones would make of its records."""
        kept: list[Found] = []
        right_later, matched_later = self.members[otherwise], 0
        for rule, taken in reversed(list(zip(rules, _taken(rules)))):
            decided, members = rule.rows & ~taken, self.members[rule.outcome]
            right_without = right_later & matched_later if describe_all and rule.outcome == otherwise else right_later
            if (decided & members).bit_count() - (decided & right_without).bit_count() > self.price:
                kept.append(rule)
                right_later = (right_later & ~rule.rows) | (rule.rows & members)
                matched_later |= rule.rows
        return kept[::-1]

    def cost(self, rules: list[Found]) -> float:
        mistakes = (rule.rows & ~taken & ~self.members[rule.outcome] for rule, taken in zip(rules, _taken(rules)))
        return sum(rows.bit_count() for rows in mistakes) + self.price * len(rules)


def _taken(rules: list[Found]) -> list[Rows]:
    """The rows that match a rule before each; and last, those that match any."""
    return list(accumulate((rule.rows for rule in rules), or_, initial=0))
