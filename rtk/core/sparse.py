"""A batch of documents as a CSR matrix.

Rows keep their entries in reading order, and every operation treats a row on its own, so no result
depends on how a stream was cut into batches. scipy is slow to import, so only products ask for it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeAlias, cast

import numpy as np

from rtk.core.arrays import Array, expect, grouped, no_floats, ratio, require, run_starts
from rtk.core.loading import load_scipy

if TYPE_CHECKING:
    from scipy.sparse import csc_array, csr_array

Matrix: TypeAlias = "csr_array[Any] | csc_array[Any]"
_LARGEST = np.float64(1e150)  # A plain float would be narrowed to the type of the data.


def offsets(sizes: Array | Sequence[int]) -> Array:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def runs(starts: Array, sizes: Array) -> Array:
    """The numbers from each start on, as many as its size."""
    bounds = offsets(sizes)
    numbers: Array = np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], sizes)
    return numbers


def columns(matrix: Matrix, chosen: Array | slice) -> Matrix:
    """matrix[:, chosen], which scipy's type annotations mistake for a vector."""
    return cast(Matrix, cast(Any, matrix)[:, chosen])


@dataclass
class Sparse:
    indptr: Array = field(default_factory=lambda: np.zeros(1, np.int64))
    indices: Array = field(default_factory=lambda: np.zeros(0, np.int32))
    data: Array = field(default_factory=no_floats)
    width: int = 0

    @staticmethod
    def of(matrix: Matrix) -> Sparse:
        rows = matrix.tocsr()
        return Sparse(rows.indptr, rows.indices, rows.data, rows.shape[1])

    @staticmethod
    def from_dense(table: Array) -> Sparse:
        """Every cell but NaN becomes an entry, zeros too."""
        height, width = table.shape
        matrix = Sparse(np.arange(height + 1) * width, np.tile(np.arange(width), height), table.ravel(), width)
        return matrix.keep(~gaps) if (gaps := np.isnan(matrix.data)).any() else matrix

    @staticmethod
    def stack(parts: Sequence[Sparse]) -> Sparse:
        return Sparse(
            offsets(np.concatenate([part.sizes for part in parts])),
            np.concatenate([part.indices for part in parts]),
            np.concatenate([part.data for part in parts]),
            max(part.width for part in parts),
        )

    @staticmethod
    def side_by_side(parts: Sequence[Sparse]) -> Sparse:
        """The same rows, with the columns of one part after those of another."""
        indptr = np.sum([part.indptr for part in parts], axis=0)
        indices, data = np.empty(indptr[-1], np.int32), np.empty(indptr[-1], parts[0].data.dtype)
        starts, width = indptr[:-1], 0
        for part in parts:
            places = part.spread(starts - part.indptr[:-1])
            places += np.arange(len(places))
            indices[places], data[places] = part.indices + width, part.data
            starts, width = starts + part.sizes, width + part.width
        return Sparse(indptr, indices, data, width)

    def with_gaps(self) -> Array:
        """The table that `from_dense` was given."""
        table = np.full((len(self), self.width), np.nan)
        table[self.rows, self.indices] = self.data
        return table

    def dense(self) -> Array:
        """Repeated entries add up."""
        cells = self.rows.astype(np.int64) * self.width + self.indices
        return (
            np.bincount(cells, self.data, len(self) * self.width)
            .astype(float, copy=False)
            .reshape(len(self), self.width)
        )

    def csr(self, width: int = 0, height: int = 0) -> csr_array[Any]:
        """As a scipy array, grown to at least this shape."""
        load_scipy()
        from scipy.sparse import csr_array

        index = np.int32 if len(self.indices) < 2**31 else np.int64
        indptr = np.concatenate([self.indptr, self.indptr[-1:].repeat(max(height - len(self), 0))], dtype=index)
        shape = (len(indptr) - 1, max(width, self.width))
        return csr_array((self.data, self.indices.astype(index, copy=False), indptr), shape=shape)

    def __getstate__(self) -> dict[str, object]:
        """What is quicker to compute than to send to another process stays behind."""
        return {name: value for name, value in vars(self).items() if name not in ("rows", "sizes")}

    def validate(self) -> None:
        expect(self.indices, "i", self.indices.size, low=0, high=self.width)
        expect(self.data, "f", self.indices.size, low=-_LARGEST, high=_LARGEST)
        expect(self.indptr, "i", max(self.indptr.size, 1))
        require(self.indptr[0] == 0 and self.indptr[-1] == self.indices.size, "matrix")
        require(self.width >= 0 and (self.sizes >= 0).all(), "matrix")

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @cached_property
    def sizes(self) -> Array:
        return np.diff(self.indptr)

    @cached_property
    def rows(self) -> Array:
        """The row of each entry."""
        return self.spread(np.arange(len(self), dtype=np.int32))

    def spread(self, by_row: Array) -> Array:
        """A value of each row, repeated for each of its entries."""
        return np.repeat(by_row, self.sizes, axis=0)

    def positions(self) -> Array:
        """The place of each entry in its row."""
        places: Array = np.arange(len(self.indices)) - self.spread(self.indptr[:-1])
        return places

    def row_sums(self, by_entry: Array) -> Array:
        sums = np.zeros((len(self), *by_entry.shape[1:]), np.result_type(by_entry, np.float32))
        filled = self.sizes > 0
        sums[filled] = np.add.reduceat(by_entry, self.indptr[:-1][filled], dtype=sums.dtype)
        return sums

    def lengths(self) -> Array:
        return np.sqrt(self.row_sums(self.data * self.data))

    def with_data(self, data: Array) -> Self:
        return replace(self, data=data)

    def binary(self) -> Self:
        return self.with_data(np.ones(len(self.data)))

    def unit(self) -> Self:
        return self.with_data(self.data * self.spread(ratio(np.ones(1, self.data.dtype), self.lengths())))

    def keep(self, mask: Array) -> Self:
        """Only the marked entries."""
        if mask.all():
            return replace(self)
        kept = np.flatnonzero(mask)
        indptr = np.searchsorted(kept, self.indptr)
        return replace(self, indptr=indptr, indices=self.indices.take(kept), data=self.data.take(kept, 0))

    def take(self, rows: Array | slice) -> Self:
        entries: Array | slice
        indptr = offsets(self.sizes[rows])
        starts = self.indptr[:-1][rows]
        if isinstance(rows, slice):
            first = starts[0] if len(starts) else 0
            entries = slice(first, first + indptr[-1])
        else:
            entries = runs(starts, self.sizes[rows])
        return replace(self, indptr=indptr, indices=self.indices[entries], data=self.data[entries])

    def renumbered(self, columns: Array, width: int) -> Sparse:
        """Column j becomes columns[j], or is dropped where that is negative."""
        moved = Sparse(self.indptr, columns.take(self.indices), self.data, width)
        return moved.keep(moved.indices >= 0) if (columns < 0).any() else moved

    def top(self, count: int) -> Self:
        """The `count` entries of each row that are largest in size; of equal ones, the first."""
        return self.keep(self.top_marks(count)) if (self.sizes > count).any() else self

    def top_marks(self, count: int) -> Array:
        full = self.sizes > count
        if not full.any():
            return np.ones(len(self.indices), bool)
        rank = 0x7FFFFFFF - np.abs(self.data).astype(np.float32).view(np.int32)
        keys = self.rows.astype(np.int64) << 32 | rank
        last = np.full(len(self), np.iinfo(np.int64).max)
        last[full] = np.sort(keys)[self.indptr[:-1][full] + count - 1]
        limit = self.spread(last)
        mask: Array = keys < limit
        ties = np.flatnonzero(keys == limit)
        rows = self.rows[ties]
        place = np.arange(len(ties)) - np.searchsorted(rows, rows)
        mask[ties[place < count - self.row_sums(mask)[rows]]] = True
        return mask

    def repeats(self, amounts: Array | None = None) -> tuple[Array, Array]:
        """Marks the first entry of each column in each row, and gives it their count, or their amounts."""
        columns, order = grouped(self.indices)
        starts = run_starts(columns, self.rows[order])
        first, totals, heads = np.zeros(len(order), bool), np.zeros(len(order)), order[starts]
        first[heads] = True
        sums = np.diff(starts, append=len(order)) if amounts is None else np.add.reduceat(amounts[order], starts)
        totals[heads] = sums
        return first, totals

    def has_repeats(self) -> bool:
        narrowest = np.int32 if len(self) * self.width < 2**31 else np.int64  # It sorts twice as fast.
        cells = np.sort(self.rows.astype(narrowest) * self.width + self.indices)
        return bool((cells[1:] == cells[:-1]).any())

    def summed(self) -> Self:
        """Repeated entries of a row, added up."""
        first, totals = self.repeats(self.data)
        return self.with_data(totals).keep(first)

    def without(self, other: Sparse) -> Self:
        """Less the entries whose column the same row of `other` has."""
        shared = np.flatnonzero((self.sizes > 0) & (other.sizes > 0))
        ours, theirs = self.take(shared), other.take(shared)
        first, _ = theirs.followed_by(ours).repeats()
        kept = np.ones(len(self.indices), bool)
        kept[runs(self.indptr[shared], ours.sizes)] = first[runs(ours.indptr[:-1] + theirs.indptr[1:], ours.sizes)]
        return self.keep(kept)

    def followed_by(self, other: Sparse) -> Self:
        """Each row, and then the same row of `other`, whose columns mean the same."""
        indptr = self.indptr + other.indptr
        theirs = np.zeros(indptr[-1], bool)
        theirs[np.arange(len(other.indices)) + other.spread(self.indptr[1:])] = True
        ours = ~theirs
        indices = np.empty(len(ours), np.int32)
        data = np.empty(len(ours), np.result_type(self.data, other.data))
        indices[ours], indices[theirs] = self.indices, other.indices
        data[ours], data[theirs] = self.data, other.data
        return replace(self, indptr=indptr, indices=indices, data=data, width=max(self.width, other.width))

    def by_class(self, classes: Array, count: int) -> Array:
        """The sum of each column over the rows of each class, as columns × classes."""
        cells = self.indices.astype(np.int64) * count + self.spread(classes)
        return np.bincount(cells, self.data, self.width * count).astype(float, copy=False).reshape(self.width, count)

    def blocks(self, entries: int) -> Iterator[Self]:
        """Runs of rows with about this many entries, to bound what is computed from them."""
        starts = run_starts(self.indptr[:-1] // max(entries, 1)).tolist()
        for start, stop in zip(starts, [*starts[1:], len(self)]):
            yield self.take(slice(start, stop))
