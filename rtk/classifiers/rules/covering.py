"""Sequential covering: find the best rule for a class, set aside the members that it covers, and go on."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from operator import and_
from typing import NamedTuple, TypeVar

import numpy as np

from rtk.classifiers.rules.conditions import Condition, TableRows, TextRows, threshold_between
from rtk.classifiers.rules.rowsets import Rows, marks_of, rows_of
from rtk.core.arrays import Array, run_starts

Count = TypeVar("Count", int, Array)

CAUTION, MOST_CAUTION = 2.0, 50.0
"""A rule is judged as if it also covered 2√n average records, and at most 50. That favours general rules."""
EVIDENCE = 2 / 3
"""A rule or a condition must save this share of the bits that it takes to name it."""
SMALL_TABLE = 100
"""Below this many records less evidence is asked for, so that a textbook's table gets the textbook's rules."""
MOVING = 5.0
"""The bits that a threshold must save by moving, unless it then divides the records without fault."""
POLISHINGS = 2
PATIENCE = 5
"""The search for a class ends with this many rules that may be chance."""
_TIE = 1e-9


class Part(NamedTuple):
    """A condition, with the rows that meet it."""

    condition: Condition
    rows: Rows
    cost: float


class Search:
    """For the rules of one class. `members` are those of its records that no rule covers yet."""

    def __init__(self, records: TableRows | TextRows, is_member: Array) -> None:
        self.records, self.candidates = records, records.candidates(is_member)
        self.members, self.others = rows_of(is_member), rows_of(~is_member)
        self.caution = min(CAUTION * math.sqrt(records.count), MOST_CAUTION)
        self.evidence = EVIDENCE * min(records.count / SMALL_TABLE, 1)
        self._open = self._counts([])
        self._others_meeting = self.candidates.meeting(self.others)

    def rules(self) -> Iterator[list[Part]]:
        failures = 0
        while self.members and failures < PATIENCE and (rule := self._grown()):
            rule = self._trimmed(self._polished(self._pruned(rule)))
            if self._is_significant(rule):
                yield rule
            else:
                failures += 1
            self.members &= ~covered(rule)
            self._open = self._counts([])

    def _part(self, candidate: int) -> Part:
        among = self.candidates
        return Part(among.conditions[candidate], among.rows(candidate), among.costs[candidate])

    def _counts(self, rule: list[Part]) -> tuple[int, int]:
        """Of the members and the others that it covers."""
        rows = covered(rule)
        return (rows & self.members).bit_count(), (rows & self.others).bit_count()

    def _counts_with_each(self, rule: list[Part]) -> tuple[Array, Array]:
        """The same, with each candidate added to it."""
        rows = covered(rule)
        others = self.candidates.meeting(rows & self.others) if rule else self._others_meeting
        return self.candidates.meeting(rows & self.members), others

    def _estimate(self, right: Count, wrong: Count) -> Array:
        """The m-estimate of precision."""
        chance = self._open[0] / sum(self._open)
        estimate: Array = np.divide(right + self.caution * chance, right + wrong + self.caution)
        return estimate

    def _quality(self, rule: list[Part]) -> float:
        return float(self._estimate(*self._counts(rule)))

    def _grown(self) -> list[Part]:
        """Add the condition with the best information gain, until no record of another class is covered."""
        rule: list[Part] = []
        right, wrong = self._open
        while wrong:
            rights, wrongs = self._counts_with_each(rule)
            # One with no gain is taken too: of an exclusive or, the first half shows none.
            useful = np.flatnonzero((rights > 0) & (wrongs < wrong))
            if not len(useful):
                break
            rights, wrongs = rights[useful], wrongs[useful]
            gains = rights * (np.log(rights / (rights + wrongs)) - math.log(right / (right + wrong)))
            best = gains.argmax()
            rule.append(self._part(useful[best]))
            right, wrong = int(rights[best]), int(wrongs[best])
        return rule

    def _pruned(self, rule: list[Part]) -> list[Part]:
        """Drop last conditions, or any one, as long as the rule gets no worse."""
        while len(rule) > 1:
            shorter = [rule[:size] for size in range(1, len(rule))]
            shorter += [_without(rule, place) for place in range(len(rule) - 1)]
            best = max([*shorter, rule], key=self._quality)
            if best is rule:
                break
            rule = best
        return rule

    def _polished(self, rule: list[Part]) -> list[Part]:
        """Each condition was chosen before the later ones were known, so each is chosen again, and one more tried."""
        for _ in range(POLISHINGS):
            before = rule
            for place in range(len(rule) + 1):
                rest = _without(rule, place)
                rights, wrongs = self._counts_with_each(rest)
                best = int(np.where(rights > 0, self._estimate(rights, wrongs), 0).argmax())
                rule = self._better(rule, [*rule[:place], self._part(best), *rule[place + 1 :]])
            if rule is before:
                break
            rule = self._pruned(rule)
        for place in range(len(rule)):
            rule = self._with_best_threshold(rule, place)
        return self._pruned(rule)

    def _trimmed(self, rule: list[Part]) -> list[Part]:
        """Less the conditions that tell the records of the rest of the rule apart no better than chance would."""
        while len(rule) > 1:
            counts = self._counts(rule)
            worths = [
                _saved(counts, self._counts(_without(rule, place))) / part.cost for place, part in enumerate(rule)
            ]
            if min(worths) >= self.evidence:
                break
            rule = _without(rule, worths.index(min(worths)))
        return rule

    def _better(self, rule: list[Part], rival: list[Part]) -> list[Part]:
        return rival if self._quality(rival) > self._quality(rule) + _TIE else rule

    def _with_best_threshold(self, rule: list[Part], place: int) -> list[Part]:
        """The threshold goes midway between two covered records: those that it divides, or a clearly better pair."""
        part = rule[place]
        if not isinstance(self.records, TableRows) or part.condition.test not in ("≤", ">"):
            return rule
        cells, rest = self.records.columns[part.condition.column], covered(_without(rule, place))
        rows = np.flatnonzero(marks_of(rest & (self.members | self.others), len(cells)) & ~np.isnan(cells))
        rows = rows[np.argsort(cells[rows])]
        values, members = cells[rows], marks_of(self.members, len(cells))[rows].cumsum()
        cuts = run_starts(values)[1:]
        if not len(cuts):
            return rule
        rights, wrongs = members[cuts - 1], cuts - members[cuts - 1]
        whole = int(members[-1]), len(rows) - int(members[-1])
        if part.condition.test == ">":
            rights, wrongs = whole[0] - rights, whole[1] - wrongs
        now = min(int(np.searchsorted(values[cuts], part.condition.value, "right")), len(cuts) - 1)
        best = int(np.where(rights > 0, self._estimate(rights, wrongs), 0).argmax())
        saved_now, saved_at_best = (_saved((rights[at], wrongs[at]), whole) for at in (now, best))
        is_faultless = (rights[best], wrongs[best]) == (whole[0], 0)
        chosen = best if is_faultless or saved_at_best > saved_now + MOVING else now
        moved = replace(part.condition, value=threshold_between(*values[cuts[chosen] - 1 : cuts[chosen] + 1].tolist()))
        rival = [*rule[:place], Part(moved, rows_of(moved.holds(cells)), part.cost), *rule[place + 1 :]]
        return self._better(rival, rule)

    def _is_significant(self, rule: list[Part]) -> bool:
        (right, wrong), (members, others) = self._counts(rule), self._open
        saved = _saved((right, wrong), (members, others))
        return right * others > wrong * members and saved >= self.evidence * sum(part.cost for part in rule)


def covered(rule: list[Part]) -> Rows:
    """With no condition it is -1, which has every bit."""
    return reduce(and_, (part.rows for part in rule), -1)


def _without(rule: list[Part], place: int) -> list[Part]:
    return rule[:place] + rule[place + 1 :]


def _saved(part: tuple[int, int], whole: tuple[int, int]) -> float:
    """The bits saved in saying which records are members, once the part is told from the rest of the whole."""
    return _bits(*whole) - _bits(*part) - _bits(whole[0] - part[0], whole[1] - part[1])


def _bits(members: int, others: int) -> float:
    return sum(count * math.log2((members + others) / count) for count in (members, others) if count)
