"""The one interface of all stages, whether they are commands in a pipe or steps in a process."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from typing import Any, ClassVar, Self

from rtk.core.documents import Documents
from rtk.errors import DataError, UsageError


class Stage:
    """A subclass is a dataclass of its settings and all that it has learnt: saving those saves the stage."""

    command: ClassVar[str]
    settings: ClassVar[tuple[str, ...]] = ()
    """The fields that say how it learns. A saved model refuses other values."""
    decisions: ClassVar[tuple[str, ...]] = ()
    """The fields that say how it answers. Any run may set them, but only the first is saved."""
    makes: ClassVar[str] = ""
    """The field that it prepares for later stages, if any."""
    refines: ClassVar[bool] = False
    """Whether it narrows a field that an earlier stage made, and does not make it afresh."""
    invalidates: ClassVar[tuple[str, ...]] = ()
    """The fields that were derived from what it replaces."""
    unmergeable: ClassVar[str | None] = "it is not a sum of counts"
    """Why models of shards cannot be added up, unless they can."""
    learns: ClassVar[bool] = True
    needs_scipy: ClassVar[bool] = False
    shard = False
    """Whether this run learns a part that is to be merged, and so may have a `shortcoming`. It is not saved."""

    @classmethod
    def configured(cls, settings: Mapping[str, Any]) -> Self:
        for name in settings:
            if name not in cls.settings:
                raise UsageError(f"--{name} does not go with --method {settings.get('method')}")
        return cls(**settings)

    def unlearnt(self) -> Self:
        """A stage with the same settings, which knows nothing yet."""
        return type(self)(**{name: getattr(self, name) for name in (*self.settings, *self.decisions)})

    def reads(self) -> set[str]:
        """The fields that it needs. Here `label` is needed only to learn, and `text` includes `title`."""
        raise NotImplementedError

    def terms_looked_at(self) -> int | None:
        """How many different `tokens` of a record it looks at, if not all."""
        return None

    def rounds_weights(self) -> bool:
        """Whether it makes `weights` of six decimals, which are quicker to write and to read."""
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

    def learnt_counts(self) -> Mapping[str, object]:
        """How much it has learnt."""
        return {}

    def listing(self) -> Iterable[Mapping[str, object]]:
        """What it has learnt, as lines for people to read."""
        return ()

    def warm_up(self) -> None:
        """Load what it will need, while the workers are busy with the first records."""

    def snapshot(self) -> Self:
        """A copy to save, whose fields are up to date."""
        return copy(self)

    def has_learnt(self) -> bool:
        return True

    def shortcoming(self) -> str | None:
        """Why what it has learnt cannot be applied, if that is so. The model of one shard may have such a reason."""
        return None

    def refuse_shortcoming(self) -> None:
        if (cause := self.shortcoming()) and not self.shard:
            raise DataError(cause if self.unmergeable else f"{cause} (for a part that you will merge, give --shard)")

    def absorb(self, other: Self) -> None:
        """Add what another stage with the same settings learnt from other records."""
        raise NotImplementedError

    def settle(self) -> None:
        """Finish a model after the last `learn` or `absorb`, in a form that is the same for both."""

    def validate(self) -> None:
        """Raise ValueError unless the fields, as read from a file, fit together."""


class Windowed(Stage):
    """One that learns by windows, not record by record, if it has a `window` or follows the paper."""

    paper: bool
    window: str


def spans(seen: int, size: int, period: int) -> Iterator[slice]:
    """Cut the next `size` records of a stream wherever their count reaches a multiple of `period`."""
    start = 0
    while start < size:
        stop = min(size, start + period - (seen + start) % period)
        yield slice(start, stop)
        start = stop
