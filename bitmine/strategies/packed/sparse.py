"""A branch on lists of rows, for nodes whose bit matrix would be nearly empty.

The columns of such a table are in the order of its node's entries: excluded items, then candidates.
So the columns before a branch are excluded from it, and those after it are its candidates.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from bitmine.arrays import Array
from bitmine.compiled import step, sweep
from bitmine.compiled.lanes import LANES
from bitmine.compiled.sorting import sort
from bitmine.query.rows import BLOCK, gather, take_frequent, tally
from bitmine.ranking.bounds import breadth_needed
from bitmine.ranking.goal import FREQUENT, Goal
from bitmine.strategies.packed.breadth import BROADEST
from bitmine.strategies.packed.matrix import first_rows
from bitmine.strategies.packed.space import (
    COLUMN,
    Space,
    absorber,
    count_of,
    entry,
    holders_of,
    is_new_customer,
    item_of,
    set_absorbed,
)
from bitmine.strategies.packed.table import BITS, GATHERED, ROWS, SHARED

MATRIX_BUDGET = 1 << 24  # words; a larger table stays in rows until a branch is small enough


@step
def matrix_width(rows: int, columns: int, cells: int, branch_rows: float) -> int:
    """The words to a column if a typical branch is cheaper on a bit matrix than on rows, or else 0.

    The costs are measured cycles, with the subtree's share.
    """
    width = 1 if rows <= 64 else (rows + 511) // 512 * LANES
    width += LANES * (width % 64 == 0)  # or the columns would crowd into a few sets of the cache
    on_bits = columns * (2.0 if width == 1 else 4 + 5 * width / LANES)
    on_rows = 400 + branch_rows * (6 + 2.5 * cells / rows)
    return width if on_bits < on_rows and columns * width < min(MATRIX_BUDGET, 4096 + 2 * cells) else 0


@step
def collect(
    space: Space, rules: Any, data: Array, source: Any, holders: Array, first: int, node: Any, table: Any
) -> int:
    """Gather the node's rows of `source`, in `data`, into `table` and tally them. Returns the frequent columns."""
    cells, last = space.cells, first + node.count
    table.layout, table.rows, table.longest = GATHERED, node.count, source.longest
    table.owners = starts = node.cells_top
    for holder in range(first, last if rules.min_customers else first):
        cells[starts] = data[source.owners + holders[holder]]
        starts += 1
    table.starts = starts  # of each block
    table.cells = cells[starts] = end = starts + node.count // BLOCK + 2
    for block in range(first, last, BLOCK):
        start, end = end, gather(data, source, holders, block, last, cells, end)
        tally(cells, start, end, space.tallies)
        starts += 1
        cells[starts] = end
    node.cells_top, table.size = end, end - table.cells
    space.run[0].work += 100 + 8 * table.rows + 2 * table.size
    return take_frequent(cells, table.cells, end, source.columns, rules.min_count, space.tallies)


@step
def combine(space: Space, goal: Goal, source: Any, column: int, child: Any, table: Any) -> bool:
    """Fill in the child that adds `column`. False if it can't hold a result."""
    rules = goal.rules[0]
    data, start, child.count = holders_of(space, source, column)
    holders = data
    needed = breadth_needed(goal.ranker) if source.layout == SHARED and len(space.breadths) else 0
    if needed > 1:
        holders, start = space.cells, _keep_broad_rows(space, source, start, child, min(needed, BROADEST))
        if child.count < rules.min_count:
            return False
    found = collect(space, rules, data, source, holders, start, child, table)
    entries, tallies = space.entries, space.tallies
    optional, full, alive = rules.target == FREQUENT, child.count, True
    first = end = child.first + found + 1
    child.cursor = first
    into, length, most = absorber(space, optional, child)
    for at in range(found):
        other, count = tallies.frequent[at], tallies.counts[at]
        later, earlier = (other > column) & (other < source.columns), (other < column) & (not optional)
        absorbed = later & (count == full) & (length < most)
        alive &= not (earlier & (count == full))
        into[length] = item_of(space, source.items, other)
        entries[end] = entries[first - 1] = entry(other, count)
        length += absorbed
        end += later ^ absorbed
        first -= earlier
    set_absorbed(optional, child, length)
    child.first, child.end = first, end
    space.run[0].intersections += found
    space.run[0].work += 8 * found
    return alive


@step
def _keep_broad_rows(space: Space, source: Any, start: int, child: Any, needed: int) -> int:
    """List the child's baskets that span enough top categories, and return where.

    No other basket holds a set that clears the bar, so the counts of such sets and of their supersets stand.
    """
    first = end = child.cells_top
    breadths = space.breadths[start - source.holders :]
    for at in range(child.count):
        space.cells[end] = space.shared[start + at]
        end += breadths[at] >= needed
    space.run[0].work += child.count
    child.count, child.cells_top = end - first, end
    return first


