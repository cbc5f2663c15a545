"""When and how a node with few candidates is finished in one step, from the lattice of their subsets."""

from __future__ import annotations

from typing import Any

from bitmine.compiled import step
from bitmine.compiled.lanes import LANES, popcount
from bitmine.ranking.goal import CLOSED, FREQUENT, MAXIMAL
from bitmine.strategies.packed.emit import has_room_for, report_subsets
from bitmine.strategies.packed.lattice import count_subsets
from bitmine.strategies.packed.matrix import matrix_of
from bitmine.strategies.packed.space import IN_PIVOT, LATTICE_COLUMNS, Space, item_of
from bitmine.strategies.packed.spoil import keep_unspoilt
from bitmine.strategies.packed.subsets import FEWEST_COLUMNS, list_subsets

CACHED_SUBSETS = 4096  # their counts stay in the first cache


@step
def is_due(rules: Any, node: Any, table: Any) -> bool:
    """Whether the lattice is likely to cost less than the node's remaining branches, as measured."""
    candidates = node.end - node.cursor
    if not FEWEST_COLUMNS <= candidates <= LATTICE_COLUMNS - node.spares or table.width < LANES:
        return False
    if rules.ranked or rules.min_customers or node.length + candidates > rules.max_len:
        return False
    if candidates - node.pivot < 3:  # a branch or two settle it
        return False
    if rules.target != FREQUENT and not _is_dense(rules, node):
        return False
    # Too few subsets don't repay the pass over the rows. Many do only if that pass is long too.
    return min(8 * table.width, CACHED_SUBSETS) <= 1 << candidates <= CACHED_SUBSETS + 16 * table.width


@step
def _is_dense(rules: Any, node: Any) -> bool:
    """Under rare candidates a search soon sheds its excluded items, but each of a lattice's sets must meet them all."""
    thirds = 1 if rules.target == CLOSED else 2  # of the node's baskets, that a typical candidate may miss
    return 0 < 3 * node.missing < thirds * node.count * (node.end - node.fresh)


@step
def exhaust(space: Space, rules: Any, node: Any, table: Any) -> bool:
    """Report all the sets under the node. False, with nothing changed, if they don't fit in the buffers."""
    run, candidates = space.run[0], node.end - node.cursor
    matrix = matrix_of(space.words, table)
    count_subsets(space.lattice, matrix, node.mask, space.entries[node.cursor : node.end], node.words_top)
    found = list_subsets(space.lattice, candidates, rules.min_count, rules.target)
    if not has_room_for(space, found << node.spares, node.length + node.spares + candidates):
        return False
    run.nodes += found
    run.work += 600 + (1 << candidates - 1) + 40 * table.width
    if rules.target == MAXIMAL:
        _take_pivot(space, node, found)
    if rules.target != FREQUENT:
        run.checks += found
        found = keep_unspoilt(space, rules, node, table, found) if node.first < node.cursor else found
    if found:
        for at in range(candidates):
            space.chosen[node.length + at] = item_of(space, table.items, space.entries[node.cursor + at])
        report_subsets(space, rules, node, candidates, found)
    node.cursor = node.end
    return True


@step
def _take_pivot(space: Space, node: Any, found: int) -> None:
    """The longest subset, if it beats the pivot, for the node's parent to learn."""
    longest = 0
    for at in range(found):
        subset = space.lattice.subsets[at]
        longest = max(longest, popcount(subset) << LATTICE_COLUMNS | subset)
    if longest >> LATTICE_COLUMNS > node.pivot:
        node.pivot = longest >> LATTICE_COLUMNS
        for at in range(node.fresh, node.end):
            held = at >= node.cursor and longest >> at - node.cursor & 1
            space.entries[at] = space.entries[at] & ~IN_PIVOT | held * IN_PIVOT
