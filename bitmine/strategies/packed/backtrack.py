"""The backtracking loop, on an explicit stack so that it can stop and go on at any step."""

from __future__ import annotations

from bitmine.arrays import Array
from bitmine.compiled import kernel, step
from bitmine.compiled.lanes import LANES
from bitmine.query.rows import STRIDE
from bitmine.strategies.effort import DONE, FULL, PAUSED
from bitmine.strategies.goal import FREQUENT, MAXIMAL, Goal, Limits, promising
from bitmine.strategies.output import has_room_for
from bitmine.strategies.packed import clean, dense, exhaust, repack, sparse
from bitmine.strategies.packed.emit import emit
from bitmine.strategies.packed.forms import BITS, GATHERED, MERGED, Table
from bitmine.strategies.packed.merge import room_for
from bitmine.strategies.packed.space import MAX_SPARES, Arena, Node, Space, Stack, count_of, entry, holders_of, item_of

BOUND_COST, ITEM_COST = 50, 30  # in cycles: of bounding a node, and of each of its items


@kernel
def load_rows(space: Space, limits: Array, tids: Array) -> None:
    """Gather the baskets of a task's node, whose entries so far hold only their columns."""
    stack, arena, tallies = space.stack, space.arena, space.sieve.tallies
    node, source, table = stack.nodes[0], arena.tables[0], arena.tables[1]
    found = sparse.collect(stack, arena, space.sieve, limits[0], arena.shared, source, tids, 0, node, table)
    for at in range(found):
        tallies.zeros[tallies.frequent[at]] = tallies.counts[at]
    for at in range(node.first, node.end):
        stack.entries[at] = entry(stack.entries[at], tallies.zeros[stack.entries[at]])
    for at in range(found):
        tallies.zeros[tallies.frequent[at]] = 0
    sparse.adopt(stack, arena, node, 1)


@kernel
def load_bits(stack: Stack, arena: Arena, columns: Array) -> None:
    """Mask the root's matrix with a task's chosen `columns`, and count its node's entries."""
    dense.enter(stack, arena, arena.tables[0], stack.nodes[0], columns)


@kernel
def advance(space: Space, goal: Goal, until: int) -> int:
    """Search until the task is DONE, the work or the output reaches its limit (PAUSED), or a buffer is FULL."""
    stack, arena, run, limits, fill = space.stack, space.arena, space.stack.run[0], goal.limits[0], space.out.fill[0]
    while run.work < until and fill.members < fill.quota:
        node = stack.nodes[run.depth]
        table = arena.tables[node.table]
        if not _next_branch(space, goal, node, table):
            if run.depth == 0:
                return DONE
            run.depth -= 1
        else:
            at_once = table.form >= BITS and run.depth > 0 and exhaust.is_due(limits, node, table)
            shrink = not at_once and _may_repack(limits, node, table, run.depth)
            shrink = shrink and repack.is_due(stack, arena, limits, node, table)
            if not _has_room(space, limits, node, table, shrink):
                return FULL
            if shrink:
                repack.repack(stack, arena, limits, node, run.depth + 1)
                continue
            if table.form == GATHERED:
                sparse.lay_out(stack, arena, space.sieve, node, table, run.depth > 0)
                continue
            if at_once:
                if not exhaust.exhaust(stack, arena, space.lattice, space.out, limits, node, table):
                    return FULL
                continue
            if _branch(space, goal, node, table):
                run.depth += 1
                continue
        node = stack.nodes[run.depth]
        if limits.target == MAXIMAL and run.depth > 0 and arena.tables[node.table].form >= BITS:
            dense.learn_pivot(stack, arena, node, stack.nodes[run.depth + 1])
    return PAUSED


@step
def _next_branch(space: Space, goal: Goal, node: Node, table: Table) -> bool:
    """Put the cursor on the candidate to add next, if there is one."""
    run = space.stack.run[0]
    if run.depth > 0:
        return dense.next_branch(space.stack, node) if table.form >= BITS else node.cursor < node.end
    if run.next_branch == run.last_branch:
        return False
    node.cursor = space.branches[run.next_branch]
    if node.length or not len(space.tail_bounds):
        return True
    return space.tail_bounds[node.cursor] >= goal.probe.bar[0].score  # they fall, so the first to fail ends the task


@step
def _may_repack(limits: Limits, node: Node, table: Table, depth: int) -> bool:
    """Merging forgets whose baskets the rows are, and gains nothing twice at one node. The root has had it."""
    inherited = table.form == MERGED and node.table <= depth and node.length > 0
    return (table.form == BITS or inherited) and not limits.min_customers


