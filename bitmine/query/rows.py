"""Baskets as rows of columns, recovered from the bitmaps, and the two loops that count in them.

Rows lie end to end, each closed by an end mark: the number of columns. So counting and projecting
are flat loops over cells, with no branch at the end of a row to mispredict.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array, aligned, offsets_of
from bitmine.compiled import Record, kernel, step, sweep
from bitmine.compiled.lanes import HALF_LANES, halves_below, load, lowest_bit, prefetch, splat, store
from bitmine.store.unpack import Listed, Serialized, unpack_tids

STRIDE = 2 * HALF_LANES  # cells copied at a time; buffers end in this much slack
BLOCK = 64  # rows gathered at a time: they stay in the cache to be tallied, and fill a word of a bit matrix
SHORT_ROW = 7  # cells on average, below which nearly every row fits one vector
COLUMNS_PER_CELL = 8  # that vectors sweep in the time that one cell is visited
CACHED_ROWS, LINES_PER_VISIT = 1 << 14, 16  # to a block of `recover_rows`, and to each column in it


class RowTable(Record):
    """The sizes of a table of rows, and where its parts lie in one array."""

    columns: int
    rows: int
    size: int  # cells, end marks included
    longest: int  # cells in the longest row, at most
    cells: int
    starts: int  # where each row begins among the cells
    heads: int  # where each column begins among the holders
    holders: int  # the rows that hold each column
    owners: int  # each row's customer, if they are counted


class Rows(NamedTuple):
    data: Array
    table: Array  # one RowTable

    def part(self, name: str, size: int | None) -> Array:
        return self.data[self.table[name][0] :][:size]


class Tallies(NamedTuple):
    zeros: Array  # a counter for each column, zero between uses
    frequent: Array
    counts: Array

    @staticmethod
    def of_width(columns: int) -> Tallies:
        zeros = aligned(columns + 64, np.int32)
        zeros[:] = 0
        return Tallies(zeros, *np.empty((2, columns + 2), np.int32))


def recover_rows(tidsets: Serialized | Listed, counts: Array, baskets: int, owners: Array) -> Rows:
    """Turn the columns' tidsets into rows, in which the columns ascend."""
    columns, lines = len(counts), int(counts.sum())
    *parts, end = offsets_of([lines + baskets + STRIDE, baskets + 1, columns + 1, lines, len(owners)]).tolist()
    rows = Rows(np.empty(end, np.int32), np.array([(columns, baskets, lines + baskets, 0, *parts)], RowTable.dtype))
    heads, holders = rows.part("heads", columns + 1), rows.part("holders", lines)
    heads[:], rows.part("owners", len(owners))[:] = offsets_of(counts), owners
    unpack_tids(tidsets, baskets, heads, holders)
    starts, cells = rows.part("starts", baskets + 1), rows.part("cells", lines + baskets)
    starts[0] = 0
    cursors = heads[:-1].copy()
    # A block of rows stays in the cache while every column is dealt into it.
    block = max(CACHED_ROWS, LINES_PER_VISIT * columns * baskets // max(lines, 1))
    for first in range(0, baskets, block):
        longest = _transpose(heads, holders, cursors, starts, cells, first, min(first + block, baskets))
        rows.table["longest"] = max(longest, rows.table["longest"][0])
    return rows


@kernel
def _transpose(heads: Array, holders: Array, cursors: Array, starts: Array, cells: Array, first: int, last: int) -> int:
    """Write the rows from `first` to `last`, and return the length of the longest."""
    for row in range(first, last):
        starts[row + 1] = 1
    for column in range(len(cursors)):
        at, end = np.int64(cursors[column]), heads[column + 1]
        while at < end and holders[at] < last:
            starts[holders[at] + 1] += 1
            at += 1
    longest, position = 0, np.int64(starts[first])
    for row in range(first, last):
        length = starts[row + 1]
        starts[row + 1] = position  # moves to the end of the row as it fills
        position += length
        longest = max(longest, length)
    for column in range(len(cursors)):
        at, end = np.int64(cursors[column]), heads[column + 1]
        while at < end and holders[at] < last:
            row = holders[at] + 1
            cells[starts[row]] = column
            starts[row] += 1
            at += 1
        cursors[column] = at
    for row in range(first, last):
        cells[starts[row + 1]] = len(cursors)
        starts[row + 1] += 1
    return longest


@step
def copy_cells(source: Array, first: int, length: int, out: Array, at: int, stride: int = STRIDE) -> None:
    """Copy whole vectors, and so more than was asked: most rows take one turn of the loop."""
    copied = 0
    while True:
        store(out, at + copied, load(source, first + copied))
        if stride > HALF_LANES:
            store(out, at + copied + HALF_LANES, load(source, first + copied + HALF_LANES))
        copied += stride
        if copied >= length:
            return


@step
def gather(data: Array, table: RowTable, holders: Array, first: int, last: int, out: Array, end: int) -> int:
    """Copy a block of the rows `holders[first:last]` to `out[end:]`, and return the new end."""
    starts, cells = table.starts, table.cells
    stride = HALF_LANES if table.size < SHORT_ROW * table.rows else STRIDE
    for holder in range(first, min(first + BLOCK, last)):
        later = cells + data[starts + holders[min(holder + BLOCK // 2, last - 1)]]
        prefetch(data, later)
        prefetch(data, later + HALF_LANES)
        row = starts + holders[holder]
        length = data[row + 1] - data[row]
        copy_cells(data, cells + data[row], length, out, end, stride)
        end += length
    return end


@sweep
def tally(cells: Array, first: int, last: int, tallies: Tallies) -> None:
    zeros = tallies.zeros
    for at in range(first, last):
        zeros[cells[at]] += 1


@sweep
def take_frequent(cells: Array, first: int, last: int, columns: int, min_count: int, tallies: Tallies) -> int:
    """List the columns that reach `min_count` in the tallied cells, clear the tallies, and return how many do."""
    zeros, frequent, counts, found = tallies.zeros, tallies.frequent, tallies.counts, 0
    # Collect and clear by whichever is quicker: the columns, or the cells that touched them.
    if columns < COLUMNS_PER_CELL * (last - first):
        return _sweep_columns(tallies, columns + 1, min_count)
    for at in range(first, last):
        column = cells[at]
        count, zeros[column] = zeros[column], 0
        frequent[found], counts[found] = column, count
        found += count >= min_count
    return found


@step
def _sweep_columns(tallies: Tallies, columns: int, min_count: int) -> int:
    zeros, frequent, counts, found = tallies.zeros, tallies.frequent, tallies.counts, 0
    for first in range(0, columns, 64):
        rare = 0
        for at in range(0, 64, HALF_LANES):
            rare |= halves_below(load(zeros, first + at), min_count) << at
        others = ~rare
        while others:
            frequent[found] = column = first + lowest_bit(others)
            counts[found] = zeros[column]
            found, others = found + 1, others & others - 1
        for at in range(0, 64, HALF_LANES):
            store(zeros, first + at, splat(0))
    return found
