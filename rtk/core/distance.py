"""Distances between many points, in tiles: Euclidean for a table, 1 − cosine for sparse unit rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rtk.core.arrays import Array, expect
from rtk.core.choices import ScaleName
from rtk.core.numbering import mixed
from rtk.core.sparse import Sparse
from rtk.errors import UsageError

Points = Array | Sparse
Tile = tuple[int, int, Array]

SLACK = 1e-9
"""A distance this near to δ is δ: 0.1 + 0.2 is not above 0.3."""
TILE_ROWS, TILE_COLUMNS = 256, 1024
_CELLS = 1 << 22
_RADIUS_SAMPLE, _RADIUS_NEIGHBOURS = 300, 5


@dataclass
class Scale:
    low: Array
    span: Array

    @staticmethod
    def fit(table: Array, name: ScaleName = "minmax") -> "Scale":
        if name == "none":
            return Scale(np.zeros(table.shape[1]), np.ones(table.shape[1]))
        span = np.ptp(table, axis=0)
        return Scale(table.min(0), np.where(span > 0, span, 1))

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

    def __call__(self, table: Array) -> Array:
        with np.errstate(over="ignore"):
            scaled: Array = np.clip((table - self.low) / self.span, -1e100, 1e100)
        return scaled


def take(points: Points, rows: Array | slice) -> Points:
    return points.take(rows) if isinstance(points, Sparse) else points[rows]


def stack(first: Points, second: Points) -> Points:
    if isinstance(first, Sparse) and isinstance(second, Sparse):
        return Sparse.stack([first, second])
    return np.concatenate([np.asarray(first), np.asarray(second)])


def _squared(left: Array, right: Array) -> Array:
    """The definition, row against row. Whatever a faster route leaves in doubt is settled by this."""
    distances: Array = np.square(left - right).sum(1)
    return distances


def _factors(left: Array, right: Array) -> tuple[Array, Array, float, float]:
    """Two float32 matrices whose product is the squared distances over `unit`; then that unit, and the error."""
    centre = right[:: len(right) // 64 + 1].mean(0)
    left, right = left - centre, right - centre
    left_squares, right_squares = np.einsum("ij,ij->i", left, left), np.einsum("ij,ij->i", right, right)
    unit = max(left_squares.max(), right_squares.max(), 1e-200)
    width = left.shape[1]
    rows, columns = np.ones((len(left), width + 2), np.float32), np.ones((len(right), width + 2), np.float32)
    rows[:, :width], rows[:, width] = left * (-2 / unit**0.5), left_squares / unit
    columns[:, :width], columns[:, width + 1] = right / unit**0.5, right_squares / unit
    return rows, columns, unit, 3e-7 * (width + 6)


def main_axis(table: Array) -> Array:
    """A direction in which the points are widely spread, by a few steps of power iteration."""
    sample = table[:: len(table) // 500 + 1]
    sample = sample - sample.mean(0)
    axis: Array = np.ones(table.shape[1])
    for _ in range(8):
        axis = sample.T @ (sample @ axis)
        if not axis.any():
            return np.eye(1, len(axis)).ravel()
        axis /= np.abs(axis).max()
    return axis / float(np.linalg.norm(axis))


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
    left: Array, right: Array, radius: float, below: bool, places: tuple[Array, Array] | None
) -> Iterator[Tile]:
    rows, columns, unit, error = _factors(left, right)
    limit = radius**2
    edge = min(float(limit) / float(unit), 8.0)
    reach = radius + SLACK * max(np.abs(left).max(), np.abs(right).max())
    step = TILE_COLUMNS * max(TILE_ROWS // len(left), 1)
    for row in range(0, len(left), TILE_ROWS):
        start, stop = 0, len(right)
        if places:
            band = places[0][row : row + TILE_ROWS]
            start = int(np.searchsorted(places[1], band[0] - reach))
            stop = int(np.searchsorted(places[1], band[-1] + reach, "right"))
        stop = min(row + TILE_ROWS, stop) if below else stop
        for column in range(start, stop, step):
            rough = rows[row : row + TILE_ROWS] @ columns[column : min(column + step, stop)].T
            near = rough <= np.float32(edge + error)
            sure = rough <= np.float32(edge - error)
            if np.count_nonzero(sure) < np.count_nonzero(near):
                i, j = np.divmod(np.flatnonzero(near ^ sure), near.shape[1])
                near[i, j] = _squared(left[row + i], right[column + j]) <= limit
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
            exact = np.sqrt(_squared(left[row + i], right[j]))
        found = Sparse(np.searchsorted(i, np.arange(len(rough) + 1)), j, exact, len(right))
        last = exact[np.lexsort((exact, i))][found.indptr[:-1] + count - 1]
        yield found.keep(exact <= found.spread(last) * (1 + SLACK))


def distinct(points: Points) -> tuple[Points, Array]:
    """The rows of a table without their repeats, and the place of each row among those. Sparse rows all stay."""
    if isinstance(points, Sparse):
        return points, np.arange(len(points))
    _, firsts, places = np.unique(row_keys(points), return_index=True, return_inverse=True)
    return points[firsts], places


def row_keys(table: Array) -> Array:
    """A 64-bit hash of each row."""
    cells = (table + 0.0).view(np.uint64)  # Adding 0.0 mends -0.0.
    keys: Array = mixed(mixed(cells) + np.arange(table.shape[1], dtype=np.uint64)).sum(1)
    return keys


def _rough_distances(left: Points, right: Points) -> Iterator[tuple[int, Array, float]]:
    if isinstance(left, Sparse) or isinstance(right, Sparse):
        yield from ((row, block, SLACK) for row, block in _cosine_distances(left, right))
    elif len(left):
        rows, columns, _, error = _factors(left, right)
        step = max(_CELLS // 8 // len(right), 1)
        yield from ((row, rows[row : row + step] @ columns.T, error) for row in range(0, len(left), step))


def automatic_radius(points: Points) -> float:
    """The radius at which a typical object has five others near it, to three digits."""
    sample = take(points, np.arange(0, len(points), len(points) // _RADIUS_SAMPLE + 1))
    blocks = nearest(sample, points, min(_RADIUS_NEIGHBOURS, len(points) // 4 + 1) + 1)
    radius = np.median(np.concatenate([np.maximum.reduceat(near.data, near.indptr[:-1]) for near in blocks]))
    return min(float(f"{radius:.3g}"), 0.99 if isinstance(points, Sparse) else np.inf)


def count_near(near: Array, *sides: tuple[Array, Array]) -> None:
    """Add up a tile by class. A side is (counts of the rows, classes of the columns); a second, the reverse."""
    if np.count_nonzero(near) * 16 > near.size:
        marks = near.astype(np.float32)
        for (counts, classes), tile in zip(sides, (marks, marks.T)):
            present, numbers = np.unique(classes, return_inverse=True)
            members = (numbers[:, None] == np.arange(len(present))).astype(np.float32)
            counts[:, present] += (tile @ members).astype(counts.dtype)
    else:
        pairs = np.divmod(np.flatnonzero(near), near.shape[1])
        for (counts, classes), (own, other) in zip(sides, (pairs, pairs[::-1])):
            np.add.at(counts, (own, classes[other]), 1)
