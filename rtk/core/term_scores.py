"""Scores of terms against classes. `counts` is terms × classes, in documents; `sizes` is by class."""

import numpy as np

from rtk.core.arrays import Array, ratio


def _association(counts: Array, sizes: Array) -> Array:
    """AD − CB."""
    excess: Array = counts * sizes.sum() - counts.sum(1, keepdims=True) * sizes
    return excess


def sides(counts: Array, sizes: Array) -> Array:
    """1 where the term speaks for the class, and -1 where it speaks against it."""
    signs: Array = np.sign(_association(counts, sizes))
    return signs


def chi2(counts: Array, sizes: Array) -> Array:
    """χ²(t, c) = N(AD − CB)² / ((A+C)(B+D)(A+B)(C+D))."""
    total, holders = sizes.sum(), counts.sum(1, keepdims=True)
    return ratio(total * _association(counts, sizes) ** 2, sizes * (total - sizes) * (holders * (total - holders)))


def chi2_star(counts: Array, sizes: Array) -> Array:
    """χ²* = χ² · ln(N / (A+B))."""
    scores: Array = chi2(counts, sizes) * np.log(sizes.sum() / np.maximum(counts.sum(1, keepdims=True), 1))
    return scores


def x_log_x(counts: Array) -> Array:
    bits: Array = counts * np.log2(np.maximum(counts, 1))
    return bits


def information_gain(counts: Array, sizes: Array) -> Array:
    """I(t; C) in bits, of the term's presence."""
    total, holders = sizes.sum(), counts.sum(1)
    joint = (x_log_x(counts) + x_log_x(sizes - counts)).sum(1)
    margins = x_log_x(holders) + x_log_x(total - holders) + x_log_x(sizes).sum()
    gain: Array = np.maximum(joint - margins + x_log_x(total), 0) / total
    return gain