@step
def _has_room(space: Space, limits: Limits, node: Node, table: Table, shrink: bool) -> bool:
    """Whether the next step fits in the buffers at its largest. The run records what it needs."""
    stack, arena, run, columns = space.stack, space.arena, space.stack.run[0], node.end - node.first
    words, cells, scratch = node.words_top + 2 * (table.width + LANES), node.cells_top, 0  # for two masks
    if shrink:
        merged, scratch = room_for(arena.scratch, columns, table.width, min(node.count, 64 * table.width))
        words, cells = words + merged, cells + columns
    elif table.form == GATHERED:
        words += (columns + 1) * table.width
        cells += 2 * columns + 4 + (0 if table.width else table.size + table.rows)
    elif table.form < BITS:
        _, _, rows = holders_of(arena, table, node.cursor - node.first)
        cells += min(table.size, rows * table.longest) + 3 * rows + 2 + STRIDE
    entries = node.end + 2 * columns + 2 * LANES
    if (
        has_room_for(space.out, 1 << MAX_SPARES * (limits.target == FREQUENT and not limits.counting), len(stack.nodes))
        and words <= len(arena.words)
        and scratch <= len(arena.scratch)
        and cells <= len(arena.cells)
        and entries <= len(stack.entries)
    ):
        return True
    run.needs_words, run.needs_cells, run.needs_entries, run.needs_scratch = words, cells, entries, scratch
    return False


@step
def _branch(space: Space, goal: Goal, node: Node, table: Table) -> bool:
    """Visit the child that adds the candidate at the cursor. True if the search should go on below it."""
    stack, arena, run, limits = space.stack, space.arena, space.stack.run[0], goal.limits[0]
    child, gathered, on_bits = stack.nodes[run.depth + 1], arena.tables[run.depth + 2], table.form >= BITS
    branch = stack.entries[node.cursor] if on_bits else node.cursor - node.first
    _begin(stack, node, child, item_of(arena, table.items, branch))
    alive = limits.target != MAXIMAL or not clean.is_dead(stack, arena, limits, table, node)
    if alive and on_bits:
        dense.combine(stack, arena, limits, table, node, branch, child)
    elif alive:
        alive = sparse.combine(stack, arena, space.sieve, goal, table, branch, child, gathered)
    alive = alive and _within_limits(stack, arena, limits, table, child, gathered)
    alive = alive and (not limits.ranked or _narrow(stack, arena, goal, table, child))
    if alive and limits.target != FREQUENT:
        run.checks += 1
        alive = not on_bits or dense.exclude(stack, arena, limits, table, node, child)
    node.cursor += 1
    if alive and (limits.target != MAXIMAL or child.first == child.end):
        emit(stack, space.lattice, space.out, goal, child)
    if not alive or child.cursor == child.end or child.length == limits.max_len:
        return False
    child.fresh, child.born, child.counted = child.cursor, run.work, run.intersections
    if not on_bits:
        sparse.adopt(stack, arena, child, run.depth + 2)
    return True


@step
def _begin(stack: Stack, node: Node, child: Node, item: int) -> None:
    run = stack.run[0]
    run.nodes += 1
    run.next_branch += run.depth == 0
    node.branched += 1
    stack.chosen[node.length] = item
    child.table, child.length, child.spares = node.table, node.length + 1, node.spares
    child.first, child.cells_top, child.words_top = node.end, node.cells_top, node.words_top
    child.pivot = child.branched = child.missing = 0


@step
def _within_limits(stack: Stack, arena: Arena, limits: Limits, table: Table, child: Node, gathered: Table) -> bool:
    """A set only grows, and only loses customers, on the way down."""
    if child.length > limits.max_len or child.length + child.spares + child.end - child.cursor < limits.min_len:
        return False
    enough = limits.min_customers
    if not enough:
        return True
    stack.run[0].tick += 1
    if table.form >= BITS:
        return dense.customers(stack, arena, table, child, enough) == enough
    return sparse.customers(stack, arena, gathered, enough) == enough


@step
def _narrow(stack: Stack, arena: Arena, goal: Goal, table: Table, child: Node) -> bool:
    """Bound the child, and exclude the candidates that no top set can hold. False if none is left to find."""
    entries, probe = stack.entries, goal.probe  # whose items begin with the chosen ones
    while True:
        size, before = child.length, child.cursor
        for at in range(before, child.end):
            probe.items[size], probe.counts[size] = item_of(arena, table.items, entries[at]), count_of(entries[at])
            size += 1
        stack.run[0].work += BOUND_COST + ITEM_COST * size
        if not promising(goal, child.length, size, child.count):
            return False
        for at in range(before, child.end):
            if not probe.counts[child.length + at - before]:
                entries[at], entries[child.cursor] = entries[child.cursor], entries[at]
                child.cursor += 1
        if goal.limits[0].target == FREQUENT:  # which need no excluded items, and count by themselves
            child.first = child.cursor
            return True
        if child.cursor == before:
            return True
        if child.cursor == child.end:
            return False
