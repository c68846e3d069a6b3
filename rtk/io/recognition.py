"""Which lines of its input a state has seen, for `--resume`."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from rtk.errors import DataError
from rtk.io.lines import Chunk
from rtk.io.marks import MARK_BYTES, Stretch

_ENOUGH_IN_ORDER = 8
"""So many records before the last that the state took show that a source has the same order."""


class _Marks:
    """A bag of marks, in two arrays: a dictionary would take ten times the room."""

    def __init__(self, marks: bytes) -> None:
        self._keys, self._counts = np.unique(np.frombuffer(marks, np.uint64), return_counts=True)

    def places(self, marks: list[bytes]) -> list[int]:
        """Where each is kept, or -1."""
        if not len(self._keys):
            return [-1] * len(marks)
        keys = np.frombuffer(b"".join(mark.ljust(MARK_BYTES) for mark in marks), np.uint64)
        places = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        found: list[int] = np.where(self._keys[places] == keys, places, -1).tolist()
        return found

    def take(self, place: int) -> bool:
        """Use up one copy, if any is left."""
        if place < 0 or not self._counts[place]:
            return False
        self._counts[place] -= 1
        return True


class Recogniser:
    """A record is skipped as often as the state took it, so a feed's own repeats count as in an unbroken run."""

    def __init__(
        self,
        recent: bytes,
        older: bytes,
        stretches: Iterable[Stretch],
        notify: Callable[[str], None],
        gap_error: str,
        change_error: str,
    ) -> None:
        """Each error, if there is one, is how the input is refused.

        `gap_error`: unless it leads up to the last record that the state took.
        `change_error`: if it has unknown records among known ones.
        """
        self._recent, self._older, self._notify = bytearray(recent), _Marks(older), notify
        self._stretches = {stretch.first: stretch for stretch in stretches}
        self._gap_error, self._skipped_any = gap_error, False
        self._change_error = change_error
        self._expected: Stretch | None = None
        self._start_source("")

    @cached_property
    def _unsent(self) -> _Marks:
        """It is first needed after the replayed chunks, which add to it."""
        return _Marks(bytes(self._recent))

    def _start_source(self, name: str) -> None:
        self._name = name
        self._last_skipped: deque[bytes] = deque(maxlen=_ENOUGH_IN_ORDER)
        self._brought_new = self._caught_up = self._noticed = False
        self._resent = Stretch()

    def end_input(self) -> None:
        self._end_source()
        if self._gap_error and not self._skipped_any:
            raise DataError(self._gap_error)

    def _end_source(self) -> None:
        if self._expected:
            raise self._mismatch(f"it ends before the {self._expected.records} records that the state saw")

    def seen(self, chunk: Chunk, marks: list[bytes]) -> list[bool]:
        """For each line, whether to skip it. `marks` has one for each."""
        if chunk.replayed:
            self._recent += b"".join(marks)
            return []
        if chunk.starts_source:
            self._end_source()
            self._start_source(chunk.name)
        if not marks:
            return []
        rows = enumerate(zip(marks, self._unsent.places(marks), self._older.places(marks)), chunk.number)
        return [bool(mark) and self._is_seen(number, mark, place, older >= 0) for number, (mark, place, older) in rows]

    def _is_seen(self, number: int, mark: bytes, place: int, is_older: bool) -> bool:
        if not self._expected and (stretch := self._stretches.pop(mark, None)):
            self._caught_up = False  # An earlier source begins again, as in `cat feed feed.1`.
            if place < 0 or stretch.records * MARK_BYTES > len(self._recent):
                if self._brought_new:
                    raise self._too_old(number)
                self._expected, self._resent = stretch, Stretch()
        if self._expected:
            self._unsent.take(place)
            self._check_against(self._expected, mark)
        elif self._caught_up:
            return False
        elif not self._unsent.take(place):
            if is_older and place < 0:
                raise self._too_old(number)
            if not self._brought_new:
                self._meet_first_new(number)
            return False
        if self._brought_new and self._change_error:
            raise DataError(f"{self._name}: line {number}: {self._change_error}")
        if self._brought_new and not self._noticed:
            self._noticed = True
            self._notify(f"{self._name}: line {number}: skipping records that the state has seen, among new ones")
        self._last_skipped.append(mark)
        self._skipped_any = True
        return True

    def _check_against(self, expected: Stretch, mark: bytes) -> None:
        """Records that are too old to be known one by one are known by their count and checksum."""
        self._resent.extend(mark)
        if self._resent.records == expected.records:
            if self._resent != expected:
                raise self._mismatch(f"the first {expected.records} records differ from what the state saw")
            self._expected = None

    def _meet_first_new(self, number: int) -> None:
        """A source that led up to the end of what the state took is the same feed going on, and all the rest is new."""
        self._brought_new = True
        led_up = bool(self._last_skipped) and self._recent.endswith(b"".join(self._last_skipped))
        # One or two records may lead up by chance, in a source that sends its records in another order each time.
        self._caught_up = led_up and len(self._last_skipped) >= min(_ENOUGH_IN_ORDER, len(self._recent) // MARK_BYTES)
        if self._gap_error and not led_up:
            raise DataError(f"{self._name}: line {number}: {self._gap_error}")
        if self._change_error and self._last_skipped and not led_up:
            raise DataError(f"{self._name}: line {number}: {self._change_error}")
        self._gap_error = ""
        if self._recent and not self._last_skipped:
            self._notify(f"{self._name} is a new source to this state: it begins with an unknown record")

    def _too_old(self, number: int) -> DataError:
        known = len(self._recent) // MARK_BYTES
        return DataError(
            f"{self._name}: line {number}: the state has seen this record, but knows only its last {known} one by "
            "one: start the source among those"
        )

    def _mismatch(self, cause: str) -> DataError:
        known = len(self._recent) // MARK_BYTES
        return DataError(f"{self._name}: {cause}: give it whole and unchanged, or start it among the last {known}")
