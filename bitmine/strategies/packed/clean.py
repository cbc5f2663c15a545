"""A *heavy* row is frequent by itself: it stands for enough equal baskets, or the threshold is one.

A maximal set can lie in such a row only if the row is *clean*: if it has no excluded item. So a branch is dead
if it needs its heavy rows and none is clean. Counts would show that only far below, once a single excluded item
is in all the rows that are left.
"""

from __future__ import annotations

from bitmine.compiled import step
from bitmine.compiled.lanes import popcount
from bitmine.strategies.goal import Limits
from bitmine.strategies.packed.forms import BITS, Table
from bitmine.strategies.packed.matrix import Matrix, column_of, matrix_of
from bitmine.strategies.packed.space import Arena, Node, Stack, count_of, holders_of

WORD_COST, ROW_COST = 2, 20  # in cycles


@step
def is_dead(stack: Stack, arena: Arena, limits: Limits, table: Table, node: Node) -> bool:
    """The branch on the candidate at the node's cursor."""
    if node.first == node.cursor:
        return False
    if table.form < BITS:
        return limits.min_count == 1 and not _clean_in_rows(stack, arena, table, node.cursor - node.first)
    heavy = table.width if limits.min_count == 1 else table.heavy
    if not heavy:
        return False
    matrix = matrix_of(arena.words, table)
    light = count_of(stack.entries[node.cursor]) - _heavy_weight(matrix, node.mask, stack.entries[node.cursor], heavy)
    return light < limits.min_count and not _clean_in_matrix(stack, arena, matrix, node, heavy)


@step
def _heavy_weight(matrix: Matrix, mask: int, candidate: int, heavy: int) -> int:
    words, column, weight = matrix.words, column_of(matrix, candidate), 0
    for word in range(matrix.width - heavy, matrix.width):
        weight += popcount(words[mask + word] & words[column + word]) << words[matrix.shifts + word]
    return weight


@step
def _clean_in_matrix(stack: Stack, arena: Arena, matrix: Matrix, node: Node, heavy: int) -> bool:
    words, entries = arena.words, stack.entries
    candidate = column_of(matrix, entries[node.cursor])
    for word in range(matrix.width - heavy, matrix.width):
        rows, at = words[node.mask + word] & words[candidate + word], node.cursor
        while rows and at > node.first:
            at -= 1
            rows &= ~words[column_of(matrix, entries[at]) + word]
        stack.run[0].work += WORD_COST * (2 + node.cursor - at)
        if rows:
            return True
    return False


@step
def _clean_in_rows(stack: Stack, arena: Arena, table: Table, column: int) -> bool:
    data, first, rows = holders_of(arena, table, column)
    for holder in range(first, first + rows):
        at = table.cells + data[table.starts + data[holder]]
        while column <= data[at] < table.columns:
            at += 1
        stack.run[0].work += ROW_COST
        if data[at] == table.columns:
            return True
    return False
