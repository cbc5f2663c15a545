"""Sorting in a kernel, where NumPy's sort would allocate."""

from __future__ import annotations

from bitmine.arrays import Array
from bitmine.compiled.jit import step


@step
def sort(values: Array, first: int, last: int) -> None:
    """Shell sort, which for a short run is insertion sort."""
    gap = (last - first) // 8 | 1
    while gap:
        for at in range(first + gap, last):
            moving, place = values[at], at
            while place >= first + gap and values[place - gap] > moving:
                values[place] = values[place - gap]
                place -= gap
            values[place] = moving
        gap = gap // 3 | 1 if gap > 1 else 0