@step
def customers(space: Space, table: Any, enough: int) -> int:
    """The distinct customers of gathered rows, up to `enough`."""
    found = row = 0
    while found < enough and row < table.rows:
        found += is_new_customer(space, space.cells[table.owners + row])
        row += 1
    return found


@step
def adopt(space: Space, node: Any, index: int) -> None:
    """Make the gathered table the node's own, and choose how it will be laid out."""
    table = space.tables[index]
    table.source, table.columns = node.table, node.end - node.first
    node.table = index
    cells = branch_rows = 0
    for at in range(node.first, node.end):
        cells += count_of(space.entries[at])
        branch_rows += count_of(space.entries[at]) * (at >= node.cursor)
    table.width = matrix_width(table.rows, table.columns, cells, branch_rows / (node.end - node.cursor))


@step
def lay_out(space: Space, node: Any, table: Any, reorder: bool) -> None:
    """Keep only the node's columns in its gathered rows, and index them for branching."""
    source = space.tables[table.source]
    space.run[0].work += 100 + 2 * table.size + table.columns * (10 + 2 * table.width)
    if table.width:
        _scatter(space, node, source, table)
        _rename_entries(space, node, source, table)
    else:
        if reorder:
            sort(space.entries, node.cursor, node.end)
        _project(space, node, source, table)
        _rename_entries(space, node, source, table)
        _deliver(space, node, table)
        space.run[0].work += 2 * table.size
    node.born = space.run[0].work


@step
def _rename_entries(space: Space, node: Any, source: Any, table: Any) -> None:
    """Number the columns by their entries."""
    table.items = items = table.cells + table.size
    node.cells_top = items + table.columns
    for column in range(table.columns):
        old = space.entries[node.first + column]
        space.cells[items + column] = item_of(space, source.items, old)
        space.entries[node.first + column] = entry(column, count_of(old))


@sweep
def _project(space: Space, node: Any, source: Any, table: Any) -> None:
    """Give the cells their new columns, and drop those of all others."""
    cells, entries, renumbered, end = space.cells, space.entries, space.renumbered, table.cells
    for column in range(table.columns):
        renumbered[entries[node.first + column] & COLUMN] = column
    renumbered[source.columns] = table.columns
    for at in range(table.cells, table.cells + table.size):
        column = renumbered[cells[at]]
        cells[end] = column
        end += column >= 0
    table.size, renumbered[source.columns] = end - table.cells, -1
    for column in range(table.columns):
        renumbered[entries[node.first + column] & COLUMN] = -1


@step
def _scatter(space: Space, node: Any, source: Any, table: Any) -> None:
    """Set a bit for each cell, a word of rows at a time. The words of other columns get bits too, and are ignored."""
    words, entries, marks, width = space.words, space.entries, space.marks, table.width
    first, columns, matrix = node.first, table.columns, node.words_top
    table.layout, table.matrix, table.heavy, table.base = BITS, matrix, 0, 0
    node.mask = mask = matrix + columns * width
    table.shifts = mask + width
    node.words_top = (table.shifts + width + LANES - 1) & -LANES
    for column in range(columns):
        marks[entries[first + column] & COLUMN] = 0
    for word in range(width):
        rows = table.rows - BLOCK * word
        if rows > 0:
            _mark_rows(space, source.columns, space.cells[table.starts + word], space.cells[table.starts + word + 1])
        for column in range(columns):
            old = entries[first + column] & COLUMN
            words[matrix + column * width + word], marks[old] = marks[old], 0
        words[mask + word], words[mask + width + word] = first_rows(rows), 0


@sweep
def _mark_rows(space: Space, end_mark: int, first: int, last: int) -> None:
    cells, marks, bit = space.cells, space.marks, 1
    for at in range(np.int64(first), last):
        column = cells[at]
        marks[column] |= bit
        bit <<= column + ((1 << 31) - end_mark) >> 31  # column == end_mark, without a comparison's partial register


@sweep
def _deliver(space: Space, node: Any, table: Any) -> None:
    """List the rows that hold each candidate. All other columns write to one unused cell."""
    cells, cursors = space.cells, space.tallies.zeros
    excluded, end_mark = node.cursor - node.first, table.columns
    table.layout, table.heads = ROWS, node.cells_top
    table.starts = starts = table.heads + end_mark + 1
    table.holders = holders = starts + table.rows + 1
    size = 1
    for column in range(excluded, end_mark):
        cells[table.heads + column] = cursors[column] = size
        size += count_of(space.entries[node.first + column])
    cells[table.heads + end_mark] = size
    node.cells_top = holders + size
    row = cells[starts] = 0
    first = table.cells
    for at in range(table.size):
        column = cells[first + at]
        place = cursors[column]
        cells[holders + place] = row
        cursors[column] = place + (place > 0)
        cells[starts + row + 1] = at + 1
        row += column == end_mark
    for column in range(excluded, end_mark):
        cursors[column] = 0
