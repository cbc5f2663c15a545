"""Lines of plain integers, parsed by a kernel: on sparse data, reading would otherwise take as long as mining."""

from __future__ import annotations

import numpy as np

from bitmine.arrays import Array
from bitmine.compiled import kernel, step
from bitmine.compiled.lanes import select

ZERO, SPACE, TAB, NEWLINE = b"0 \t\n"
LARGEST = 10**17  # past this, one more digit might not fit


def plain_integers(chunk: str) -> tuple[Array, Array] | None:
    """The numbers, and how many are on each line. None if anything else is there, be it a sign or a leading zero."""
    text = np.frombuffer((chunk if chunk.endswith("\n") else f"{chunk}\n").encode("ascii", "replace"), np.uint8)
    numbers, ends = np.empty(len(text) // 2 + 1, np.int64), np.empty(len(text) + 1, np.int32)
    lines = _parse(text, numbers, ends)
    if lines < 0:
        return None
    numbers = numbers[: ends[lines - 1]]
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0))), np.diff(ends[:lines], prepend=0)


@kernel
def _parse(text: Array, numbers: Array, ends: Array) -> int:
    """With no branch: where a number ends can't be predicted. Returns the lines, or -1."""
    size = lines = number = was_digit = faults = 0
    for at in range(len(text)):
        byte = text[at] & 0xFF
        digit = (byte >= ZERO) & (byte < ZERO + 10)
        faults |= select(digit, was_digit & (number == 0) | (number > LARGEST), _is_no_space(byte))
        numbers[size] = number
        size += was_digit > digit
        number, was_digit = select(digit, 10 * number + byte - ZERO, 0), digit & 1
        ends[lines] = size
        lines += byte == NEWLINE
    return -1 if faults else lines


@step
def _is_no_space(byte: int) -> bool:
    return (byte != SPACE) & (byte != NEWLINE) & (byte != TAB)
