"""Where one basket makes a set frequent, every maximal set is a whole basket.

So a branch needs a *clean* row: one that holds its candidate and no excluded item. Most have none, yet counts
would show that only far below, once a single excluded item is in all the rows that are left.
"""

from __future__ import annotations

from typing import Any

from bitmine.compiled import step
from bitmine.strategies.packed.matrix import column_of, matrix_of
from bitmine.strategies.packed.space import Space
from bitmine.strategies.packed.table import BITS, SHARED


@step
def has_clean_row(space: Space, table: Any, node: Any) -> bool:
    """For the candidate at the node's cursor."""
    if node.first == node.cursor:
        return True
    if table.layout >= BITS:
        return _in_matrix(space, table, node)
    return _in_rows(space, table, node.cursor - node.first)


@step
def _in_matrix(space: Space, table: Any, node: Any) -> bool:
    """The rows that merging left out have every column or no candidate, so none is clean."""
    matrix, words, entries = matrix_of(space.words, table), space.words, space.entries
    candidate = column_of(matrix, entries[node.cursor])
    for word in range(matrix.width):
        rows, at = words[node.mask + word] & words[candidate + word], node.cursor
        while rows and at > node.first:
            at -= 1
            rows &= ~words[column_of(matrix, entries[at]) + word]
        space.run[0].work += 4 + 2 * (node.cursor - at)
        if rows:
            return True
    return False


@step
def _in_rows(space: Space, table: Any, column: int) -> bool:
    data = space.shared if table.layout == SHARED else space.cells
    for holder in range(data[table.heads + column], data[table.heads + column + 1]):
        at = table.cells + data[table.starts + data[table.holders + holder]]
        while column <= data[at] < table.columns:
            at += 1
        space.run[0].work += 20
        if data[at] == table.columns:
            return True
    return False
