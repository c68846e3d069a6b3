"""The one planner: given how the input begins, which stages must run here, and what each record must bring."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rtk.core.attributes import Tabular
from rtk.core.stage import Stage
from rtk.errors import DataError
from rtk.io.fields import read_stamp
from rtk.io.readers import readers_for
from rtk.io.records import Reader, Record
from rtk.io.term_fields import first_tokens_reader
from rtk.io.values import ValuesReader
from rtk.runtime import stamps
from rtk.runtime.model import Model
from rtk.runtime.registry import stage_class
from rtk.runtime.steps import Step

TEXT_FIELDS = ("weights", "tokens", "text", "title")


@dataclass
class Plan:
    steps: Sequence[Step[Stage]]
    marks: list[str] | None
    """Those that a stamped record must bear, if it matters."""
    from_saved_model: bool = False
    lasting: bool = False
    """Whether records of other runs meet these in a model, so that none may depend on what its own run held."""
    leak_proof: bool = False
    """Whether to refuse records whose terms were selected with their own labels."""
    ignored: frozenset[str] = frozenset()
    """Fields that are not to be taken from the input."""

    def fields(self, wanted: Iterable[str] = ()) -> set[str]:
        """What the steps read, and then the caller, that no earlier step makes or invalidates."""
        needed: set[str] = set()
        settled = set(self.ignored)
        for step in self.steps:
            needed |= step.reads() - settled
            settled |= {step.stage.makes, *step.stage.invalidates}
        return needed | (set(wanted) - settled)

    def readers(self) -> dict[str, Reader]:
        first, last = self.steps[0].stage, self.steps[-1].stage
        other = "the model's training data" if self.from_saved_model else "the first record"
        segments_in_passing = "text" in first.reads() and first is not last
        needs_text = "wording" in last.reads() and not segments_in_passing

        @lru_cache(256)
        def check(stamp: str) -> None:
            if stamp and self.marks is not None:
                found = stamps.surviving(stamp.split(), type(first))
                if cause := stamps.difference(found, self.marks):
                    raise ValueError(f"prepared otherwise than {other}: {cause}")
                if self.lasting and (command := self._learnt_on_the_fly(found)):
                    raise ValueError(
                        f"`rtk {command}` learnt on the fly, so each run would prepare this record otherwise: "
                        f"learn the model from the output of `rtk {command} --save FILE`, and give later runs "
                        f"`rtk {command} --load FILE`"
                    )
            if self.leak_proof and stamps.OWN_LABEL in stamp.split():
                raise ValueError(
                    "`rtk select-features` chose this record's terms or columns with its own label, which would leak "
                    "into the score: select inside the folds, with `rtk classify --folds N --select METHOD`"
                )

        def read(record: Record) -> str:
            stamp: str = read_stamp(record)
            check(stamp)
            if segments_in_passing and not stamp and ("tokens" in record or "weights" in record):
                raise ValueError("it has its own `tokens` or `weights`, but the input began with raw text")
            if needs_text and stamp and "text" not in record and "title" not in record:
                raise ValueError(f"no `text` field, which {other} has, for character n-grams")
            return stamp

        readers = {"stamps": read} | readers_for(self.fields()) | self.values_readers()
        if first is last and (enough := first.terms_looked_at()):
            readers["tokens"] = first_tokens_reader(enough)
        return readers

    def values_readers(self) -> dict[str, Reader]:
        """Records must have the columns that the first stage knows."""
        first = self.steps[0]
        if "values" not in first.reads() or not isinstance(first.stage, Tabular):
            return {}
        needed = first.stage.needed_columns() if first.mode == "apply" else None
        return ValuesReader(first.stage.attributes, needed).readers()

    def _learnt_on_the_fly(self, marks: list[str]) -> str | None:
        commands = [stamps.command_of(mark) for mark in marks if mark.endswith(stamps.ON_THE_FLY)]
        if self.from_saved_model:  # Format 1 let in tolerance classes, which change little. Such a model goes on.
            commands = [command for command in commands if command != "tolerance"]
        return commands[0] if commands else None


class Planner:
    def __init__(self, first: Record) -> None:
        self.first = first
        self.holds = first.keys() & {"tokens", "weights"}
        if "tokens" in first and "upper" in first:
            self.holds.add("upper")
        self.marks = [mark for mark in stamps.stamp_of(first).split() if self._bears_out(mark)]

    def _bears_out(self, mark: str) -> bool:
        """Whether the record still has the work that the mark names, or something made from it."""
        maker = stamps.maker_of(mark)
        return maker is not None and not self.holds.isdisjoint([maker.makes, *maker.invalidates])

    def is_done(self, stage: Stage | type[Stage]) -> bool:
        """Whether the input is past this stage. That a field is there does not show that it was refined."""
        if stage.makes in self.holds and not stage.refines:
            return True
        return not self.holds.isdisjoint(stage.invalidates)

    def lacking(self, recipe: Iterable[Step[Stage]]) -> list[Step[Stage]]:
        """Of the steps that lead from raw text, those that this input still needs."""
        return [step for step in recipe if not self.is_done(step.stage)]

    def plan(self, model: Model[Stage]) -> Plan:
        """The steps of the model that this input still needs."""
        saved = model.path is not None
        if self.marks:
            done = self._done_by_stamp(model)
            return Plan(model.steps[done:], model.input_marks() + [step.mark for step in model.earlier[:done]], saved)
        if self.holds or not self.first or not model.input_marks():
            return Plan([*self.lacking(model.earlier), model.own], [], saved)
        segment = Step.learning(stage_class("segment", Stage)())
        if model.input_marks() == [segment.mark]:
            return Plan([segment, *model.steps], [], saved)
        stages = " | ".join(f"rtk {stamps.command_of(mark)}" for mark in model.stamp)
        raise DataError(
            f"{model.path}: the model learnt from the output of `{stages}`: prepare this input in the same way"
        )

    def _done_by_stamp(self, model: Model[Stage]) -> int:
        """How many of the model's earlier steps another process has already made."""
        if self.marks == model.stamp:
            return 0
        extra_marks = max(len(self.marks) - len(model.input_marks()), 0)
        candidates = model.earlier[:extra_marks]
        for place, step in enumerate(candidates):
            # What another process learnt on the fly is not what the model learnt, so the model does that again.
            if step.mark.endswith(stamps.ON_THE_FLY):
                return place
        return len(candidates)
