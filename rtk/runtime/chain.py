"""Which earlier stages `detect` and `classify` must run themselves, given their input."""

from pathlib import Path

from rtk.errors import DataError
from rtk.io.records import Reader, Record
from rtk.runtime import stamps
from rtk.runtime.model import Model
from rtk.runtime.steps import Step, readers_of
from rtk.text.segmenter import Segmenter

TEXT_FIELDS = ("weights", "tokens", "text", "title")


def done_by_fields(record: Record) -> set[str]:
    """The stages whose work a record already holds."""
    if "weights" in record:
        return set(stamps.ORDER)
    if "tokens" in record:
        return set(stamps.ORDER[: 3 if "upper" in record else 1])
    return set()


def marks_of(record: Record) -> list[str]:
    """Those of its stamp whose fields it still has."""
    done = done_by_fields(record) | ({"select-features"} if "tokens" in record else set())
    return [mark for mark in stamps.surviving(stamps.stamp_of(record), None) if stamps.command_of(mark) in done]


def input_marks(model: Model) -> list[str]:
    """The marks that matter in the input of the model's first step."""
    return stamps.surviving(" ".join(model.stamp), model.steps[0].stage.command)


def remaining(model: Model, record: Record, path: Path | None) -> tuple[list[Step], list[str]]:
    """The model's steps that such records still need, and the marks that they must bear."""
    marks, start, earlier = marks_of(record), input_marks(model), model.steps[:-1]
    if marks:
        done = 0 if marks == model.stamp else min(max(len(marks) - len(start), 0), len(earlier))
        # What another process learnt on the fly is not what the model learnt, so the model does that again.
        done = next((at for at in range(done) if earlier[at].mark.endswith(stamps.ON_THE_FLY)), done)
        return model.steps[done:], start + [step.mark for step in earlier[:done]]
    held = done_by_fields(record)
    if held or not start or not record:
        return [step for step in model.steps if step.stage.command not in held], []
    segment = Step.learning(Segmenter())
    if start == [segment.mark]:
        return [segment, *model.steps], []
    stages = " | ".join(f"rtk {stamps.command_of(mark)}" for mark in model.stamp)
    raise DataError(f"{path}: the model learnt from the output of `{stages}`: prepare this input in the same way")


def chain_readers(
    steps: list[Step], expected: list[str], saved: bool, width: int | None = None, leak_proof: bool = False
) -> dict[str, Reader]:
    other = "the model's training data" if saved else "the first record"
    check = stamps.stamp_reader(steps[0].stage.command, expected, other, leak_proof)
    segments = steps[0].stage.command == "segment"
    needs_text = "wording" in steps[-1].stage.reads() and not segments

    def read(record: Record) -> str:
        stamp: str = check(record)
        if segments and not stamp and ("tokens" in record or "weights" in record):
            raise ValueError("it has its own `tokens` or `weights`, but the input began with raw text")
        if needs_text and stamp and "text" not in record and "title" not in record:
            raise ValueError(f"no `text` field, which {other} has, for character n-grams")
        return stamp

    return {"stamps": read} | readers_of(steps, width)
