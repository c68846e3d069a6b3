"""Fitting a network to examples, and its confidence to outcomes."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rtk.core.arrays import Array
from rtk.events.scorer import MEMBERS, Layers, Network, logistic

BATCH = 512
NOISE = 0.5
"""Added to the evidence, in standard deviations. Without it a network learns to tell the streams apart by heart."""


class Schedule(NamedTuple):
    steps: int
    rate: float
    decay: float


ROUGH, FINAL, ADAPTING = Schedule(1000, 0.006, 0.15), Schedule(6000, 0.006, 0.15), Schedule(200, 0.0005, 0.0)
"""A rough fit only serves to meet better examples."""
ENOUGH_LABELS = 250


class Examples(NamedTuple):
    evidence: Array
    shares: Array
    """Of the event's labelled stories, those that have the story's label."""
    weights: Array


def adapting(labels: int) -> Schedule:
    """A few labels are easily learnt by heart, so they may move a network only a little."""
    return ADAPTING._replace(steps=math.ceil(ADAPTING.steps * min(labels / ENOUGH_LABELS, 1) ** 2))


def fit(examples: Examples, start: Network | None, schedule: Schedule, seed: int) -> Network:
    """Afresh, or on from `start`."""
    chance = np.random.default_rng(seed)
    if start:
        network = start
    else:
        sample = examples.evidence[:: len(examples.evidence) // 50_000 + 1]
        deviation = sample.std(0, dtype=float)
        # Evidence that never varied, such as time in an untimed stream, must not count a thousandfold once it does.
        scales = [sample.mean(0, dtype=float), np.where(deviation < 1e-3, 1, deviation + 1e-3)]
        network = replace(Network.by_cosine(len(deviation)), scales=np.array(scales, np.float32))
    centre, deviation = network.scales
    standard = examples._replace(evidence=(examples.evidence - centre) / deviation)
    members = []
    for member in range(MEMBERS):
        first, second, last = (
            layer[member].copy() if start else _random(layer.shape[1:], chance) for layer in network.layers
        )
        if start:
            first[-1] += centre @ first[:-1]
            first[:-1] *= deviation[:, None]
        _descend([first, second, last], standard, schedule, chance)
        first[:-1] /= deviation[:, None]
        first[-1] -= centre @ first[:-1]
        members.append((first, second, last))
    return replace(network, layers=Layers(*map(np.stack, zip(*members))))


def _random(shape: tuple[int, ...], chance: np.random.Generator) -> Array:
    layer = chance.normal(0, np.sqrt(1.5 / shape[0]), shape).astype(np.float32)
    layer[-1] = 0
    return layer


def _descend(layers: list[Array], examples: Examples, schedule: Schedule, chance: np.random.Generator) -> None:
    """Adam on the cross-entropy, with a rate that falls to nothing."""
    steps, top_rate, decay = schedule
    batches = chance.choice(len(examples.shares), (steps, BATCH), p=examples.weights / examples.weights.sum())
    noise = chance.standard_normal((16 * BATCH, examples.evidence.shape[1]), np.float32) * NOISE
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    for step, rows in enumerate(batches):
        offset = chance.integers(len(noise) - BATCH)
        gradients = gradients_of(
            layers, examples.evidence[rows] + noise[offset : offset + BATCH], examples.shares[rows]
        )
        rate = top_rate * min(1, (step + 1) / 50) * (1 - step / steps)
        for layer, gradient, mean, square in zip(layers, gradients, means, squares):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            layer -= rate * mean / (np.sqrt(square) + 1e-7)
            layer[:-1] *= 1 - rate * decay


def gradients_of(layers: list[Array], evidence: Array, shares: Array) -> list[Array]:
    inputs = [evidence]
    for layer in layers[:-1]:
        inputs.append(np.maximum(inputs[-1] @ layer[:-1] + layer[-1], 0))
    error = (logistic(inputs[-1] @ layers[-1][:-1] + layers[-1][-1]) - shares[:, None]) / len(shares)
    gradients = [np.vstack([inputs[-1].T @ error, error.sum(0)])]
    for depth in range(len(layers) - 1, 0, -1):
        error = error @ layers[depth][:-1].T * (inputs[depth] > 0)
        gradients.insert(0, np.vstack([inputs[depth - 1].T @ error, error.sum(0)]))
    return gradients


def calibrated(odds: Array, right: Array, weights: Array, prior: Array) -> Array:
    """The slope and intercept of a logistic fit, by Newton's method. With few outcomes they stay near the prior."""
    table, line, stiffness = np.column_stack([odds, np.ones(len(odds))]), prior.copy(), 10.0
    for _ in range(25):
        probability = logistic(table @ line)
        slope = table.T @ (weights * (probability - right)) + stiffness * (line - prior)
        curve = table.T * (weights * probability * (1 - probability)) @ table + stiffness * np.eye(2)
        line -= np.linalg.solve(curve, slope) / 2
    return line
