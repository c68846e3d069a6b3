"""Distances between many points, in tiles: Euclidean for a table, 1 − cosine for sparse unit rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rtk.core.arrays import Array, expect
from rtk.core.choices import ScaleName
from rtk.core.euclidean import Rough, Table, squared
from rtk.core.hashing import mixed
from rtk.core.sparse import Sparse
from rtk.errors import UsageError

Points = Table | Sparse
Tile = tuple[int, int, Array]

SLACK = 1e-9
"""A distance this near to δ is δ: 0.1 + 0.2 is not above 0.3."""
TILE_ROWS, TILE_COLUMNS = 256, 1024
_CELLS, _CACHED_CELLS = 1 << 22, 1 << 14
_RADIUS_SAMPLE, _RADIUS_NEIGHBOURS = 300, 5


@dataclass
class Scale:
    low: Array
    span: Array

    @staticmethod
    def fit(table: Array, name: ScaleName = "minmax") -> "Scale":
        if name == "none":
            return Scale(np.zeros(table.shape[1]), np.ones(table.shape[1]))
        low, high = (np.nan_to_num(extreme.reduce(table)) for extreme in (np.fmin, np.fmax))  # These pass over gaps.
        return Scale(low, np.where(high > low, high - low, 1))

    @staticmethod
    def from_bounds(bounds: str, width: int) -> "Scale":
        """LOW:HIGH for all columns, or one such pair a column, separated by commas."""
        try:
            pairs = np.array([[float(end) for end in pair.split(":")] for pair in bounds.split(",")])
            low, high = np.broadcast_to(pairs.reshape(len(pairs), 2), (width, 2)).T
            expect(high - low, "f", width, low=1e-300)
        except ValueError:
            raise UsageError(f"--bounds takes LOW:HIGH, once or for each of the {width} columns") from None
        return Scale(low.copy(), high - low)

    def validate(self) -> None:
        expect(self.low, "f", self.low.size, low=-1e150, high=1e150)
        expect(self.span, "f", self.low.size, low=5e-324)

    def __call__(self, table: Array, nominal: Array | None = None) -> Array:
        """The codes of the `nominal` columns stay as they are."""
        with np.errstate(over="ignore"):
            scaled: Array = np.clip((table - self.low) / self.span, -1e100, 1e100)
        return scaled if nominal is None or not nominal.any() else np.where(nominal, table, scaled)


def within(
    left: Points, right: Points, delta: float, below: bool = False, places: tuple[Array, Array] | None = None
) -> Iterator[Tile]:
    """Tiles of the matrix "is within δ", each with its first row and column.

    With `below`, both sides are the same points, and only pairs whose column comes before their row are marked.
    If both sides are in order along one axis, their `places` on it let it leave out what is far apart.
    """
    if not len(left) or not len(right):
        return
    tiles: Iterator[Tile]
    if isinstance(left, Sparse) or isinstance(right, Sparse):
        tiles = ((row, 0, block <= delta + SLACK) for row, block in _cosine_distances(left, right))
    else:
        tiles = _euclidean_tiles(left, right, min(delta, 1e120) * (1 + SLACK), below, places)
    for row, column, near in tiles:
        if below and column + near.shape[1] > row:
            near &= np.tri(len(near), near.shape[1], k=row - column - 1, dtype=bool)
        yield row, column, near


def _euclidean_tiles(
    left: Table, right: Table, radius: float, below: bool, places: tuple[Array, Array] | None
) -> Iterator[Tile]:
    distances, limit = Rough(left, right), radius**2
    edge = min(float(limit) / distances.unit, 16.0)
    if places:
        largest = max(np.nanmax(np.abs(part), initial=0) for part in (*places, left.numbers, right.numbers))
        reach = radius + SLACK * largest  # The larger the numbers, the more a place is rounded.
    step = TILE_COLUMNS * max(TILE_ROWS // len(left), 1)
    for row in range(0, len(left), TILE_ROWS):
        start, stop = 0, len(right)
        if places:
            band = places[0][row : row + TILE_ROWS]
            start = int(np.searchsorted(places[1], band[0] - reach))
            stop = int(np.searchsorted(places[1], band[-1] + reach, "right"))
        if below:
            stop = min(row + TILE_ROWS, stop)
        for column in range(start, stop, step):
            rough = distances.tile(slice(row, row + TILE_ROWS), slice(column, min(column + step, stop)))
            near = rough <= np.float32(edge + distances.error)
            sure = rough <= np.float32(edge - distances.error)
            if np.count_nonzero(sure) < np.count_nonzero(near):
                i, j = np.divmod(np.flatnonzero(near ^ sure), near.shape[1])
                near[i, j] = squared(left.take(row + i), right.take(column + j)) <= limit
            yield row, column, near


def _cosine_distances(left: Points, right: Points) -> Iterator[tuple[int, Array]]:
    assert isinstance(left, Sparse) and isinstance(right, Sparse)
    width = max(left.width, right.width)
    by_term = right.csr(width).T.tocsr()
    step = max(_CELLS // len(right), 1)
    for row in range(0, len(left), step):
        yield row, 1 - (left.take(slice(row, row + step)).csr(width) @ by_term).toarray()


def nearest(left: Points, right: Points, count: int) -> Iterator[Sparse]:
    """A row for each left point: its `count` nearest right points, and any as near, with their distances.

    The rows come in blocks, since with many ties they would together be as large as the whole matrix.
    """
    count = min(count, len(right))
    for row, rough, error in _rough_distances(left, right):
        edge = np.partition(rough, count - 1, axis=1)[:, count - 1 : count] if count > 1 else rough.min(1)[:, None]
        i, j = np.divmod(np.flatnonzero(rough <= edge + 2 * error), len(right))
        if isinstance(left, Sparse) or isinstance(right, Sparse):
            exact = np.maximum(rough[i, j], 0)
        else:
            exact = np.sqrt(squared(left.take(row + i), right.take(j)))
        found = Sparse(np.searchsorted(i, np.arange(len(rough) + 1)), j, exact, len(right))
        last = exact[np.lexsort((exact, i))][found.indptr[:-1] + count - 1]
        yield found.keep(exact <= found.spread(last) * (1 + SLACK))


def distinct(points: Points) -> tuple[Points, Array]:
    """The rows of a table without their repeats, and the place of each row among those. Sparse rows all stay."""
    if isinstance(points, Sparse):
        return points, np.arange(len(points))
    keys = row_keys(np.column_stack([points.numbers, points.codes]))
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return points.take(firsts), places


def row_keys(table: Array) -> Array:
    """A 64-bit hash of each row."""
    keys, columns = np.empty(len(table), np.uint64), np.arange(table.shape[1], dtype=np.uint64)
    step = _CACHED_CELLS // max(table.shape[1], 1) + 1
    for row in range(0, len(table), step):
        cells = (table[row : row + step] + 0.0).view(np.uint64)  # Adding 0.0 mends -0.0.
        keys[row : row + step] = mixed(mixed(cells) + columns).sum(1)
    return keys


def _rough_distances(left: Points, right: Points) -> Iterator[tuple[int, Array, float]]:
    if isinstance(left, Sparse) or isinstance(right, Sparse):
        yield from ((row, block, SLACK) for row, block in _cosine_distances(left, right))
    elif len(left):
        distances, step = Rough(left, right), max(_CELLS // 8 // len(right), 1)
        for row in range(0, len(left), step):
            yield row, distances.tile(slice(row, row + step), slice(None)), distances.error


def automatic_radius(points: Points) -> float:
    """The radius at which a typical object has five others near it, to three digits."""
    sample = points.take(np.arange(0, len(points), len(points) // _RADIUS_SAMPLE + 1))
    blocks = nearest(sample, points, min(_RADIUS_NEIGHBOURS, len(points) // 4 + 1) + 1)
    radius = np.median(np.concatenate([np.maximum.reduceat(near.data, near.indptr[:-1]) for near in blocks]))
    if isinstance(points, Sparse):
        return min(float(f"{radius:.3g}"), 0.99)
    if points.codes.size and not points.numbers.size:  # 1.41 would leave out the rows that differ in two columns.
        return math.ceil(100 * float(radius)) / 100
    return float(f"{radius:.3g}")


def count_near(near: Array, *sides: tuple[Array, Array]) -> None:
    """Add up a tile by class. A side is (counts of the rows, classes of the columns); a second, the reverse."""
    if np.count_nonzero(near) * 16 > near.size:  # For so many pairs, a product is faster.
        marks = near.astype(np.float32)
        for (counts, classes), tile in zip(sides, (marks, marks.T)):
            present, numbers = np.unique(classes, return_inverse=True)
            members = (numbers[:, None] == np.arange(len(present))).astype(np.float32)
            counts[:, present] += (tile @ members).astype(counts.dtype)
    else:
        rows, columns = np.divmod(np.flatnonzero(near), near.shape[1])
        for (counts, classes), (own, other) in zip(sides, [(rows, columns), (columns, rows)]):
            np.add.at(counts, (own, classes[other]), 1)
