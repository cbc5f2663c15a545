"""The backtracking loop, on an explicit stack so that it can stop and go on at any step."""

from __future__ import annotations

from typing import Any

from bitmine.arrays import Array
from bitmine.compiled import kernel, step
from bitmine.compiled.lanes import LANES
from bitmine.query.rows import STRIDE
from bitmine.ranking.bounds import may_reach
from bitmine.ranking.goal import FREQUENT, MAXIMAL, Goal, promising, welcome
from bitmine.strategies.packed import clean, dense, exhaust, repack, sparse
from bitmine.strategies.packed.emit import has_room_for, report
from bitmine.strategies.packed.merge import room_for
from bitmine.strategies.packed.space import MAX_SPARES, Space, count_of, entry, holders_of, item_of
from bitmine.strategies.packed.table import BITS, GATHERED, MERGED

DONE, PAUSED, FULL = range(3)


@kernel
def load_rows(space: Space, rules: Array, tids: Array) -> None:
    """Gather the baskets of a task's node, whose entries so far hold only their columns."""
    node, source, table = space.nodes[0], space.tables[0], space.tables[1]
    found, tallies = sparse.collect(space, rules[0], space.shared, source, tids, 0, node, table), space.tallies
    for at in range(found):
        tallies.zeros[tallies.frequent[at]] = tallies.counts[at]
    for at in range(node.first, node.end):
        space.entries[at] = entry(space.entries[at], tallies.zeros[space.entries[at]])
    for at in range(found):
        tallies.zeros[tallies.frequent[at]] = 0
    sparse.adopt(space, node, 1)


@kernel
def load_bits(space: Space, columns: Array) -> None:
    """Mask the root's matrix with a task's chosen `columns`, and count its node's entries."""
    dense.enter(space, space.tables[0], space.nodes[0], columns)


@kernel
def advance(space: Space, goal: Goal, until: int) -> int:
    """Search until the task is DONE, the work reaches `until` (PAUSED), or a buffer is FULL."""
    run, rules = space.run[0], goal.rules[0]
    while run.work < until:
        node = space.nodes[run.depth]
        table = space.tables[node.table]
        if not _next_branch(space, goal, node, table):
            if run.depth == 0:
                return DONE
            run.depth -= 1
        else:
            at_once = table.layout >= BITS and run.depth > 0 and exhaust.is_due(rules, node, table)
            shrink = not at_once and _may_repack(space, rules, node, table) and repack.is_due(space, rules, node, table)
            if not _has_room(space, rules, node, table, shrink):
                return FULL
            if shrink:
                repack.repack(space, rules, node, run.depth + 1)
                continue
            if table.layout == GATHERED:
                sparse.lay_out(space, node, table, run.depth > 0)
                continue
            if at_once:
                if not exhaust.exhaust(space, rules, node, table):
                    return FULL
                continue
            if _branch(space, goal, node, table):
                run.depth += 1
                continue
        node = space.nodes[run.depth]
        if rules.target == MAXIMAL and run.depth > 0 and space.tables[node.table].layout >= BITS:
            dense.learn_pivot(space, node, space.nodes[run.depth + 1])
    return PAUSED


@step
def _next_branch(space: Space, goal: Goal, node: Any, table: Any) -> bool:
    """Put the cursor on the candidate to add next, if there is one."""
    run = space.run[0]
    if run.depth > 0:
        return dense.next_branch(space, node) if table.layout >= BITS else node.cursor < node.end
    if run.next_branch == run.last_branch:
        return False
    node.cursor = space.branches[run.next_branch]
    if node.length or not len(space.tail_bounds):
        return True
    return may_reach(goal.ranker, space.tail_bounds[node.cursor])  # they fall, so the first to fail ends the task


@step
def _may_repack(space: Space, rules: Any, node: Any, table: Any) -> bool:
    """Merging forgets whose baskets the rows are, and gains nothing twice at one node. The root has had it."""
    inherited = table.layout == MERGED and node.table <= space.run[0].depth and node.length > 0
    return (table.layout == BITS or inherited) and not rules.min_customers


