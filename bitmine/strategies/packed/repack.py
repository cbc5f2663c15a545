"""When and how a node shrinks its bit matrix to the rows and columns that it still has in play."""

from __future__ import annotations

from typing import Any

from bitmine.compiled import step
from bitmine.compiled.lanes import LANES
from bitmine.strategies.packed.matrix import matrix_of, rows_in
from bitmine.strategies.packed.merge import Part, merge
from bitmine.strategies.packed.space import COLUMN, Space, item_of

FEWEST_CANDIDATES = 9  # the subtree of fewer seldom repays it


@step
def is_due(space: Space, rules: Any, node: Any, table: Any) -> bool:
    """Whether the counts still to come under a node will cost more than repacking it.

    A new node foresees them. After that, as many are expected again as it has made.
    """
    if table.width <= LANES or node.end - node.cursor < FEWEST_CANDIDATES:
        return False
    counts = space.run[0].intersections - node.counted if node.branched else _foreseen(rules, node)
    saving = counts * table.width >> 3
    if saving <= _cost(node, table, 0):
        return False
    return saving > _cost(node, table, rows_in(matrix_of(space.words, table), node.mask))


@step
def _foreseen(rules: Any, node: Any) -> int:
    """Every pair is counted. If a typical pair is frequent, the work doubles with every 2.5 candidates, as measured."""
    if not node.missing or rules.ranked or rules.max_len < node.length + 4:  # unknown, or soon pruned
        return 0
    candidates = node.end - node.cursor
    pairs, typical = candidates * (candidates // 2 + node.cursor - node.first), node.count - node.missing // candidates
    if typical * typical < rules.min_count * node.count:
        return pairs
    return max(pairs, 4 << min(2 * candidates + 2, 150) // 5)


@step
def _cost(node: Any, table: Any, rows: int) -> int:
    key_words = (node.end - node.first + 63) >> 6
    return (1000 + 50 * table.width + 8 * rows) * key_words


@step
def repack(space: Space, rules: Any, node: Any, index: int) -> None:
    """Give the node a merged table of its own."""
    old, new = space.tables[node.table], space.tables[index]
    matrix, new.matrix = matrix_of(space.words, old), node.words_top  # `new` may be `old`
    space.run[0].work += _cost(node, old, rows_in(matrix, node.mask))
    part = Part(node.mask, space.entries, node.first, node.cursor, node.end, old.heavy, rules.min_count)
    merge(matrix, part, space.scratch, new)
    for column in range(new.columns):
        entry = space.entries[node.first + column]
        space.cells[node.cells_top + column] = item_of(space, old.items, entry)
        space.entries[node.first + column] = entry & ~COLUMN | column
    new.items = node.cells_top
    node.table, node.mask = index, new.shifts + new.width
    node.cells_top += new.columns
    node.words_top = node.mask + new.width
