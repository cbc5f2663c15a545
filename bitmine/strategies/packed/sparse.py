"""A branch on lists of rows, for nodes whose bit matrix would be nearly empty.

The columns of such a table are in the order of its node's entries: excluded items, then candidates.
So the columns before a branch are excluded from it, and those after it are its candidates.
"""

from __future__ import annotations

import numpy as np

from bitmine.arrays import Array
from bitmine.compiled import step, sweep
from bitmine.compiled.lanes import LANES
from bitmine.compiled.sorting import sort
from bitmine.query.rows import BLOCK, gather, take_frequent, tally
from bitmine.strategies.goal import FREQUENT, Goal, Limits, breadth_needed
from bitmine.strategies.packed.breadth import BROADEST
from bitmine.strategies.packed.forms import BITS, GATHERED, ROWS, SHARED, Table
from bitmine.strategies.packed.matrix import first_rows
from bitmine.strategies.packed.space import (
    COLUMN,
    COLUMN_COST,
    STEP_COST,
    Arena,
    Node,
    Sieve,
    Stack,
    absorber,
    count_of,
    entry,
    holders_of,
    is_new_customer,
    item_of,
    set_absorbed,
)

ROW_COST, CELL_COST, RENAME_COST = 8, 2, 10  # in cycles
# The cycles of a typical branch, with its subtree's share: on bits for each column, and on rows for each row.
ON_ONE_WORD, ON_WORDS, PER_VECTOR = 2.0, 4, 5
BRANCH_ON_ROWS, PER_ROW, PER_CELL = 400, 6, 2.5
SMALL_MATRIX = 4096  # words that any table may take. Beyond them, two for each of its cells
MATRIX_BUDGET = 1 << 24  # words; a larger table stays in rows until a branch is small enough


@step
def matrix_width(rows: int, columns: int, cells: int, branch_rows: float) -> int:
    """The words to a column if a typical branch is cheaper on a bit matrix than on rows, or else 0."""
    width = 1 if rows <= 64 else (rows + 511) // 512 * LANES
    width += LANES * (width % 64 == 0)  # or the columns would crowd into a few sets of the cache
    on_bits = columns * (ON_ONE_WORD if width == 1 else ON_WORDS + PER_VECTOR * width / LANES)
    on_rows = BRANCH_ON_ROWS + branch_rows * (PER_ROW + PER_CELL * cells / rows)
    return width if on_bits < on_rows and columns * width < min(MATRIX_BUDGET, SMALL_MATRIX + 2 * cells) else 0


@step
def collect(
    stack: Stack,
    arena: Arena,
    sieve: Sieve,
    limits: Limits,
    data: Array,
    source: Table,
    holders: Array,
    first: int,
    node: Node,
    table: Table,
) -> int:
    """Gather the node's rows of `source`, in `data`, into `table` and tally them. Returns the frequent columns."""
    cells, last = arena.cells, first + node.count
    table.form, table.rows, table.longest = GATHERED, node.count, source.longest
    table.owners = starts = node.cells_top
    for holder in range(first, last if limits.min_customers else first):
        cells[starts] = data[source.owners + holders[holder]]
        starts += 1
    table.starts = starts  # of each block
    table.cells = cells[starts] = end = starts + node.count // BLOCK + 2
    for block in range(first, last, BLOCK):
        start, end = end, gather(data, source, holders, block, last, cells, end)
        tally(cells, start, end, sieve.tallies)
        starts += 1
        cells[starts] = end
    node.cells_top, table.size = end, end - table.cells
    stack.run[0].work += STEP_COST + ROW_COST * table.rows + CELL_COST * table.size
    return take_frequent(cells, table.cells, end, source.columns, limits.min_count, sieve.tallies)


@step
def combine(
    stack: Stack, arena: Arena, sieve: Sieve, goal: Goal, source: Table, column: int, child: Node, table: Table
) -> bool:
    """Fill in the child that adds `column`. False if it can't hold a result."""
    limits = goal.limits[0]
    data, start, child.count = holders_of(arena, source, column)
    holders = data
    needed = breadth_needed(goal) if source.form == SHARED and len(arena.breadths) else 0
    if needed > 1:
        holders, start = arena.cells, _keep_broad_rows(stack, arena, source, start, child, min(needed, BROADEST))
        if child.count < limits.min_count:
            return False
    found = collect(stack, arena, sieve, limits, data, source, holders, start, child, table)
    entries, tallies = stack.entries, sieve.tallies
    optional, full, alive = limits.target == FREQUENT, child.count, True
    first = end = child.first + found + 1
    child.cursor = first
    into, length, most = absorber(stack, optional, child)
    for at in range(found):
        other, count = tallies.frequent[at], tallies.counts[at]
        later, earlier = (other > column) & (other < source.columns), (other < column) & (not optional)
        absorbed = later & (count == full) & (length < most)
        alive &= not (earlier & (count == full))
        into[length] = item_of(arena, source.items, other)
        entries[end] = entries[first - 1] = entry(other, count)
        length += absorbed
        end += later ^ absorbed
        first -= earlier
    set_absorbed(optional, child, length)
    child.first, child.end = first, end
    stack.run[0].intersections += found
    stack.run[0].work += COLUMN_COST * found
    return alive


