"""Baskets as rows of columns, recovered from the bitmaps, and the two loops that count in them.

Rows lie end to end, each closed by an end mark: the number of columns. So counting and projecting
are flat loops over cells, with no branch at the end of a row to mispredict.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from bitmine.arrays import Array, offsets_of
from bitmine.compiled import kernel, record, step, sweep
from bitmine.compiled.lanes import HALF_LANES, load, store
from bitmine.search.query import Query
from bitmine.store.store import tids_of

STRIDE = 2 * HALF_LANES  # cells copied at a time; buffers end in this much slack

# The sizes of a table of rows, and where its parts lie in one array.
ROW_FIELDS = (
    "columns",
    "rows",
    "size",  # cells, end marks included
    "longest",  # cells in the longest row, at most
    "cells",
    "starts",  # where each row begins among the cells
    "heads",  # where each column begins among the holders
    "holders",  # the rows that hold each column
    "owners",  # each row's customer, if they are counted
)
ROW_TABLE = record(*ROW_FIELDS)


class Rows(NamedTuple):
    data: Array
    table: Array  # one ROW_TABLE

    def part(self, name: str, size: int) -> Array:
        return self.data[self.table[name][0] :][:size]


class Tallies(NamedTuple):
    zeros: Array  # a counter for each column, zero between uses
    frequent: Array
    counts: Array

    @staticmethod
    def of_width(columns: int) -> Tallies:
        return Tallies(*np.zeros((3, columns + 2), np.int32))


def recover_rows(query: Query) -> Rows:
    """Turn the query's tidsets into rows, in which the columns ascend."""
    baskets, columns, lines = len(query.store), len(query.items), int(query.counts.sum())
    owners = baskets if query.min_customers else 0
    *parts, end = offsets_of([lines + baskets + STRIDE, baskets + 1, columns + 1, lines, owners]).tolist()
    rows = Rows(np.empty(end, np.int32), np.array([(columns, baskets, lines + baskets, 0, *parts)], ROW_TABLE))
    heads, holders = rows.part("heads", columns + 1), rows.part("holders", lines)
    heads[:] = offsets_of(query.counts)
    for first in range(0, columns, 1024):  # in pieces, to hold no second copy
        piece = tids_of(query.tidsets[first : first + 1024])
        holders[heads[first] :][: len(piece)] = piece
    if owners and query.store.details.customers:
        rows.part("owners", owners)[:] = query.store.details.customers.codes
    starts, cells = rows.part("starts", baskets + 1), rows.part("cells", lines + baskets)
    starts[0] = 0
    cursors = heads[:-1].copy()
    # A block of rows stays in the cache while every column is dealt into it.
    block = max(1 << 14, 16 * columns * baskets // max(lines, 1))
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
def gather(data: Array, table: Any, holders: Array, first: int, last: int, out: Array, at: int) -> int:
    """Copy the rows `holders[first:last]` to `out[at:]`, and return the number of cells."""
    starts, cells, end = table.starts, table.cells, at
    for holder in range(first, last):
        row = starts + holders[holder]
        length = data[row + 1] - data[row]
        copy_cells(data, cells + data[row], length, out, end)
        end += length
    return end - at


@sweep
def tally(cells: Array, first: int, last: int, columns: int, min_count: int, tallies: Tallies) -> int:
    """Count the cells. List the columns that reach `min_count` in `tallies`, and return how many do."""
    zeros, frequent, counts, found = tallies.zeros, tallies.frequent, tallies.counts, 0
    for at in range(first, last):
        zeros[cells[at]] += 1
    # Collect and clear by whichever is shorter: the columns, or the cells that touched them.
    if columns < last - first:
        for column in range(columns + 1):
            count, zeros[column] = zeros[column], 0
            frequent[found], counts[found] = column, count
            found += count >= min_count
    else:
        for at in range(first, last):
            column = cells[at]
            count, zeros[column] = zeros[column], 0
            frequent[found], counts[found] = column, count
            found += count >= min_count
    return found
