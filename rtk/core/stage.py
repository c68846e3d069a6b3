"""The one interface of all stages, whether they are commands in a pipe or steps in a process."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

from rtk.core.documents import Documents


@dataclass
class Stage:
    """A subclass's fields are its settings and all that it has learnt: saving them saves the stage."""

    command: ClassVar[str]
    settings: ClassVar[tuple[str, ...]] = ()
    """The fields that options set. Two stages that agree on them prepare records alike."""
    learns: ClassVar[bool] = True
    needs_scipy: ClassVar[bool] = False

    def reads(self) -> set[str]:
        """The fields that it needs. Here `label` is needed only to learn, and `text` includes `title`."""
        raise NotImplementedError

    def holds_back(self) -> bool:
        """Whether its settings make it learn by windows, not record by record."""
        return False

    def learn(self, documents: Documents) -> None:
        """Take in a whole window, changing no record."""
        raise NotImplementedError

    def apply(self, documents: Documents) -> None:
        """Fill in this stage's columns, learning nothing."""
        raise NotImplementedError

    def stream(self, documents: Documents) -> None:
        """Learn and apply, such that no record's result depends on a later record."""
        raise NotImplementedError

    def has_learnt(self) -> bool:
        return True

    def why_unmergeable(self) -> str | None:
        return "it is not a sum of counts"

    def absorb(self, other: Self) -> None:
        """Add what another stage with the same settings learnt from other records."""
        raise NotImplementedError

    def settle(self) -> None:
        """Finish a model after the last `learn` or `absorb`, in a form that is the same for both."""

    def validate(self) -> None:
        """Raise ValueError unless the fields, as read from a file, fit together."""


def spans(seen: int, size: int, period: int) -> Iterator[slice]:
    """Cut the next `size` records of a stream wherever their count reaches a multiple of `period`."""
    start = 0
    while start < size:
        stop = min(size, start + period - (seen + start) % period)
        yield slice(start, stop)
        start = stop
