"""A list of rules as a classifier, and the rules in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rtk.classifiers.answers import Judgement
from rtk.classifiers.base import Classifier
from rtk.classifiers.rules.conditions import Condition, TableRows, TextRows
from rtk.classifiers.rules.ranking import rule_list
from rtk.classifiers.rules.rowsets import marks_of, rows_in, rows_of
from rtk.core.arrays import DECIMALS, Array, require
from rtk.core.decision import POSITIVE, Rule
from rtk.core.documents import Documents
from rtk.core.sparse import Sparse

_MOST_HELD_OUT_SCORES = 1_000_000
_LEAD = 0.01
"""In score, of a rule's own class over any other."""


@dataclass
class DecisionRule:
    conditions: list[Condition]
    outcome: int
    matches: int
    """The training records that meet its conditions."""
    support: int
    """Those of them that have its class."""
    decided: dict[int, int]
    """By class, the training records for which it is the first to match."""


@dataclass
class Rules(Classifier):
    """The first rule that a record matches decides. The last rule matches every record."""

    unmergeable = "each rule was chosen for the records that the others had left"
    compares_values = True

    rules: list[DecisionRule] = field(default_factory=list)

    @property
    def views(self) -> int:
        return 2

    def validate(self) -> None:
        super().validate()
        require(self.rules and not self.rules[-1].conditions, "rules")
        for rule in self.rules:
            require(all(0 <= number < len(self.classes) for number in (rule.outcome, *rule.decided)), "rule's class")
            require(0 <= rule.support <= rule.matches and min(rule.decided.values(), default=0) >= 0, "support")
            require(all(map(self._is_sound, rule.conditions)), "conditions")

    def _is_sound(self, condition: Condition) -> bool:
        is_on_text = condition.test == "occurs"
        if is_on_text == self.numeric or not 0 <= condition.column < len(self.vocabulary):
            return False
        if condition.test in ("=", "≠"):
            return 0 <= condition.value < len(self.attributes.levels[condition.column] or [])
        return bool(np.isfinite(condition.value))

    def _records(self, matrix: Sparse) -> TableRows | TextRows:
        return TableRows(matrix.with_gaps(), self.attributes.nominal) if self.numeric else TextRows(matrix)

    def _learnt(self, matrix: Sparse, classes: Array) -> list[DecisionRule]:
        order = np.argsort(classes, kind="stable")  # The members of a class then fill few machine words.
        classes, rules, taken = classes[order], [], 0
        for conditions, outcome, rows in rule_list(self._records(matrix.take(order)), classes):
            support = (rows & rows_of(classes == outcome)).bit_count()
            present, counts = np.unique(classes[marks_of(rows & ~taken, len(classes))], return_counts=True)
            decided = dict(zip(present.tolist(), counts.tolist()))
            rules.append(DecisionRule(conditions, outcome, rows.bit_count(), support, decided))
            taken |= rows
        return rules

    def fit(self, matrix: Sparse, classes: Array, documents: Documents) -> None:
        self.rules = self._learnt(matrix, classes)
        scores, truth = [], []
        for held in self.folds(matrix, classes):
            asked, known = np.flatnonzero(held), np.flatnonzero(~held)
            asked = asked[:: len(asked) * len(self.classes) // _MOST_HELD_OUT_SCORES + 1]
            rules = self._learnt(matrix.take(known), classes[known])
            scores.append(self._scores(rules, self._fired(rules, self.as_unseen(matrix, classes, asked))))
            truth.append(classes[asked])
        self.gains = np.array([1.0, 0.0])  # in case the held-out scores say nothing
        self.calibrate(scores, truth)

    def _fired(self, rules: Sequence[DecisionRule], matrix: Sparse) -> Array:
        """For each record, the place of the first rule that it matches."""
        conditions = list(dict.fromkeys(condition for rule in rules for condition in rule.conditions))
        meeting = dict(zip(conditions, map(rows_in, self._records(matrix).meeting(conditions).T)))
        fired, left = np.zeros(len(matrix), np.int64), (1 << len(matrix)) - 1
        for place, rule in enumerate(rules):
            rows = left
            for condition in rule.conditions:
                rows &= meeting[condition]
            if rows:
                fired[marks_of(rows, len(matrix))] = place
                left &= ~rows
        return fired

    def _scores(self, rules: Sequence[DecisionRule], fired: Array) -> Array:
        """Records × classes × views: the log of the class's part in what the rule decided, and 1 for its own."""
        places, by_record = np.unique(fired, return_inverse=True)
        scores = np.zeros((len(places), len(self.classes), 2))
        for row, rule in zip(scores, (rules[place] for place in places.tolist())):
            counts = np.full(len(self.classes), 2 / len(self.classes))
            counts[list(rule.decided)] += list(rule.decided.values())
            row[:, 0] = np.log(counts)
            row[rule.outcome] = row[:, 0].max() + _LEAD, 1
        return scores.take(by_record, axis=0)

    def judge(self, matrix: Sparse, documents: Documents) -> Judgement:
        is_blank = matrix.sizes == 0
        return Judgement(self._scores(self.rules, self._fired(self.rules, matrix)), ~is_blank | self.numeric, is_blank)

    def explanations(self, documents: Documents, winners: Array) -> list[dict[str, Any]]:
        return self._lines(self._fired(self.rules, self._matrix(documents)).tolist())

    def listing(self) -> Iterator[dict[str, object]]:
        """In the order in which they are tried."""
        return iter(self._lines(range(len(self.rules))))

    def learnt_counts(self) -> dict[str, object]:
        return {"records": int(self.class_sizes.sum()), "classes": len(self.classes), "rules": len(self.rules)}

    def _lines(self, places: Sequence[int]) -> list[dict[str, Any]]:
        lines = {place: self._line(self.rules[place]) for place in set(places)}
        return [lines[place] for place in places]

    def _line(self, rule: DecisionRule) -> dict[str, Any]:
        confidence = rule.support / max(rule.matches, 1)
        (region,) = (self.rule or Rule.from_thresholds()).regions(np.array([confidence]))
        return {
            "rule": f"{self._premise(rule)} → {self.classes[rule.outcome]}",
            "class": self.classes[rule.outcome],
            "support": rule.support,
            "confidence": round(confidence, DECIMALS),
            "certainty": "certain" if region == POSITIVE else "possible",
        }

    def _premise(self, rule: DecisionRule) -> str:
        return " and ".join(map(self._in_words, rule.conditions)) or "otherwise"

    def _in_words(self, condition: Condition) -> str:
        if not self.numeric:
            return self.vocabulary.terms[condition.column]
        name = self.attributes.names[condition.column] if self.attributes.names else f"column {condition.column + 1}"
        if condition.test in ("is missing", "is known"):
            return f"{name} {condition.test}"
        levels = self.attributes.levels[condition.column]
        value = levels[int(condition.value)] if levels else str(condition.value).removesuffix(".0")
        return f"{name} {condition.test} {value}"
