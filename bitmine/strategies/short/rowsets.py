"""The search over sets of rows. Row 0 is a phantom that holds every item, so the root is a branch like any other."""

from __future__ import annotations

from typing import NamedTuple

from bitmine.arrays import Array
from bitmine.compiled import Record, kernel, step, sweep
from bitmine.compiled.lanes import (
    LANES,
    Lanes,
    at_least,
    bits_of,
    common_bits,
    load,
    lowest_bit,
    popcount,
    splat,
    store,
    store_some,
)
from bitmine.strategies.effort import DONE, FULL, PAUSED
from bitmine.strategies.goal import MAXIMAL, Goal, Limits, promising, ranks
from bitmine.strategies.output import Output, count_families, end_set, has_room_for

TRY_COST, VECTOR_COST = 30, 2  # in cycles: of trying a branch, and of each vector that it reads


class Level(Record):
    row: int  # that its branch added
    first: int  # of its items in the lists
    end: int
    count: int  # of its rows, without the phantom


class Path(NamedTuple):
    """From the root to the present node."""

    run: Array  # one Effort
    levels: Array
    rows: Array  # of each level, as bits
    branches: Array  # the rows that each level has yet to try
    lists: Array  # for each word of rows, that word of every listed item; and last the items themselves
    wanted: Array  # for each item of the node, whether the child keeps it
    owners: Array  # of each row: the first row of its customer, or 0 for none


@kernel
def advance(path: Path, out: Output, goal: Goal, top: int, until: int) -> int:
    """Search below the level `top` until it is DONE, the work or the output is spent (PAUSED), or a buffer is FULL."""
    run, limits = path.run[0], goal.limits[0]
    while run.work < until and out.fill[0].members < out.fill[0].quota:
        node, child = path.levels[run.depth], path.levels[run.depth + 1]
        if not has_room_for(out, 1, node.end - node.first):
            return FULL
        child.row = _next_row(path.branches[run.depth])
        if child.row < 0:
            if run.depth == top:
                return DONE
            run.depth -= 1
        elif _close(path, limits, node, child):
            _list_items(path, node, child)
            if child.count >= limits.min_count and run.depth >= top:
                _emit(path, out, goal, child)
            run.depth += (limits.target != MAXIMAL or child.count < limits.min_count) and _find_branches(path, child)
    return PAUSED


@step
def _next_row(branches: Array) -> int:
    for word in range(len(branches)):
        if branches[word]:
            row, branches[word] = 64 * word + lowest_bit(branches[word]), branches[word] & branches[word] - 1
            return row
    return -1


@step
def _from(row: int, word: int) -> int:
    """A word's mask of the rows from `row` on."""
    return -1 if word > row >> 6 else -1 << (row & 63) if word == row >> 6 else 0


@step
def _close(path: Path, limits: Limits, node: Level, child: Level) -> bool:
    """Find the rows that hold all the child's items. If an earlier one is new, the child is another branch's."""
    run, words = path.run[0], path.rows.shape[1]
    run.work += TRY_COST + VECTOR_COST * words * ((node.end - node.first) >> 3)
    run.intersections += 1
    size, child.count = _choose_items(path, limits, node, child.row), -1
    if size < max(limits.min_len, 1):
        return False
    for word in range(words):
        masks, shared = path.lists[word], splat(-1)
        for at in range(node.first, node.end, LANES):
            shared = shared & (load(masks, at) | load(path.wanted, at - node.first) ^ splat(-1))
        path.rows[run.depth + 1, word] = rows = common_bits(shared)
        if rows & ~path.rows[run.depth, word] & ~_from(child.row, word):
            return False
        child.count += popcount(rows)
    return True


