"""When and how a node shrinks its bit matrix to the rows and columns that it still has in play."""

from __future__ import annotations

from bitmine.compiled import step
from bitmine.compiled.lanes import LANES
from bitmine.strategies.goal import Limits
from bitmine.strategies.packed.forms import Table
from bitmine.strategies.packed.matrix import matrix_of, rows_in
from bitmine.strategies.packed.merge import Part, merge
from bitmine.strategies.packed.space import COLUMN, Arena, Node, Stack, item_of

REPACK_COST, WORD_COST, ROW_COST = 1000, 50, 8  # in cycles, for each word of a row
FEWEST_CANDIDATES, FEWEST_LEVELS = 9, 4  # a smaller subtree seldom repays it


@step
def is_due(stack: Stack, arena: Arena, limits: Limits, node: Node, table: Table) -> bool:
    """Whether the counts still to come under a node will cost more than repacking it.

    A new node foresees them. After that, as many are expected again as it has made.
    """
    if table.width <= LANES or node.end - node.cursor < FEWEST_CANDIDATES:
        return False
    counts = stack.run[0].intersections - node.counted if node.branched else _foreseen(limits, node)
    saving = counts * table.width >> 3
    if saving <= _cost(node, table, 0):
        return False
    return saving > _cost(node, table, rows_in(matrix_of(arena.words, table), node.mask))


@step
def _foreseen(limits: Limits, node: Node) -> int:
    """Every pair is counted. If a typical pair is frequent, the work doubles with every 2.5 candidates, as measured."""
    if not node.missing or limits.ranked or limits.max_len < node.length + FEWEST_LEVELS:  # unknown, or soon pruned
        return 0
    candidates = node.end - node.cursor
    pairs, typical = candidates * (candidates // 2 + node.cursor - node.first), node.count - node.missing // candidates
    if typical * typical < limits.min_count * node.count:
        return pairs
    return max(pairs, 4 << min(2 * candidates + 2, 150) // 5)


@step
def _cost(node: Node, table: Table, rows: int) -> int:
    key_words = (node.end - node.first + 63) >> 6
    return (REPACK_COST + WORD_COST * table.width + ROW_COST * rows) * key_words


@step
def repack(stack: Stack, arena: Arena, limits: Limits, node: Node, index: int) -> None:
    """Give the node a merged table of its own."""
    old, new = arena.tables[node.table], arena.tables[index]
    matrix, new.matrix = matrix_of(arena.words, old), node.words_top  # `new` may be `old`
    stack.run[0].work += _cost(node, old, rows_in(matrix, node.mask))
    part = Part(node.mask, stack.entries, node.first, node.cursor, node.end, old.heavy, limits.min_count)
    merge(matrix, part, arena.scratch, new)
    for column in range(new.columns):
        entry = stack.entries[node.first + column]
        arena.cells[node.cells_top + column] = item_of(arena, old.items, entry)
        stack.entries[node.first + column] = entry & ~COLUMN | column
    new.items = node.cells_top
    node.table, node.mask = index, new.shifts + new.width
    node.cells_top += new.columns
    node.words_top = node.mask + new.width
