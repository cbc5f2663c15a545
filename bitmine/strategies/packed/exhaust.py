"""When and how a node with few candidates is finished in one step, from the lattice of their subsets."""

from __future__ import annotations

from typing import Any

from bitmine.compiled import step
from bitmine.compiled.lanes import LANES, lowest_bit, popcount, select
from bitmine.search.goal import CLOSED, MAXIMAL
from bitmine.strategies.packed.dense import exclude
from bitmine.strategies.packed.lattice import FEWEST_COLUMNS, count_subsets, list_frequent
from bitmine.strategies.packed.matrix import intersect, matrix_of
from bitmine.strategies.packed.report import has_room_for, report_subsets
from bitmine.strategies.packed.space import IN_PIVOT, LATTICE_COLUMNS, Space, item_of


@step
def is_due(rules: Any, node: Any, table: Any) -> bool:
    """Whether the lattice is likely to cost less than the node's remaining branches, as measured."""
    candidates = node.end - node.cursor
    if not FEWEST_COLUMNS <= candidates <= LATTICE_COLUMNS - node.spares:
        return False
    if rules.target == CLOSED or rules.ranked or rules.min_customers or node.length + candidates > rules.max_len:
        return False
    narrow = LANES <= table.width <= 2 << (candidates >> 1)
    return narrow and (rules.target != MAXIMAL or _has_many_branches(rules, node))


@step
def _has_many_branches(rules: Any, node: Any) -> bool:
    """A few settle a node whose candidates are almost frequent together, or mostly in its pivot."""
    if 0 < 2 * node.missing < 3 * (node.count - rules.min_count):
        return False
    return node.end - node.cursor - node.pivot >= 2


@step
def exhaust(space: Space, rules: Any, node: Any, table: Any) -> bool:
    """Report all the sets under the node. False, with nothing changed, if they don't fit in the buffers."""
    run, candidates = space.run[0], node.end - node.cursor
    count_subsets(space.lattice, matrix_of(space.words, table), node.mask, space.entries[node.cursor : node.end])
    found = list_frequent(space.lattice, candidates, rules.min_count, rules.target == MAXIMAL)
    if not has_room_for(space, found << node.spares, node.length + node.spares + candidates):
        return False
    run.nodes += found
    run.work += 600 + (1 << candidates - 1) + 40 * table.width
    if rules.target == MAXIMAL:
        _take_pivot(space, node, found)
        run.checks += found
        found = _keep_maximal(space, rules, node, table, found) if node.first < node.cursor else found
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


@step
def _keep_maximal(space: Space, rules: Any, node: Any, table: Any, found: int) -> int:
    """Test each subset against the excluded items, as a leaf of the node, and return how many pass."""
    matrix, entries, subsets = matrix_of(space.words, table), space.entries, space.lattice.subsets
    leaf, kept = space.nodes[space.run[0].depth + 1], 0
    leaf.mask = mask = node.words_top
    leaf.cursor = leaf.end
    for at in range(found):
        rest = subsets[kept] = subsets[at]
        rows, candidates = node.mask, node.cursor
        while rest:
            one, rest = lowest_bit(rest), rest & rest - 1
            other, rest = select(rest != 0, lowest_bit(rest), one), rest & rest - 1
            intersect(matrix, rows, (entries[candidates + one], entries[candidates + other]), mask)
            rows = mask
        kept += exclude(space, rules, table, node, leaf)
    return kept
