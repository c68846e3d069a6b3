"""Records that are lost in the pipe between two stages that each keep a state.

When a pipeline is stopped, an earlier stage may have saved records that a later one never took, and `--resume` does
not send those again. The later stage can rule that out only if its input leads up to the last record that it took.
"""

from pathlib import Path

from rtk.core.stage import Stage
from rtk.io.files import beside
from rtk.runtime import stamps
from rtk.runtime.model import Model


def start_note(state: Path) -> Path:
    """Until the first checkpoint it shows that a pipe has been read from, and names the stage that fed it."""
    return beside(state, "starting")


class Gaps:
    """For a state that reads from a pipe. It must be made before anything is read."""

    def __init__(self, state: Path, has_records: bool) -> None:
        self._has_records = has_records
        self._state, self._note = state, start_note(state)
        self._began_before = not has_records and self._note.exists()
        if not has_records:
            self._note.touch()

    def error_for(self, model: Model[Stage]) -> str:
        """The refusal for input that does not lead up to the state's last record; empty if any input will do."""
        learners = [stamps.command_of(mark) for mark in model.stamp if mark.endswith(stamps.ON_THE_FLY)]
        earlier = learners[-1] if learners else ""
        remedy = "or give each stage --output, and the next one that file"
        if self._began_before:
            earlier = earlier or self._note.read_text()
            remedy += f" (to start afresh, remove every state and {self._note.name})"
        elif not self._has_records:
            if earlier:
                self._note.write_text(earlier)
            else:
                self._note.unlink(missing_ok=True)
            return ""
        if not earlier:
            return ""
        return (
            f"the input does not take up where {self._state} stopped, so records from `rtk {earlier}` may have been "
            f"lost in the pipe: leave that stage out and keep one state, in the last command; {remedy}"
        )
