"""Counting in a bit matrix: a count is the weighted popcount of a mask and a column."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.compiled import step
from bitmine.compiled.lanes import LANES, Lanes, at_least, load, pair_sums, popcount, splat, store, total, with_lane
from bitmine.strategies.packed.forms import Table
from bitmine.strategies.packed.space import COLUMN

_FALLING = -np.arange(LANES)  # compared with a number, it picks out the first lanes


class Matrix(NamedTuple):
    """A table's fields as plain values, which stay in registers."""

    words: Array
    first: int
    width: int  # 1, or whole vectors
    shifts: int
    base: int


@step
def matrix_of(words: Array, table: Table) -> Matrix:
    return Matrix(words, table.matrix, table.width, table.shifts, table.base)


@step
def column_of(matrix: Matrix, entry: int) -> int:
    return matrix.first + (entry & COLUMN) * matrix.width


@step
def first_rows(rows: int) -> int:
    """A word's mask of so many rows, as far as it has them."""
    return -1 if rows >= 64 else (1 << max(rows, 0)) - 1


@step
def weights(matrix: Matrix, rows: Lanes, at: int) -> Lanes:
    """Of some rows of the vector at word `at`."""
    return popcount(rows) << load(matrix.words, matrix.shifts + at)


@step
def count_entries(matrix: Matrix, mask: int, entries: Array, at: int, end: int) -> Lanes:
    """The weight of the mask's rows in the columns of a vector of entries. From `end` on it is zero."""
    if matrix.width == 1:
        columns = splat(0)
        for lane in range(LANES):
            columns = with_lane(columns, lane, matrix.words[matrix.first + (entries[min(at + lane, end - 1)] & COLUMN)])
        counts = popcount(columns & splat(matrix.words[mask]))
    else:
        first = _weigh_four(matrix, mask, entries, at, end)
        second = _weigh_four(matrix, mask, entries, at + 4, end) if at + 4 < end else first
        counts = pair_sums(first, second, 1) + splat(matrix.base)
    return counts & at_least(load(_FALLING, 0), at - end + 1)


@step
def _weigh_four(matrix: Matrix, mask: int, entries: Array, at: int, end: int) -> Lanes:
    """Each count in two parts, side by side."""
    first = _weigh_two(matrix, mask, entries, at, end)
    return pair_sums(first, _weigh_two(matrix, mask, entries, at + 2, end) if at + 2 < end else first, 2)


@step
def _weigh_two(matrix: Matrix, mask: int, entries: Array, at: int, end: int) -> Lanes:
    """Each count in four parts. The columns share the loads of the mask and its weights."""
    words, left, right = matrix.words, column_of(matrix, entries[at]), column_of(matrix, entries[min(at + 1, end - 1)])
    lefts = rights = splat(0)
    word = 0
    while True:
        rows = load(words, mask + word)
        lefts = lefts + weights(matrix, rows & load(words, left + word), word)
        rights = rights + weights(matrix, rows & load(words, right + word), word)
        word += LANES
        if word == matrix.width:
            return pair_sums(lefts, rights, 4)


@step
def weight_of(matrix: Matrix, mask: int) -> int:
    if matrix.width == 1:
        return popcount(matrix.words[mask])
    weight = splat(0)
    for word in range(0, matrix.width, LANES):
        weight = weight + weights(matrix, load(matrix.words, mask + word), word)
    return matrix.base + total(weight)


@step
def rows_in(matrix: Matrix, mask: int) -> int:
    """Whatever their weight, in a matrix of whole vectors."""
    rows = splat(0)
    for at in range(0, matrix.width, LANES):
        rows = rows + popcount(load(matrix.words, mask + at))
    return total(rows)


@step
def intersect(matrix: Matrix, mask: int, entries: tuple[int, int], out: int) -> None:
    """Columns go two at a time, and an odd one goes with itself."""
    intersect_band(matrix, mask, entries, out, 0, matrix.width)


@step
def intersect_band(matrix: Matrix, mask: int, entries: tuple[int, int], out: int, at: int, end: int) -> None:
    """Only the words from `at` to `end`."""
    words, left, right = matrix.words, column_of(matrix, entries[0]), column_of(matrix, entries[1])
    if matrix.width == 1:
        words[out] = words[mask] & words[left] & words[right]
        return
    while True:
        store(words, out + at, load(words, mask + at) & load(words, left + at) & load(words, right + at))
        at += LANES
        if at == end:
            return
