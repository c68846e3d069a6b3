"""A learnt idea of what one event is."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rtk.core.arrays import Array, expect, require
from rtk.core.stage import Stage
from rtk.events.compiled import inner
from rtk.events.evidence import WEIGHT, WIDTH

MEMBERS, FIRST_UNITS, SECOND_UNITS = 3, 48, 16


class Layers(NamedTuple):
    """Each array has a part for each member. The last row of a part is its biases."""

    first: Array
    second: Array
    last: Array


@dataclass
class Network:
    """The mean of a few small networks, from evidence to the log-odds that a story belongs to an event."""

    layers: Layers
    scales: Array
    """The mean and the deviation of each kind of evidence, in the examples that it first learnt from."""
    calibration: Array = field(default_factory=lambda: np.array([[1.0, 0.0], [-1.0, 0.0]]))
    """The slope and intercept from those log-odds to those of a right answer: for a join, and for a new event."""

    @staticmethod
    def by_cosine(width: int = WIDTH) -> "Network":
        """Where learning from nothing starts: a story joins at a cosine of 0.25."""
        shapes = (width + 1, FIRST_UNITS), (FIRST_UNITS + 1, SECOND_UNITS), (SECOND_UNITS + 1, 1)
        layers = Layers(*(np.zeros((MEMBERS, *shape), np.float32) for shape in shapes))
        layers.first[:, WEIGHT, 0] = layers.second[:, 0, 0] = 1
        layers.last[:, 0], layers.last[:, -1] = 20, -10
        return Network(layers, np.ones((2, width), np.float32))

    @property
    def width(self) -> int:
        return int(self.scales.shape[-1])

    def validate(self) -> None:
        expect(self.scales, "f", 2, self.width, low=-1e9, high=1e9)
        for layer, like in zip(self.layers, self.by_cosine(self.width).layers):
            expect(layer, "f", *like.shape, low=-1e9, high=1e9)
        expect(self.calibration, "f", 2, 2, low=-1e9, high=1e9)

    def confidence(self, odds: Array, new: Array) -> Array:
        slope, intercept = self.calibration[new.astype(int)].T
        return logistic(slope * odds + intercept)


@dataclass
class Scorer(Stage):
    command = "tune"
    unmergeable = "a scorer is learnt from all its streams at once"

    joining: Network = field(default_factory=Network.by_cosine)
    """For a story and an event."""
    merging: Network = field(default_factory=Network.by_cosine)
    """For two events, in retrospect."""

    def validate(self) -> None:
        require(self.joining.width == self.merging.width == WIDTH, "networks")


def logistic(odds: Array) -> Array:
    probability: Array = (1 + np.tanh(odds / 2)) / 2
    return probability


@inner
def log_odds(layers: Layers, evidence: Array, first: Array, second: Array) -> float:
    """`first` and `second` are scratch for the two hidden layers."""
    total = 0.0
    for member in range(MEMBERS):
        _layer(evidence, layers.first[member], first)
        _layer(first, layers.second[member], second)
        total += layers.last[member, SECOND_UNITS, 0]
        for unit in range(SECOND_UNITS):
            total += second[unit] * layers.last[member, unit, 0]
    return total / MEMBERS


@inner
def _layer(inputs: Array, weights: Array, outputs: Array) -> None:
    for unit in range(len(outputs)):
        outputs[unit] = weights[len(inputs), unit]
    for place in range(len(inputs)):
        value, row = inputs[place], weights[place]
        if value != 0:
            for unit in range(len(outputs)):
                outputs[unit] += value * row[unit]
    for unit in range(len(outputs)):
        outputs[unit] = max(outputs[unit], np.float32(0))
