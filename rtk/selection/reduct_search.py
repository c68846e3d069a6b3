"""Finding a short reduct: columns that keep the dependency of all columns, and of which none can be dropped."""

from collections.abc import Sequence

from rtk.core.arrays import Array
from rtk.selection.dependency import DecisionTable

WIDEST_BEAM = 30
MOST_WORK = 3e7
"""Roughly, the objects that the search for a shorter reduct may sort."""


class ReductSearch:
    def __init__(self, table: DecisionTable) -> None:
        self.table = table
        self.columns = list(range(len(table.nominal)))
        self.fewest = self.doubtful_count(self.columns)
        """No choice of columns leaves fewer objects in doubt."""

    def doubtful_count(self, columns: Sequence[int]) -> int:
        return self.table.size(self.table.doubtful(columns, self.table.everyone))

    def reduct(self) -> tuple[list[int], list[int]]:
        """Its columns, the most telling first; and the core, which every reduct holds."""
        best = self._pruned(self._greedy(self.columns))
        core = [column for column in best if self.doubtful_count(_without(self.columns, column)) > self.fewest]
        if shorter := self._shorter(core, len(best)):
            best = self._pruned(shorter)
        return self._greedy(sorted(best)), core

    def _greedy(self, offered: list[int]) -> list[int]:
        """Add the column that raises the dependency most, until it is that of all columns."""
        table, doubtful = self.table, self.table.doubtful([], self.table.everyone)
        chosen: list[int] = []
        while table.size(doubtful) > self.fewest:
            left = {column: table.doubtful([*chosen, column], doubtful) for column in offered if column not in chosen}
            least = min(map(table.size, left.values()))
            tied = [column for column in left if table.size(left[column]) == least]
            if len(tied) > 1:
                tied.sort(key=lambda column: table.conflicts([*chosen, column], doubtful))
            chosen.append(tied[0])
            doubtful = left[tied[0]]
        return chosen

    def _shorter(self, core: list[int], length: int) -> list[int] | None:
        """A greedy choice is often not in the shortest reduct, so this follows many, as far as that is cheap."""
        table, width = self.table, self._beam_width(length - len(core))
        beam = {frozenset(core): table.doubtful(core, table.everyone)}
        for size in range(len(core), length):
            for columns, doubtful in beam.items():
                if table.size(doubtful) == self.fewest:
                    return sorted(columns)
            if size + 1 == length or width < 2:
                break
            wider: dict[frozenset[int], Array] = {}
            for columns, doubtful in beam.items():
                for more in (columns | {column} for column in self.columns if column not in columns):
                    if more not in wider:
                        wider[more] = table.doubtful(sorted(more), doubtful)
            beam = dict(sorted(wider.items(), key=lambda item: table.size(item[1]))[:width])
        return None

    def _beam_width(self, steps: int) -> int:
        objects = len(self.table.everyone)
        work_of_a_test = objects + 1000 if self.table.must_be_equal.all() else objects**2 / 50 + 5000
        return min(int(MOST_WORK / (work_of_a_test * len(self.columns) * max(steps, 1))), WIDEST_BEAM)

    def _pruned(self, columns: list[int]) -> list[int]:
        """Later columns may have made earlier ones needless."""
        for column in columns:
            if self.doubtful_count(_without(columns, column)) == self.fewest:
                columns = _without(columns, column)
        return columns


def _without(columns: list[int], dropped: int) -> list[int]:
    return [column for column in columns if column != dropped]
