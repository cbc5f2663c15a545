"""A branch on a bit matrix: every count is a weighted popcount of a mask and a column."""

from __future__ import annotations

from typing import Any, NamedTuple

from bitmine.arrays import Array
from bitmine.compiled import step
from bitmine.compiled.lanes import LANES, load, lowest_bit, popcount, select, store, total
from bitmine.search.goal import FREQUENT, MAXIMAL
from bitmine.strategies.packed.space import (
    COLUMN,
    IN_PIVOT,
    Space,
    absorber,
    count_of,
    entry,
    is_new_customer,
    item_of,
    set_absorbed,
)


class Matrix(NamedTuple):
    """A table's fields as plain values, which stay in registers."""

    words: Array
    first: int
    width: int  # 1, or whole vectors
    shifts: int
    base: int


@step
def matrix_of(space: Space, table: Any) -> Matrix:
    return Matrix(space.words, table.matrix, table.width, table.shifts, table.base)


@step
def _column(matrix: Matrix, entry: int) -> int:
    return matrix.first + (entry & COLUMN) * matrix.width


@step
def _weights(matrix: Matrix, mask: int, column: int, at: int) -> Any:
    words = matrix.words
    return popcount(load(words, mask + at) & load(words, column + at)) << load(words, matrix.shifts + at)


@step
def _count(matrix: Matrix, mask: int, column: int) -> int:
    """The weight of the rows in both."""
    words = matrix.words
    if matrix.width == 1:
        return popcount(words[mask] & words[column])
    sums, at = _weights(matrix, mask, column, 0), LANES
    while at < matrix.width:
        sums = sums + _weights(matrix, mask, column, at)
        at += LANES
    return matrix.base + total(sums)


@step
def _intersect(matrix: Matrix, mask: int, column: int, out: int) -> None:
    words = matrix.words
    if matrix.width == 1:
        words[out] = words[mask] & words[column]
        return
    at = 0
    while at < matrix.width:
        store(words, out + at, load(words, mask + at) & load(words, column + at))
        at += LANES


@step
def enter(space: Space, table: Any, node: Any, chosen: Array) -> None:
    """Set up a task's node on the root's matrix. Its entries so far hold only their columns."""
    matrix, entries = matrix_of(space, table), space.entries
    node.mask, all_rows = node.words_top, table.shifts + table.width
    node.words_top += max(table.width, LANES)
    _intersect(matrix, all_rows, all_rows, node.mask)
    for at in range(len(chosen)):
        _intersect(matrix, node.mask, _column(matrix, chosen[at]), node.mask)
    node.count = _count(matrix, node.mask, node.mask)
    for at in range(node.first, node.end):
        entries[at] = entry(entries[at], _count(matrix, node.mask, _column(matrix, entries[at])))
    _account(space, matrix, node.end)


@step
def combine(space: Space, rules: Any, table: Any, node: Any, branch: int, child: Any) -> None:
    """Fill in the candidates of the child that adds the entry `branch`."""
    matrix, entries = matrix_of(space, table), space.entries
    child.count = full = count_of(branch)
    child.mask = mask = node.words_top
    child.words_top = mask + max(matrix.width, LANES)
    _intersect(matrix, node.mask, _column(matrix, branch), mask)
    child.first = child.cursor = end = node.end + node.cursor - node.first
    min_count, optional, missing = rules.min_count, rules.target == FREQUENT, 0
    into, length, most = absorber(space, optional, child)
    for at in range(node.cursor + 1, node.end):  # no branch on a count, which nothing could predict
        other = entries[at]
        count = _count(matrix, mask, _column(matrix, other))
        absorbed = (count == full) & (length < most)
        into[length], entries[end] = item_of(space, table, other), entry(other & COLUMN, count)
        length += absorbed
        end += (count >= min_count) ^ absorbed
        missing += select(count >= min_count, full - count, 0)
    child.end = end
    set_absorbed(optional, child, length)
    _account(space, matrix, node.end - node.cursor)
    if rules.target == MAXIMAL and end > child.cursor and full - missing >= min_count:
        _take_whole(space, matrix, table, child)


@step
def _take_whole(space: Space, matrix: Matrix, table: Any, child: Any) -> None:
    """The candidates' diffsets are so small that all are frequent together: no other set here is maximal."""
    for at in range(child.cursor, child.end):
        other = space.entries[at]
        _intersect(matrix, child.mask, _column(matrix, other), child.mask)
        space.chosen[child.length] = item_of(space, table, other)
        child.length += 1
    child.count = _count(matrix, child.mask, child.mask)
    child.end = child.cursor


@step
def exclude(space: Space, rules: Any, table: Any, node: Any, child: Any) -> bool:
    """Keep the node's excluded items that are frequent with the child. False if one rules the child out."""
    matrix, entries = matrix_of(space, table), space.entries
    min_count, mask, first = rules.min_count, child.mask, child.first
    # Any frequent extension spoils a maximal leaf. Otherwise only one that is in every basket does.
    spoiling = min_count if rules.target == MAXIMAL and child.cursor == child.end else child.count
    at, count = node.cursor, 0
    while at > node.first and count < spoiling:  # the latest are the commonest, so the likeliest to spoil
        at -= 1
        other = entries[at]
        count = _count(matrix, mask, _column(matrix, other))
        entries[first - 1] = entry(other & COLUMN, count)
        first -= count >= min_count
    child.first = first
    _account(space, matrix, node.cursor - at)
    return count < spoiling


@step
def _account(space: Space, matrix: Matrix, columns: int) -> None:
    run = space.run[0]
    run.intersections += columns
    run.work += 60 + columns * (4 + matrix.width // 6)


@step
def customers(space: Space, table: Any, node: Any, enough: int) -> int:
    """The distinct customers of the node's rows, up to `enough`."""
    found = 0
    for word in range(table.width):
        rows = space.words[node.mask + word]
        while rows and found < enough:
            found += is_new_customer(space, space.cells[table.owners + 64 * word + lowest_bit(rows)])
            rows &= rows - 1
    return found


@step
def next_branch(space: Space, node: Any) -> bool:
    """Move the rarest candidate outside the pivot to the cursor, if there is one."""
    entries, best, place = space.entries, IN_PIVOT, 0
    at = node.cursor
    while at < node.end:
        better = entries[at] < best
        best, place = select(better, entries[at], best), select(better, at, place)
        at += 1
    if best == IN_PIVOT:
        return False
    entries[place] = entries[node.cursor]
    entries[node.cursor] = best
    return True


@step
def learn_pivot(space: Space, node: Any, child: Any) -> None:
    """Keep the longest frequent extension that a child has shown.

    Any other maximal set needs a candidate outside it, so only those are branched on. This is GenMax's
    progressive focusing, narrowed to the best known set.
    """
    length = child.length - node.length + child.pivot
    if length <= node.pivot:
        return
    node.pivot = length
    run, entries, ticks = space.run[0], space.entries, space.item_ticks
    run.tick += 1
    tick, table, child_table = run.tick, space.tables[node.table], space.tables[child.table]
    for at in range(node.length, child.length):
        ticks[space.chosen[at]] = tick
    for at in range(child.fresh, child.end if child.pivot else 0):
        ticks[item_of(space, child_table, entries[at])] = select(entries[at] >= IN_PIVOT, tick, 0)
    for at in range(node.fresh, node.end):
        held = ticks[item_of(space, table, entries[at])] == tick
        entries[at] = entries[at] & ~IN_PIVOT | select(held, IN_PIVOT, 0)
