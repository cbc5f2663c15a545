"""Counting in a bit matrix: a count is the weighted popcount of a mask and a column."""

from __future__ import annotations

from typing import Any, NamedTuple

from bitmine.arrays import Array
from bitmine.compiled import step
from bitmine.compiled.lanes import LANES, Lanes, load, popcount, splat, store, total
from bitmine.strategies.packed.space import COLUMN

Pair = tuple[int, int]  # columns go two at a time, and an odd one goes with itself


class Matrix(NamedTuple):
    """A table's fields as plain values, which stay in registers."""

    words: Array
    first: int
    width: int  # 1, or whole vectors
    shifts: int
    base: int


@step
def matrix_of(words: Array, table: Any) -> Matrix:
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
def count_pair(matrix: Matrix, mask: int, entries: Pair) -> Pair:
    """The weight of the mask's rows in each of two columns, which share the loads and the sum across lanes."""
    return _weigh(matrix, mask, column_of(matrix, entries[0]), column_of(matrix, entries[1]))


@step
def weight_of(matrix: Matrix, mask: int) -> int:
    return _weigh(matrix, mask, mask, mask)[0]


@step
def _weigh(matrix: Matrix, mask: int, left: int, right: int) -> Pair:
    words = matrix.words
    if matrix.width == 1:
        return popcount(words[mask] & words[left]), popcount(words[mask] & words[right])
    lefts = rights = splat(0)
    at = 0
    while True:
        rows = load(words, mask + at)
        lefts = lefts + weights(matrix, rows & load(words, left + at), at)
        rights = rights + weights(matrix, rows & load(words, right + at), at)
        at += LANES
        if at == matrix.width:
            both = total(lefts | rights << splat(32))
            return matrix.base + (both & 0xFFFFFFFF), matrix.base + (both >> 32)


@step
def rows_in(matrix: Matrix, mask: int) -> int:
    """Whatever their weight, in a matrix of whole vectors."""
    rows = splat(0)
    for at in range(0, matrix.width, LANES):
        rows = rows + popcount(load(matrix.words, mask + at))
    return total(rows)


@step
def intersect(matrix: Matrix, mask: int, entries: Pair, out: int) -> None:
    words, left, right = matrix.words, column_of(matrix, entries[0]), column_of(matrix, entries[1])
    if matrix.width == 1:
        words[out] = words[mask] & words[left] & words[right]
        return
    at = 0
    while True:
        store(words, out + at, load(words, mask + at) & load(words, left + at) & load(words, right + at))
        at += LANES
        if at == matrix.width:
            return
