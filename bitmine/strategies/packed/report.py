"""Write the sets that a node stands for."""

from __future__ import annotations

from typing import Any

from bitmine.arrays import Array
from bitmine.compiled import step
from bitmine.compiled.lanes import HALF_LANES, halves_below, load, popcount
from bitmine.compiled.sorting import sort
from bitmine.search.goal import Goal, ranks
from bitmine.search.rows import copy_cells
from bitmine.strategies.packed.space import Space


@step
def report(space: Space, goal: Goal, node: Any) -> None:
    rules, run = goal.rules[0], space.run[0]
    if node.length + node.spares < rules.min_len:
        return
    if rules.ranked:
        run.scored += 1
        if not ranks(goal, space.chosen, node.length, node.count):
            return
    first_set, first_member = run.sets, run.members
    _write_sorted(space, node.length, node.count)
    if node.spares:
        _write_with_spares(space, node, first_set, first_member, rules.max_len)
    run.work += 10 * (run.sets - first_set) + run.members - first_member


@step
def _write_sorted(space: Space, length: int, count: int) -> None:
    run, chosen, members = space.run[0], space.chosen, space.members
    start, first, second = run.members, load(chosen, 0), load(chosen, HALF_LANES)
    for at in range(length):
        members[start + _place(chosen[at], first, second, chosen, length)] = chosen[at]
    space.lengths[run.sets], space.counts[run.sets] = length, count
    run.sets += 1
    run.members += length


@step
def _place(item: int, first: Any, second: Any, chosen: Array, length: int) -> int:
    """How many chosen items are smaller. Their `first` and `second` vectors are mostly all there is."""
    below, others = halves_below(first, item) | halves_below(second, item) << HALF_LANES, 2 * HALF_LANES
    place = popcount(below & (1 << min(length, others)) - 1)
    while others < length:
        place += popcount(halves_below(load(chosen, others), item) & (1 << min(length - others, HALF_LANES)) - 1)
        others += HALF_LANES
    return place


@step
def _write_with_spares(space: Space, node: Any, first_set: int, first_member: int, max_len: int) -> None:
    """Double the node's sets with each spare. Largest first, a spare has the same place in all of them."""
    run, members, spares = space.run[0], space.members, space.sorted_spares
    for spare in range(node.spares):
        spares[spare] = space.spares[spare]
    sort(spares, 0, node.spares)
    sets, end = run.sets, run.members
    for spare in range(node.spares - 1, -1, -1):
        item, source = spares[spare], first_member
        place = _place(item, load(space.chosen, 0), load(space.chosen, HALF_LANES), space.chosen, node.length)
        for original in range(first_set, sets):
            length = space.lengths[original]
            if length < max_len:
                copy_cells(members, source, place, members, end, HALF_LANES)
                copy_cells(members, source + place, length - place, members, end + place + 1, HALF_LANES)
                members[end + place], space.lengths[sets], space.counts[sets] = item, length + 1, node.count
                sets, end = sets + 1, end + length + 1
            source += length
    run.sets, run.members = sets, end
