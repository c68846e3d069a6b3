"""The distance between rows of a table: the root of the sum of each column's squared difference.

Two nominal values differ by 1 unless they are equal. A missing value, NaN, is a value of its own: it differs by 0
from another, by 1 from a nominal value, and by GAP from a number.
"""

from dataclasses import dataclass

import numpy as np

from rtk.core.arrays import Array

GAP = 0.25
"""About as far as two rows usually are in a scaled column. At 1, rows would be alike chiefly by their gaps."""
_MISSING_CODE = -2


@dataclass
class Table:
    """Rows, with their columns sorted by kind."""

    numbers: Array
    codes: Array

    @staticmethod
    def of(coded: Array, nominal: Array | None = None) -> "Table":
        if nominal is None or not nominal.any():
            return Table(coded, np.zeros((len(coded), 0), np.int32))
        return Table(coded[:, ~nominal], np.nan_to_num(coded[:, nominal], nan=_MISSING_CODE).astype(np.int32))

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: Array | slice) -> "Table":
        return Table(self.numbers[rows], self.codes[rows])

    def diagonal(self) -> float:
        """No two rows are farther apart."""
        spans = np.nan_to_num(np.fmax.reduce(self.numbers) - np.fmin.reduce(self.numbers))
        spans = np.maximum(spans, GAP * np.isnan(self.numbers).any(0))
        return float(np.sqrt(spans @ spans + self.codes.shape[1]))


def squared(left: Table, right: Table) -> Array:
    """The definition, row against row. Whatever a faster route leaves in doubt is settled by this."""
    squares = np.square(left.numbers - right.numbers)
    if (gaps := np.isnan(squares)).any():
        squares[gaps] = GAP**2 * (np.isnan(left.numbers) != np.isnan(right.numbers))[gaps]
    distances: Array = squares.sum(1) + (left.codes != right.codes).sum(1)
    return distances


class Rough:
    """The squared distances of all pairs, over `unit`, to within `error`. Numbers take one product in float32."""

    def __init__(self, left: Table, right: Table) -> None:
        sample = right.numbers[:: len(right) // 64 + 1]
        centre = np.nansum(sample, 0) / np.maximum((~np.isnan(sample)).sum(0), 1)
        ours, theirs = left.numbers - centre, right.numbers - centre
        our_gaps, their_gaps = np.isnan(ours), np.isnan(theirs)
        gapped = np.flatnonzero(our_gaps.any(0) | their_gaps.any(0))
        ours[our_gaps], theirs[their_gaps] = 0, 0
        our_squares, their_squares = np.einsum("ij,ij->i", ours, ours), np.einsum("ij,ij->i", theirs, theirs)
        beyond_numbers = left.codes.shape[1] + len(gapped) * GAP**2
        self.unit = float(max(our_squares.max(), their_squares.max(), beyond_numbers, 1e-200))

        def corrections(numbers: Array, gaps: Array) -> Array:
            """Against a gap, which stands as 0, a number would otherwise count by its square."""
            return np.where(gaps[:, gapped], 0, GAP**2 - numbers[:, gapped] ** 2) / self.unit

        root = self.unit**0.5
        rows = [ours * (-2 / root), our_squares / self.unit, np.ones(len(left))]
        columns = [theirs / root, np.ones(len(right)), their_squares / self.unit]
        rows += [our_gaps[:, gapped], corrections(ours, our_gaps)]
        columns += [corrections(theirs, their_gaps), their_gaps[:, gapped]]
        self._rows, self._columns = (_side_by_side(parts) for parts in (rows, columns))
        self.error = 3e-7 * (self._rows.shape[1] + 5)
        # Narrow integers compare several times faster. Negative codes wrap round, to above all others.
        narrow = np.min_scalar_type(int(max(left.codes.max(initial=0), right.codes.max(initial=0))) - _MISSING_CODE)
        self._our_codes, self._their_codes = (side.codes.T.astype(narrow, order="C") for side in (left, right))

    def tile(self, rows: slice, columns: slice) -> Array:
        tile: Array = self._rows[rows] @ self._columns[columns].T
        if len(self._our_codes):
            unequal = np.zeros(tile.shape, np.min_scalar_type(len(self._our_codes)))
            for ours, theirs in zip(self._our_codes, self._their_codes):
                unequal += (ours[rows, None] != theirs[columns]).view(np.uint8)
            tile += unequal * np.float32(1 / self.unit)
        return tile


def _side_by_side(parts: list[Array]) -> Array:
    return np.concatenate([part[:, None] if part.ndim == 1 else part for part in parts], 1, dtype=np.float32)


def places(table: Table, delta: float) -> Array:
    """A place on a line for each row, such that rows within δ of each other have places within δ."""
    complete = table.numbers[:, ~np.isnan(table.numbers).any(0)]
    along: Array = complete @ _main_axis(complete)
    if delta < 0.999 and table.codes.size:  # Only rows with the same nominal values can then be near.
        codes = np.ascontiguousarray(table.codes)
        kinds = np.unique(codes.view(f"V{codes[0].nbytes}").ravel(), return_inverse=True)[1]
        along += kinds * (np.ptp(along) + 2)
    return along


def _main_axis(numbers: Array) -> Array:
    """A direction in which the points are widely spread, by a few steps of power iteration."""
    sample = numbers[:: len(numbers) // 500 + 1]
    sample = sample - sample.mean(0)
    axis: Array = np.ones(numbers.shape[1])
    for _ in range(8):
        axis = sample.T @ (sample @ axis)
        if not axis.any():
            return np.eye(1, len(axis)).ravel()
        axis /= np.abs(axis).max()
    return axis / float(np.linalg.norm(axis))
