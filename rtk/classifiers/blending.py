"""Learning each view with and without held-out records, and blending the views as far as those favour each."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np

from rtk.classifiers import calibration, label_sets, tables, views
from rtk.classifiers.regression import balanced_targets
from rtk.classifiers.tables import Table
from rtk.classifiers.views import View
from rtk.core.arrays import Array, no_floats, no_integers
from rtk.core.sparse import Matrix, Sparse

Rows = TypeVar("Rows", Array, Matrix)

SURE, SURE_OF_FEW = 2.0, 8.0
"""Held-out records must favour an addition by SURE + SURE_OF_FEW / √(their count) standard errors."""
WORTHWHILE = 0.015
"""Of macro-F1. Guessed labels change many answers, so a smaller gain could well turn into a loss."""
FEARED_LOSS = 0.25
"""Of the F1 of a class with no held-out record. Guesses swamp such a class, and nothing would show it."""


@dataclass
class Blend:
    views: list[View]
    gains: Array
    logits: Array
    """Of the held-out records."""
    losses: Array
    odds: Array = field(default_factory=no_floats)
    """For lists of labels, the weights of `label_sets.evidence`."""

    def is_surely_better(self, other: "Blend") -> bool:
        saved = other.losses - self.losses
        if len(saved) < 2:
            return False
        root = len(saved) ** 0.5
        return bool(saved.mean() * root > (SURE + SURE_OF_FEW / root) * saved.std(ddof=1))


@dataclass
class TrainingSet:
    members: Sparse
    """Records × classes."""
    lists: bool
    folds: list[Array]
    pool: Executor

    @cached_property
    def held_members(self) -> Array:
        """Held-out records × classes, fold after fold."""
        rows = np.concatenate([no_integers(), *map(np.flatnonzero, self.folds)])
        return self.members.take(rows).csr().toarray()

    def views(self, learn: Callable[[Rows, Sparse], list[Table]], features: Rows, unseen: Sequence[Rows]) -> list[View]:
        """What `learn` makes of all records; and of those outside each fold, applied to the fold's `unseen` rows."""

        def scores(held: Array, rows: Rows) -> list[Array]:
            learnt = learn(features[~held], self.members.take(np.flatnonzero(~held)))
            return [tables.scores(rows, table) for table in learnt]

        whole = self.pool.submit(learn, features, self.members)
        by_fold: list[list[Array]] = list(self.pool.map(scores, self.folds, unseen))
        no_scores = self.held_members[:0]  # There may be no fold.
        return [View(table, np.concatenate([no_scores, *held])) for table, *held in zip(whole.result(), *by_fold)]

    def embedding_view(self, embeddings: Array) -> View:
        def learn(rows: Array, members: Sparse) -> list[Table]:
            marks = members.csr().toarray()
            return views.of_embeddings(rows, marks if self.lists else balanced_targets(marks))

        return self.views(learn, embeddings, [embeddings[held] for held in self.folds])[0]

    def favours_guessing(self, helped: Blend, alone: Blend) -> bool:
        """Whether to learn from unlabelled records. Their view is the last of those that `helped` has."""
        if not self.folds:
            return bool(helped.gains[-1] > 0)
        unchecked = np.mean(self.held_members.sum(0) == 0)
        gain = (1 - unchecked) * (self._macro_f1(helped) - self._macro_f1(alone)) - unchecked * FEARED_LOSS
        return helped.is_surely_better(alone) and bool(gain >= WORTHWHILE)

    def _macro_f1(self, blend: Blend) -> float:
        predicted = blend.logits.argmax(1)[:, None] == np.arange(self.members.width)
        sizes = predicted.sum(0) + self.held_members.sum(0)
        right, occurs = (predicted * self.held_members).sum(0), sizes > 0
        return float((2 * right[occurs] / sizes[occurs]).mean())

    def blend(self, views: list[View]) -> Blend:
        scores = np.stack([view.held_scores for view in views], -1)
        return self._of_lists(views, scores) if self.lists else self._of_classes(views, scores)

    def _of_classes(self, views: list[View], scores: Array) -> Blend:
        truth = self.held_members.argmax(1)
        gains = calibration.fit_gains([scores], [truth])
        gains = np.array([view.usual_gain for view in views]) if gains is None else gains
        logits = scores @ gains
        right = calibration.softmax(logits)[np.arange(len(truth)), truth]
        return Blend(views, gains, logits, -np.log(right + 0.01 / self.members.width))

    def _of_lists(self, views: list[View], scores: Array) -> Blend:
        """Every view aims at 1 for a member and 0 for the rest, so a blend is a weighted mean."""

        def weighted(gains: Array) -> Blend:
            odds = label_sets.fit_odds(scores @ gains, self.held_members)
            logits = label_sets.evidence(scores @ gains) @ odds
            return Blend(views, gains, logits, label_sets.log_losses(logits, self.held_members).sum(1), odds)

        if len(views) == 1:
            return weighted(np.ones(1))
        blends = (weighted(np.array([1 - share, share])) for share in (0.1, 0.25, 0.5, 0.75, 0.9))
        return min(blends, key=lambda blend: float(blend.losses.sum()))
