"""Write the sets that a node stands for."""

from __future__ import annotations

from typing import Any

from bitmine.compiled import step
from bitmine.compiled.lanes import HALF_LANES, count_below, load, splat, store
from bitmine.search.goal import Goal, ranks
from bitmine.strategies.packed.space import Space

ABOVE_ALL_ITEMS = 0x7FFFFFFF_7FFFFFFF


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
    for spare in range(node.spares):
        _write_again_with(space, space.spares[spare], first_set, first_member, rules.max_len)
    run.work += 20 * (run.sets - first_set) + 3 * (run.members - first_member)


@step
def _write_sorted(space: Space, length: int, count: int) -> None:
    """An item's place is the number of smaller ones, which vectors count without a branch."""
    run, chosen, members = space.run[0], space.chosen, space.members
    store(chosen, length, splat(ABOVE_ALL_ITEMS))
    store(chosen, length + HALF_LANES, splat(ABOVE_ALL_ITEMS))
    start, first, second = run.members, load(chosen, 0), load(chosen, HALF_LANES)
    for at in range(length):
        item, others = chosen[at], 2 * HALF_LANES
        place = start + count_below(first, item) + count_below(second, item)
        while others < length:
            place += count_below(load(chosen, others), item)
            others += HALF_LANES
        members[place] = item
    space.lengths[run.sets], space.counts[run.sets] = length, count
    run.sets += 1
    run.members += length


@step
def _write_again_with(space: Space, item: int, first_set: int, source: int, max_len: int) -> None:
    """Repeat the sets from `first_set` on, each with one more item."""
    run, members = space.run[0], space.members
    for original in range(first_set, run.sets):
        length, target = space.lengths[original], run.members
        if length < max_len:
            smaller = at = 0
            while at < length:
                member = members[source + at]
                members[target + at + (member > item)] = member
                smaller += member < item
                at += 1
            members[target + smaller] = item
            space.lengths[run.sets], space.counts[run.sets] = length + 1, space.counts[original]
            run.sets += 1
            run.members += length + 1
        source += length
