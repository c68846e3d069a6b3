"""The DET curve, the confusion matrix and the accuracy at each coverage, as pictures."""

import io
import logging
import os
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np

from rtk.core.arrays import Array, ratio
from rtk.errors import DataError, UsageError, printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from matplotlib.font_manager import FontProperties

FORMATS = ("png", "svg", "pdf")
MOST_CLASSES = 60
_TICKS = np.array([0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95])


def _import_matplotlib() -> None:
    """It fails on a backend that is not installed, such as the one that Jupyter hands down. A file needs none."""
    backend = None if "matplotlib" in sys.modules else os.environ.pop("MPLBACKEND", None)
    try:
        import matplotlib
    except ImportError:
        raise UsageError("--plot needs matplotlib: install rtk with its `plot` extra") from None
    finally:
        if backend:
            os.environ["MPLBACKEND"] = backend
    if backend:  # A Python program may want it for its own plots.
        with suppress(ValueError):
            matplotlib.rcParams["backend"] = backend


@contextmanager
def _default_style() -> Iterator[None]:
    """Whatever a matplotlibrc says."""
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    _import_matplotlib()
    import matplotlib.style

    with matplotlib.style.context("default"):
        yield


def _figure(size: float) -> "Figure":
    from matplotlib.figure import Figure

    return Figure(figsize=(size + 1, size), dpi=130, layout="constrained")


def _rendered(figure: "Figure", kind: str) -> bytes:
    picture = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        figure.savefig(picture, format=kind)
    return picture.getvalue()


def _font_for(labels: Sequence[str]) -> "FontProperties":
    """The first installed font that has all the letters."""
    from matplotlib import font_manager

    letters = {ord(letter) for label in labels for letter in label if letter.isalnum()}
    installed = sorted(font_manager.findSystemFonts(), key=lambda path: ("Sans" not in path, "Bold" in path, path))
    for path in [font_manager.findfont("DejaVu Sans"), *installed]:
        try:
            if letters <= font_manager.get_font(path).get_charmap().keys():
                return font_manager.FontProperties(fname=path)
        except (RuntimeError, OSError):  # a font that FreeType cannot read
            continue
    raise DataError("no installed font can draw these labels: install one, such as Noto Sans CJK (fonts-noto-cjk)")


@_default_style()
def det_plot(miss: Array, false_alarm: Array, cost: Array, kind: str) -> bytes:
    def deviate(rates: Array) -> Array:
        return np.array([NormalDist().inv_cdf(rate) for rate in np.clip(rates, 1e-5, 1 - 1e-5).tolist()])

    figure = _figure(5.5)
    axes, best = figure.subplots(), int(cost.argmin())
    across, up = deviate(false_alarm), deviate(miss)
    axes.plot(across, up)
    axes.plot(across[best], up[best], "o", label=f"minimum cost {cost[best]:.3f}")
    for set_ticks in (axes.set_xticks, axes.set_yticks):
        set_ticks(deviate(_TICKS), [f"{tick * 100:g}" for tick in _TICKS])
    limits = (-3.4, 2.0)
    axes.set(xlim=limits, ylim=limits, xlabel="False alarms (%)", ylabel="Misses (%)", title="First-story detection")
    axes.grid(alpha=0.3)
    axes.legend()
    return _rendered(figure, kind)


@_default_style()
def confusion_plot(labels: Sequence[str], counts: Array, kind: str) -> bytes:
    if len(labels) > MOST_CLASSES:
        raise DataError(f"--plot draws at most {MOST_CLASSES} classes, not {len(labels)}: use --confusion")
    figure = _figure(3 + 0.4 * len(labels))
    axes, shares = figure.subplots(), ratio(counts, counts.sum(1, keepdims=True))
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    names = [printable(label[:24]) for label in labels]
    style: dict[str, Any] = {"fontproperties": _font_for(labels), "parse_math": False}
    axes.set_xticks(range(counts.shape[1]), [*names, "(none)"][: counts.shape[1]], rotation=45, ha="right", **style)
    axes.set_yticks(range(len(names)), names, **style)
    axes.set(xlabel="Predicted", ylabel="Label", title="Confusion matrix")
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", color=colour, fontsize=9)
    return _rendered(figure, kind)


@_default_style()
def coverage_plot(rows: Sequence[Mapping[str, float]], kind: str) -> bytes:
    """For lists of labels, precision against recall."""
    across, up = ("coverage", "accuracy") if "coverage" in rows[0] else ("recall", "precision")
    figure = _figure(5.5)
    axes = figure.subplots()
    axes.plot([row[across] for row in rows], [row[up] for row in rows], "o-", markersize=4)
    for row in rows[::-2]:  # There is room for every other one.
        place = row[across], row[up]
        axes.annotate(f"{row['alpha']:g}", place, xytext=(-4, -12), textcoords="offset points", ha="right", fontsize=8)
    axes.set(xlim=(0, 1.02), xlabel=across.title(), ylabel=up.title(), title="Answers accepted above each alpha")
    axes.grid(alpha=0.3)
    return _rendered(figure, kind)
