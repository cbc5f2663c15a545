"""Write the sets that a node stands for."""

from __future__ import annotations

from typing import Any

from bitmine.arrays import Array
from bitmine.compiled import step
from bitmine.compiled.lanes import HALF_LANES, halves_below, load, popcount, splat, store, store_some
from bitmine.ranking.goal import Goal, ranks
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
    rules = goal.rules[0]
    if node.length + node.spares < rules.min_len:
        return
    if rules.ranked:
        space.run[0].scored += 1
        if not ranks(goal, space.chosen, node.length, node.count):
            return
    if node.spares:
        space.lattice.subsets[0], space.lattice.counts[0] = 0, node.count  # the lattice of no candidates
        report_subsets(space, rules, node, 0, 1)
    else:
        _write_sorted(space, node.length, node.count)


@step
def _write_sorted(space: Space, length: int, count: int) -> None:
    run, chosen, members = space.run[0], space.chosen, space.members
    start, first, second = run.members, load(chosen, 0), load(chosen, HALF_LANES)
    for at in range(length):
        members[start + _place(chosen[at], first, second, chosen, length)] = chosen[at]
    space.lengths[run.sets], space.counts[run.sets] = length, count
    run.sets += 1
    run.members += length
    run.work += 10 + length


@step
def report_subsets(space: Space, rules: Any, node: Any, candidates: int, found: int) -> None:
    """The node's set with each of the lattice's subsets of the items that follow it, and with any of its spares."""
    run, lattice, size = space.run[0], space.lattice, _line_up(space, node, candidates)
    sets, end, shortest, longest = run.sets, run.members, rules.min_len, rules.max_len
    spares, last, most = 0, 1 << node.spares, longest - node.length
    while spares < last:
        for at in range(found):
            length = _write_subset(space, lattice.subsets[at] | spares << candidates, size, end)
            space.lengths[sets], space.counts[sets] = length, lattice.counts[lattice.subsets[at]]
            fits = (length >= shortest) & (length <= longest)
            sets, end = sets + fits, end + length * fits
        run.work += found * (10 + size)
        spares += 1
        while spares < last and popcount(spares) > most:
            spares += spares & -spares  # past all that begin with these
    run.sets, run.members = sets, end


@step
def _write_subset(space: Space, subset: int, size: int, start: int) -> int:
    """Of the items lined up. Returns its length."""
    wanted, end = splat((subset | ALWAYS) << 32 | subset | ALWAYS), start
    for at in range(0, size, HALF_LANES):
        end += store_some(space.members, end, load(space.lineup, at), load(space.lineup_bits, at) & wanted)
    return end - start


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