@step
def _choose_items(path: Path, limits: Limits, node: Level, row: int) -> int:
    """Those that the row holds, and that the rows still to come can make frequent. Returns how many."""
    masks, size, bit = path.lists[row >> 6], 0, splat(row & 63)
    for at in range(node.first, node.end, LANES):
        wanted = at_least(load(masks, at) >> bit & splat(1), 1)
        if node.count + 1 < limits.min_count:
            wanted = wanted & at_least(_count_in(path, at, path.rows[path.run[0].depth], row), limits.min_count + 1)
        store(path.wanted, at - node.first, wanted)
        size += popcount(bits_of(wanted))
    return size


@step
def _count_in(path: Path, at: int, rows: Array, later: int) -> Lanes:
    """How many of these rows, and of those from `later` on, hold each of a vector of items."""
    counts = splat(0)
    for word in range(len(rows)):
        counts = counts + popcount(load(path.lists[word], at) & splat(rows[word] | _from(later, word)))
    return counts


@step
def _list_items(path: Path, node: Level, child: Level) -> None:
    """Each list ends in a vector of zeros."""
    child.first = (node.end + 2 * LANES - 1) & -LANES
    for plane in range(len(path.lists)):
        listed, end = path.lists[plane], child.first
        for at in range(node.first, node.end, LANES):
            end += store_some(listed, end, load(listed, at), load(path.wanted, at - node.first))
        store(listed, end, splat(0))
        child.end = end
    path.run[0].nodes += 1
    path.run[0].work += TRY_COST + VECTOR_COST * len(path.lists) * ((node.end - node.first) >> 3)


@step
def _find_branches(path: Path, child: Level) -> bool:
    """The later rows that hold some of the child's items, but not all."""
    depth, any_rows = path.run[0].depth + 1, 0
    for word in range(path.rows.shape[1]):
        lacking = splat(-1)
        for at in range(child.first, child.end, LANES):
            lacking = lacking & (load(path.lists[word], at) ^ splat(-1))
        path.branches[depth, word] = ~common_bits(lacking) & ~path.rows[depth, word] & _from(child.row, word)
        any_rows |= path.branches[depth, word]
    return any_rows != 0


@step
def _emit(path: Path, out: Output, goal: Goal, child: Level) -> None:
    run, limits, length = path.run[0], goal.limits[0], child.end - child.first
    rows, items = path.rows[run.depth + 1], path.lists[len(path.lists) - 1][child.first : child.end]
    if length > limits.max_len or (limits.min_customers and _customers(path, rows) < limits.min_customers):
        return
    if limits.target == MAXIMAL and child.count > limits.min_count and _has_extension(path, limits, rows, child.count):
        return
    if limits.ranked:
        _copy(items, goal.probe.items)
        run.scored += 1
        if not (promising(goal, length, length, child.count) and ranks(goal, length, child.count)):
            return
    if limits.counting:
        count_families(out, length, 0, 1)
    else:
        _copy(items, out.members[out.fill[0].members :])
        end_set(out, length, child.count)
        run.work += length


@sweep
def _copy(items: Array, out: Array) -> None:
    for at in range(len(items)):
        out[at] = items[at]


@step
def _has_extension(path: Path, limits: Limits, rows: Array, count: int) -> bool:
    """Whether any item is in enough of the rows, but not in all."""
    run, at = path.run[0], 0
    while at < path.levels[0].end:
        counts = _count_in(path, at, rows, 64 * len(rows))
        if bits_of(at_least(counts, limits.min_count + 1) ^ at_least(counts, count + 1)):
            break
        at += LANES
    run.checks, run.work = run.checks + 1, run.work + VECTOR_COST * len(rows) * (at >> 3)
    return at < path.levels[0].end


@step
def _customers(path: Path, rows: Array) -> int:
    met = path.wanted[: len(rows)]  # which has served
    for word in range(len(rows)):
        met[word] = 0
    for word in range(len(rows)):
        left = rows[word]
        while left:
            owner, left = path.owners[64 * word + lowest_bit(left)], left & left - 1
            met[owner >> 6] |= 1 << (owner & 63)
    customers = -1  # the phantom has none
    for word in range(len(rows)):
        customers += popcount(met[word])
    return customers