@step
def _keep_broad_rows(stack: Stack, arena: Arena, source: Table, start: int, child: Node, needed: int) -> int:
    """List the child's baskets that span enough top categories, and return where.

    No other basket holds a set that clears the bar, so the counts of such sets and of their supersets stand.
    """
    first = end = child.cells_top
    breadths = arena.breadths[start - source.holders :]
    for at in range(child.count):
        arena.cells[end] = arena.shared[start + at]
        end += breadths[at] >= needed
    stack.run[0].work += child.count
    child.count, child.cells_top = end - first, end
    return first


@step
def customers(stack: Stack, arena: Arena, table: Table, enough: int) -> int:
    """The distinct customers of gathered rows, up to `enough`."""
    found = row = 0
    while found < enough and row < table.rows:
        found += is_new_customer(stack, arena, arena.cells[table.owners + row])
        row += 1
    return found


@step
def adopt(stack: Stack, arena: Arena, node: Node, index: int) -> None:
    """Make the gathered table the node's own, and choose how it will be laid out."""
    table = arena.tables[index]
    table.source, table.columns = node.table, node.end - node.first
    node.table = index
    cells = branch_rows = 0
    for at in range(node.first, node.end):
        cells += count_of(stack.entries[at])
        branch_rows += count_of(stack.entries[at]) * (at >= node.cursor)
    table.width = matrix_width(table.rows, table.columns, cells, branch_rows / (node.end - node.cursor))


@step
def lay_out(stack: Stack, arena: Arena, sieve: Sieve, node: Node, table: Table, reorder: bool) -> None:
    """Keep only the node's columns in its gathered rows, and index them for branching."""
    source = arena.tables[table.source]
    stack.run[0].work += STEP_COST + CELL_COST * table.size + table.columns * (RENAME_COST + CELL_COST * table.width)
    if table.width:
        _scatter(stack, arena, sieve, node, source, table)
        _rename_entries(stack, arena, node, source, table)
    else:
        if reorder:
            sort(stack.entries, node.cursor, node.end)
        _project(stack, arena, sieve, node, source, table)
        _rename_entries(stack, arena, node, source, table)
        _deliver(stack, arena, sieve, node, table)
        stack.run[0].work += CELL_COST * table.size
    node.born = stack.run[0].work


@step
def _rename_entries(stack: Stack, arena: Arena, node: Node, source: Table, table: Table) -> None:
    """Number the columns by their entries."""
    table.items = items = table.cells + table.size
    node.cells_top = items + table.columns
    for column in range(table.columns):
        old = stack.entries[node.first + column]
        arena.cells[items + column] = item_of(arena, source.items, old)
        stack.entries[node.first + column] = entry(column, count_of(old))


@sweep
def _project(stack: Stack, arena: Arena, sieve: Sieve, node: Node, source: Table, table: Table) -> None:
    """Give the cells their new columns, and drop those of all others."""
    cells, entries, renumbered, end = arena.cells, stack.entries, sieve.renumbered, table.cells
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
def _scatter(stack: Stack, arena: Arena, sieve: Sieve, node: Node, source: Table, table: Table) -> None:
    """Set a bit for each cell, a word of rows at a time. The words of other columns get bits too, and are ignored."""
    words, entries, marks, width = arena.words, stack.entries, sieve.marks, table.width
    first, columns, matrix = node.first, table.columns, node.words_top
    table.form, table.matrix, table.heavy, table.base = BITS, matrix, 0, 0
    node.mask = mask = matrix + columns * width
    table.shifts = mask + width
    node.words_top = (table.shifts + width + LANES - 1) & -LANES
    for column in range(columns):
        marks[entries[first + column] & COLUMN] = 0
    for word in range(width):
        rows = table.rows - BLOCK * word
        if rows > 0:
            _mark_rows(
                arena, sieve, source.columns, arena.cells[table.starts + word], arena.cells[table.starts + word + 1]
            )
        for column in range(columns):
            old = entries[first + column] & COLUMN
            words[matrix + column * width + word], marks[old] = marks[old], 0
        words[mask + word], words[mask + width + word] = first_rows(rows), 0


@sweep
def _mark_rows(arena: Arena, sieve: Sieve, end_mark: int, first: int, last: int) -> None:
    cells, marks, bit = arena.cells, sieve.marks, 1
    for at in range(np.int64(first), last):
        column = cells[at]
        marks[column] |= bit
        bit <<= column + ((1 << 31) - end_mark) >> 31  # column == end_mark, without a comparison's partial register


@sweep
def _deliver(stack: Stack, arena: Arena, sieve: Sieve, node: Node, table: Table) -> None:
    """List the rows that hold each candidate. All other columns write to one unused cell."""
    cells, cursors = arena.cells, sieve.tallies.zeros
    excluded, end_mark = node.cursor - node.first, table.columns
    table.form, table.heads = ROWS, node.cells_top
    table.starts = starts = table.heads + end_mark + 1
    table.holders = holders = starts + table.rows + 1
    size = 1
    for column in range(excluded, end_mark):
        cells[table.heads + column] = cursors[column] = size
        size += count_of(stack.entries[node.first + column])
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
