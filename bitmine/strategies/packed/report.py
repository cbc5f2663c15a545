"""Write the sets that a node stands for."""

from __future__ import annotations

from typing import Any

from bitmine.arrays import Array
from bitmine.compiled import step
from bitmine.compiled.lanes import HALF_LANES, halves_below, load, popcount, splat, store, store_some
from bitmine.search.goal import Goal, ranks
from bitmine.strategies.packed.space import Space

ALWAYS = 1 << 30  # the bit of an item that every subset holds


@step
def has_room_for(space: Space, sets: int, length: int) -> bool:
    """The run records what it needs."""
    run = space.run[0]
    run.needs_members = sets * length + HALF_LANES
    return run.members + run.needs_members <= len(space.members)


@step
def report(space: Space, goal: Goal, node: Any) -> None:
    rules, run, chosen, length = goal.rules[0], space.run[0], space.chosen, node.length
    if node.spares:
        space.lattice.subsets[0], space.lattice.counts[0] = 0, node.count
        report_subsets(space, rules, node, 0, 1)
        return
    if length < rules.min_len:
        return
    if rules.ranked:
        run.scored += 1
        if not ranks(goal, chosen, length, node.count):
            return
    start, first, second = run.members, load(chosen, 0), load(chosen, HALF_LANES)
    for at in range(length):
        space.members[start + _place(chosen[at], first, second, chosen, length)] = chosen[at]
    space.lengths[run.sets], space.counts[run.sets] = length, node.count
    run.sets += 1
    run.members += length
    run.work += 10 + length


@step
def report_subsets(space: Space, rules: Any, node: Any, candidates: int, found: int) -> None:
    """The node's set with each of the lattice's subsets of the items that follow it, and with any of its spares."""
    run, lattice = space.run[0], space.lattice
    size = _line_up(space, node, candidates) if found else 0
    sets, end, shortest, longest = run.sets, run.members, rules.min_len, rules.max_len
    for spares in range(1 << node.spares):
        for place in range(found):
            subset = lattice.subsets[place]
            wanted, length = splat((subset | spares << candidates | ALWAYS) * 0x1_0000_0001), 0
            for at in range(0, size, HALF_LANES):
                held = load(space.lineup_bits, at) & wanted
                length += store_some(space.members, end + length, load(space.lineup, at), held)
            space.lengths[sets], space.counts[sets] = length, lattice.counts[subset]
            fits = (length >= shortest) & (length <= longest)
            sets, end = sets + fits, end + length * fits
    run.work += 10 * (sets - run.sets) + end - run.members
    run.sets, run.members = sets, end


@step
def _line_up(space: Space, node: Any, candidates: int) -> int:
    """Sort the items that the node's sets can hold, each with its bit in a subset, and return how many."""
    chosen, length = space.chosen, node.length
    for at in range(node.spares):
        chosen[length + candidates + at] = space.spares[at]
    size, first, second = length + candidates + node.spares, load(chosen, 0), load(chosen, HALF_LANES)
    store(space.lineup_bits, size, splat(0))
    for at in range(size):
        place = _place(chosen[at], first, second, chosen, size)
        space.lineup[place], space.lineup_bits[place] = chosen[at], ALWAYS if at < length else 1 << at - length
    return size


@step
def _place(item: int, first: Any, second: Any, chosen: Array, length: int) -> int:
    """How many chosen items are smaller. Their `first` and `second` vectors are mostly all there is."""
    below, others = halves_below(first, item) | halves_below(second, item) << HALF_LANES, 2 * HALF_LANES
    place = popcount(below & (1 << min(length, others)) - 1)
    while others < length:
        place += popcount(halves_below(load(chosen, others), item) & (1 << min(length - others, HALF_LANES)) - 1)
        others += HALF_LANES
    return place
