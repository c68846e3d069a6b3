"""The few largest of many numbers."""

from rtk.core.arrays import Array
from rtk.events.compiled import inner


@inner
def enter(values: Array, owners: Array, value: float, owner: int) -> None:
    """Put it into a list that runs from the largest down, after any equal to it. The last one drops out."""
    place = len(values) - 1
    if value > values[place]:
        while place > 0 and values[place - 1] < value:
            values[place], owners[place] = values[place - 1], owners[place - 1]
            place -= 1
        values[place], owners[place] = value, owner


@inner
def nth_largest(values: Array, rank: int) -> float:
    """Counting from 0, by Hoare's selection. It reorders the values."""
    low, high = 0, len(values) - 1
    while low < high:
        pivot, left, right = values[rank], low, high
        while left <= right:
            while values[left] > pivot:
                left += 1
            while values[right] < pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        if right < rank:
            low = left
        if rank < left:
            high = right
    found: float = values[rank]
    return found
