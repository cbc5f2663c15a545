"""When and how a node with few candidates is finished in one step, from the lattice of their subsets."""

from __future__ import annotations

from bitmine.compiled import step
from bitmine.compiled.lanes import LANES, popcount
from bitmine.strategies.goal import CLOSED, FREQUENT, MAXIMAL, Limits
from bitmine.strategies.output import Output, has_room_for
from bitmine.strategies.packed.emit import count_subsets_by_length, emit_subsets
from bitmine.strategies.packed.forms import Table
from bitmine.strategies.packed.lattice import count_subsets
from bitmine.strategies.packed.matrix import matrix_of
from bitmine.strategies.packed.space import (
    IN_PIVOT,
    LATTICE_COLUMNS,
    Arena,
    Lattice,
    Node,
    Stack,
    item_of,
)
from bitmine.strategies.packed.spoil import keep_unspoilt
from bitmine.strategies.packed.subsets import FEWEST_COLUMNS, list_subsets

LATTICE_COST, WORD_COST = 600, 40  # in cycles, besides half of one for each subset
SUBSETS_PER_WORD = 8  # that repay the pass over a word of rows
FEW_BRANCHES = 2  # outside the pivot, which settle a node sooner
CACHED_SUBSETS = 4096  # their counts stay in the first cache


@step
def is_due(limits: Limits, node: Node, table: Table) -> bool:
    """Whether the lattice is likely to cost less than the node's remaining branches, as measured."""
    candidates = node.end - node.cursor
    if not FEWEST_COLUMNS <= candidates <= LATTICE_COLUMNS - node.spares * (1 - limits.counting) or table.width < LANES:
        return False
    if limits.ranked or limits.min_customers or node.length + candidates > limits.max_len:
        return False
    if candidates - node.pivot <= FEW_BRANCHES:
        return False
    if limits.target != FREQUENT and not _is_dense(limits, node):
        return False
    repaying = SUBSETS_PER_WORD * table.width
    # Too few subsets don't repay the pass over the rows. Many do only if that pass is long too.
    return min(repaying, CACHED_SUBSETS) <= 1 << candidates <= CACHED_SUBSETS + 2 * repaying


@step
def _is_dense(limits: Limits, node: Node) -> bool:
    """Under rare candidates a search soon sheds its excluded items, but each of a lattice's sets must meet them all."""
    thirds = 1 if limits.target == CLOSED else 2  # of the node's baskets, that a typical candidate may miss
    return 0 < 3 * node.missing < thirds * node.count * (node.end - node.fresh)


@step
def exhaust(
    stack: Stack, arena: Arena, lattice: Lattice, out: Output, limits: Limits, node: Node, table: Table
) -> bool:
    """Report all the sets under the node. False, with nothing changed, if they don't fit in the buffers."""
    run, candidates = stack.run[0], node.end - node.cursor
    matrix = matrix_of(arena.words, table)
    count_subsets(lattice, matrix, node.mask, stack.entries[node.cursor : node.end], node.words_top)
    found = list_subsets(lattice, candidates, limits.min_count, limits.target)
    if not has_room_for(out, 1 if limits.counting else found << node.spares, node.length + node.spares + candidates):
        return False
    run.nodes += found
    run.work += LATTICE_COST + (1 << candidates - 1) + WORD_COST * table.width
    if limits.target == MAXIMAL:
        _take_pivot(stack, lattice, node, found)
    if limits.target != FREQUENT:
        run.checks += found
        found = keep_unspoilt(stack, arena, lattice, limits, node, table, found) if node.first < node.cursor else found
    if limits.counting:
        count_subsets_by_length(lattice, out, node, candidates, found)
    elif found:
        for at in range(candidates):
            stack.chosen[node.length + at] = item_of(arena, table.items, stack.entries[node.cursor + at])
        emit_subsets(stack, lattice, out, limits, node, candidates, found)
    node.cursor = node.end
    return True


@step
def _take_pivot(stack: Stack, lattice: Lattice, node: Node, found: int) -> None:
    """The longest subset, if it beats the pivot, for the node's parent to learn."""
    longest = 0
    for at in range(found):
        subset = lattice.subsets[at]
        longest = max(longest, popcount(subset) << LATTICE_COLUMNS | subset)
    if longest >> LATTICE_COLUMNS > node.pivot:
        node.pivot = longest >> LATTICE_COLUMNS
        for at in range(node.fresh, node.end):
            held = at >= node.cursor and longest >> at - node.cursor & 1
            stack.entries[at] = stack.entries[at] & ~IN_PIVOT | held * IN_PIVOT