@step
def _has_room(space: Space, rules: Any, node: Any, table: Any, shrink: bool) -> bool:
    """Whether the next step fits in the buffers at its largest. The run records what it needs."""
    run, columns = space.run[0], node.end - node.first
    words, cells, scratch = node.words_top + 2 * (table.width + LANES), node.cells_top, 0  # for two masks
    if shrink:
        merged, scratch = room_for(space.scratch, columns, table.width, min(node.count, 64 * table.width))
        words, cells = words + merged, cells + columns
    elif table.layout == GATHERED:
        words += (columns + 1) * table.width
        cells += 2 * columns + 4 + (0 if table.width else table.size + table.rows)
    elif table.layout < BITS:
        _, _, rows = holders_of(space, table, node.cursor - node.first)
        cells += min(table.size, rows * table.longest) + 3 * rows + 2 + STRIDE
    entries = node.end + 2 * columns + 2 * LANES
    if (
        has_room_for(space, 1 << MAX_SPARES * (rules.target == FREQUENT), len(space.nodes))
        and words <= len(space.words)
        and scratch <= len(space.scratch)
        and cells <= len(space.cells)
        and entries <= len(space.entries)
    ):
        return True
    run.needs_words, run.needs_cells, run.needs_entries = words, cells, entries
    run.needs_scratch = scratch
    return False


@step
def _branch(space: Space, goal: Goal, node: Any, table: Any) -> bool:
    """Visit the child that adds the candidate at the cursor. True if the search should go on below it."""
    run, rules = space.run[0], goal.rules[0]
    child, gathered = space.nodes[run.depth + 1], space.tables[run.depth + 2]
    on_bits = table.layout >= BITS
    branch = space.entries[node.cursor] if on_bits else node.cursor - node.first
    _begin(space, node, child, item_of(space, table.items, branch))
    if rules.target == MAXIMAL and clean.is_dead(space, rules, table, node):
        alive = False
    elif on_bits:
        dense.combine(space, rules, table, node, branch, child)
        alive = True
    else:
        alive = sparse.combine(space, goal, table, branch, child, gathered)
    alive = alive and _within_limits(space, rules, table, child, gathered)
    alive = alive and (not rules.ranked or _narrow(space, goal, table, child))
    if alive and rules.target != FREQUENT:
        run.checks += 1
        alive = not on_bits or dense.exclude(space, rules, table, node, child)
    node.cursor += 1
    if alive and (rules.target != MAXIMAL or child.first == child.end):
        report(space, goal, child)
    if not alive or child.cursor == child.end or child.length == rules.max_len:
        return False
    child.fresh, child.born, child.counted = child.cursor, run.work, run.intersections
    if not on_bits:
        sparse.adopt(space, child, run.depth + 2)
    return True


@step
def _begin(space: Space, node: Any, child: Any, item: int) -> None:
    run = space.run[0]
    run.nodes += 1
    run.next_branch += run.depth == 0
    node.branched += 1
    space.chosen[node.length] = item
    child.table, child.length, child.spares = node.table, node.length + 1, node.spares
    child.first, child.cells_top, child.words_top = node.end, node.cells_top, node.words_top
    child.pivot = child.branched = child.missing = 0


@step
def _within_limits(space: Space, rules: Any, table: Any, child: Any, gathered: Any) -> bool:
    """A set only grows, and only loses customers, on the way down."""
    if child.length > rules.max_len or child.length + child.spares + child.end - child.cursor < rules.min_len:
        return False
    enough = rules.min_customers
    if not enough:
        return True
    space.run[0].tick += 1
    if table.layout >= BITS:
        return dense.customers(space, table, child, enough) == enough
    return sparse.customers(space, gathered, enough) == enough


@step
def _narrow(space: Space, goal: Goal, table: Any, child: Any) -> bool:
    """Bound the child, and exclude the candidates that no top set can hold. False if none is left to find."""
    entries, items = space.entries, space.chosen
    while True:
        size, before = child.length, child.cursor
        for at in range(before, child.end):
            items[size] = item_of(space, table.items, entries[at])
            size += 1
        space.run[0].work += 50 + 30 * size
        if not promising(goal, items, child.length, size, child.count):
            return False
        for at in range(before, child.end):
            if not welcome(goal, items[child.length + at - before], count_of(entries[at])):
                entries[at], entries[child.cursor] = entries[child.cursor], entries[at]
                child.cursor += 1
        if child.cursor == before:
            return True
        if child.cursor == child.end:
            return False
