"""Write the sets that a node stands for."""

from __future__ import annotations

from bitmine.arrays import Array
from bitmine.compiled import step
from bitmine.compiled.lanes import HALF_LANES, Lanes, halves_below, load, popcount, splat, store, store_some
from bitmine.strategies.goal import Goal, Limits, ranks
from bitmine.strategies.output import Output, count_families, end_set
from bitmine.strategies.packed.space import Lattice, Node, Stack

SET_COST = 10  # in cycles, besides one for each item
ALWAYS = 1 << 30  # the bit of an item that every subset holds


@step
def emit(stack: Stack, lattice: Lattice, out: Output, goal: Goal, node: Node) -> None:
    limits = goal.limits[0]
    if node.length + node.spares < limits.min_len:
        return
    if limits.ranked:
        stack.run[0].scored += 1
        if not ranks(goal, node.length, node.count):
            return
    if limits.counting:
        count_families(out, node.length, node.spares, 1)
    elif node.spares:
        lattice.subsets[0], lattice.counts[0] = 0, node.count  # the lattice of no candidates
        emit_subsets(stack, lattice, out, limits, node, 0, 1)
    else:
        _write_sorted(stack, out, node.length, node.count)


@step
def _write_sorted(stack: Stack, out: Output, length: int, count: int) -> None:
    fill, chosen, members = out.fill[0], stack.chosen, out.members
    start, first, second = fill.members, load(chosen, 0), load(chosen, HALF_LANES)
    for at in range(length):
        members[start + _place(chosen[at], first, second, chosen, length)] = chosen[at]
    end_set(out, length, count)
    stack.run[0].work += SET_COST + length


@step
def emit_subsets(
    stack: Stack, lattice: Lattice, out: Output, limits: Limits, node: Node, candidates: int, found: int
) -> None:
    """The node's set with each of the lattice's subsets of the items that follow it, and with any of its spares."""
    fill, size = out.fill[0], _line_up(stack, lattice, node, candidates)
    sets, end, shortest, longest = fill.sets, fill.members, limits.min_len, limits.max_len
    spares, last, most = 0, 1 << node.spares, longest - node.length
    while spares < last:
        for at in range(found):
            length = _write_subset(lattice, out, lattice.subsets[at] | spares << candidates, size, end)
            out.lengths[sets], out.counts[sets] = length, lattice.counts[lattice.subsets[at]]
            fits = (length >= shortest) & (length <= longest)
            sets, end = sets + fits, end + length * fits
        stack.run[0].work += found * (SET_COST + size)
        spares += 1
        while spares < last and popcount(spares) > most:
            spares += spares & -spares  # past all that begin with these
    fill.sets, fill.members = sets, end


@step
def count_subsets_by_length(lattice: Lattice, out: Output, node: Node, candidates: int, found: int) -> None:
    """In place of `emit_subsets`, for a search that only counts."""
    times = lattice.lineup
    for added in range(candidates + 1):
        times[added] = 0
    for at in range(found):
        times[popcount(lattice.subsets[at])] += 1
    for added in range(1, candidates + 1):
        count_families(out, node.length + added, node.spares, times[added])


@step
def _write_subset(lattice: Lattice, out: Output, subset: int, size: int, start: int) -> int:
    """Of the items lined up. Returns its length."""
    wanted, end = splat((subset | ALWAYS) << 32 | subset | ALWAYS), start
    for at in range(0, size, HALF_LANES):
        end += store_some(out.members, end, load(lattice.lineup, at), load(lattice.lineup_bits, at) & wanted)
    return end - start


@step
def _line_up(stack: Stack, lattice: Lattice, node: Node, candidates: int) -> int:
    """Sort the items that the node's sets can hold, each with its bit in a subset, and return how many."""
    chosen, length = stack.chosen, node.length
    for at in range(node.spares):
        chosen[length + candidates + at] = stack.spares[at]
    size, first, second = length + candidates + node.spares, load(chosen, 0), load(chosen, HALF_LANES)
    store(lattice.lineup_bits, size, splat(0))
    for at in range(size):
        place = _place(chosen[at], first, second, chosen, size)
        lattice.lineup[place], lattice.lineup_bits[place] = chosen[at], ALWAYS if at < length else 1 << at - length
    return size


@step
def _place(item: int, first: Lanes, second: Lanes, chosen: Array, length: int) -> int:
    """How many chosen items are smaller. Their `first` and `second` vectors are mostly all there is."""
    below, others = halves_below(first, item) | halves_below(second, item) << HALF_LANES, 2 * HALF_LANES
    place = popcount(below & (1 << min(length, others)) - 1)
    while others < length:
        place += popcount(halves_below(load(chosen, others), item) & (1 << min(length - others, HALF_LANES)) - 1)
        others += HALF_LANES
    return place
