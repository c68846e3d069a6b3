"""Which events are one, after the merges that a user asked for."""

from collections.abc import Iterable, Sequence


def united(merges: Iterable[Sequence[int]]) -> dict[int, int]:
    """For each number in any merge, the one that survives: the smallest that a chain of merges joins it to."""
    joined_to: dict[int, int] = {}

    def survivor(number: int) -> int:
        while (smaller := joined_to.setdefault(number, number)) != number:
            joined_to[number] = joined_to[smaller]  # The next walk is half as long.
            number = joined_to[number]
        return number

    for events in merges:
        survivors = [survivor(number) for number in events]
        joined_to.update(dict.fromkeys(survivors, min(survivors, default=0)))
    return {number: survivor(number) for number in joined_to}
