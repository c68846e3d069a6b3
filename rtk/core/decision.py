"""Three-way decisions: accept, defer or reject, by probability."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from rtk.core.arrays import Array
from rtk.errors import UsageError

REGIONS = ("positive", "boundary", "negative")
POSITIVE, BOUNDARY, NEGATIVE = range(3)
ALPHA, BETA = 0.75, 0.25


class Losses(NamedTuple):
    """Of accepting, deferring and rejecting a member; then a non-member."""

    pp: float
    bp: float
    np: float
    pn: float
    bn: float
    nn: float

    def of(self, regions: Array, member: Array) -> Array:
        losses: Array = np.where(member, np.array(self[:3])[regions], np.array(self[3:])[regions])
        return losses


@dataclass(frozen=True)
class Rule:
    alpha: float
    beta: float
    losses: Losses

    @staticmethod
    def from_thresholds(alpha: float = ALPHA, beta: float = BETA) -> "Rule":
        """With losses that give exactly these thresholds, and make a right answer free."""
        if not 0 <= beta < alpha <= 1:
            raise UsageError(f"beta must be below alpha, and both from 0 to 1: got alpha {alpha}, beta {beta}")
        losses = (0, 1 - alpha, 2 - alpha - beta, alpha + beta, beta, 0)
        return Rule(alpha, beta, Losses(*(round(loss, 12) for loss in losses)))

    @staticmethod
    def from_costs(costs: str) -> "Rule":
        try:
            # Fractions make a threshold the very float that an equal share of neighbours is.
            exact = [Fraction(repr(float(cost))) for cost in costs.split(",")]
            pp, bp, np_, pn, bn, nn = exact
        except ValueError:
            raise UsageError(f"--costs takes six numbers, PP,BP,NP,PN,BN,NN: got {costs!r}") from None
        if not (pp <= bp < np_ and nn <= bn < pn):
            raise UsageError(f"the losses are out of order: --costs needs PP <= BP < NP and NN <= BN < PN, got {costs}")
        alpha = (pn - bn) / (pn - bn + bp - pp)
        beta = (bn - nn) / (bn - nn + np_ - bp)
        if alpha <= beta:
            alpha = beta = (pn - nn) / (pn - nn + np_ - pp)
        return Rule(float(alpha), float(beta), Losses(*map(float, exact)))

    @staticmethod
    def of(alpha: float | None, beta: float | None, costs: str | None, saved: "Rule | None" = None) -> "Rule | None":
        """The rule that these options give, if any is set. A lone threshold keeps the other of a saved rule."""
        if alpha is None and beta is None:
            return None if costs is None else Rule.from_costs(costs)
        if costs is not None:
            raise UsageError("give --costs, or --alpha and --beta, not both")
        saved = saved or Rule.from_thresholds()
        return Rule.from_thresholds(saved.alpha if alpha is None else alpha, saved.beta if beta is None else beta)

    def regions(self, probability: Array) -> Array:
        """Positions in REGIONS. Certainty always decides, so α = 1 and β = 0 give Pawlak's regions.

        Where deferring never pays, both thresholds are γ and nothing is deferred.
        """
        accepted = (probability > self.alpha) | (probability == 1)
        rejected = (probability < self.beta) | (probability == 0) if self.beta < self.alpha else ~accepted
        places: Array = (~accepted).astype(np.int8) + rejected
        return places
