"""What all commands share. A command's fields are its options, and its docstring is its help."""

import inspect
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, dataclass_transform, get_args

from rtk.commands import shared
from rtk.commands.options import Declared, Option, Setting, path_of
from rtk.errors import UsageError

if TYPE_CHECKING:
    from rtk.runtime.logbook import Logbook
    from rtk.runtime.source import Source
    from rtk.runtime.storage import Storage


@dataclass_transform(kw_only_default=True)
class Command:
    examples: ClassVar[str]
    arguments: ClassVar[tuple[str, str]] = ("files", "JSON Lines, plain or .gz. None, or -, is standard input.")
    """The name and the help of its positional arguments, which become the paths of its source."""
    is_slow: ClassVar[bool] = False
    """Whether a record takes so long that it should be given a few at a time, and always show its progress."""
    _logbook: "Logbook | None" = None

    @classmethod
    def options(cls) -> list[Declared]:
        """Its own first, and then those that it inherits."""
        hints = [item for owner in cls.__mro__ for item in inspect.get_annotations(owner).items()]
        return [
            Declared(name, getattr(cls, name), *get_args(hint)) for name, hint in hints if hasattr(hint, "__metadata__")
        ]

    def __init__(self, **given: object) -> None:
        for declared in self.options():
            setattr(self, declared.name, declared.checked(given.get(declared.name, declared.default)))

    def settings(self) -> dict[str, Any]:
        """The settings of its stage that the user gave."""
        settings = [one for one in self.options() if isinstance(one.option, Setting)]
        return {one.name: getattr(self, one.name) for one in settings if getattr(self, one.name) != one.default}

    def storage(self) -> "Storage":
        """Its model options, as far as it has them."""
        from rtk.runtime.storage import Storage

        save, load, state = (path_of(getattr(self, name, None)) for name in ("save", "load", "state"))
        if getattr(self, "shard", False) and not save:
            raise UsageError("--shard needs --save")
        return Storage(save, load, state, getattr(self, "resume", False), self._logbook, self.source.is_piped)

    def start(self, source: "Source") -> Iterator[bytes]:
        """The command's output, once it is sure that none of its files would destroy another."""
        from rtk.runtime.guard import guard, refuse_feedback

        inputs, outputs = list(source.paths), []
        for declared in self.options():
            paths = declared.paths(getattr(self, declared.name))
            if declared.option.writes:
                outputs += [(path, declared.option.writes) for path in paths]
            else:
                inputs += paths
        guard(inputs, outputs)
        if source.own_process:
            refuse_feedback(source.paths)
        self.source = replace(
            source,
            fields=getattr(self, "fields", None) or None,
            rejects=path_of(getattr(self, "rejects", None)),
            jobs=getattr(self, "jobs", None) or source.jobs,
        )
        logs = [path for path, kind in outputs if kind == shared.LOG]
        return self._run_into(logs[0]) if logs else self.run()

    def _run_into(self, log: Path) -> Iterator[bytes]:
        from rtk.runtime.logbook import Logbook

        state = self.storage().state
        if not state:
            raise UsageError("--output needs --state; without one, redirect standard output")
        self._logbook = Logbook(log, state, self.source.notify)
        self.source = replace(self.source, chunks=chain(self._logbook.replayed(), self.source.chunks))
        return self._logbook.taking(self.run())

    def run(self) -> Iterator[bytes]:
        raise NotImplementedError


class Filter(Command):
    fields: shared.Fields = ()
    rejects: shared.Rejects = None


class ParallelFilter(Filter):
    jobs: shared.Jobs = None


class Replying(Filter):
    """One that gives a record for each record, and so can be kept open by a program that asks it one at a time."""

    _UNLESS: ClassVar = (
        "rejects",
        "resume",
        "output",
        "window",
        "listing",
        "folds",
        "retrospective",
        "matching",
        "drop",
    )
    """The options under which some line would get no reply, or only later."""

    reply: Annotated[
        bool,
        Option(
            "Give exactly one line for each line: `rtk_bad_line` for a bad or blank one, and go on.", in_python=False
        ),
    ] = False

    def start(self, source: "Source") -> Iterator[bytes]:
        from rtk.io.merges import with_merges_apart

        source = replace(source, chunks=with_merges_apart(source.chunks))
        if not self.reply:
            return super().start(source)
        from rtk.runtime.replies import Replies, ended_by_newlines

        for declared in self.options():
            if declared.name in self._UNLESS and getattr(self, declared.name) != declared.default:
                raise UsageError(f"--reply does not go with {declared.flags[0]}")
        replies = Replies(source.write)
        return replies.among(super().start(replace(source, chunks=ended_by_newlines(source.chunks), replies=replies)))


class Trainer(Replying, ParallelFilter):
    save: shared.Save = None
    load: shared.Load = None
    state: shared.State = None
    resume: shared.Resume = False


class Learner(Trainer):
    """One that learns as the records go by, and so can follow a live feed."""

    output: shared.Output = None
