"""A branch on a bit matrix, in which a node's baskets are a mask of rows."""

from __future__ import annotations

from bitmine.arrays import Array
from bitmine.compiled import step
from bitmine.compiled.lanes import (
    LANES,
    Lanes,
    at_least,
    bits_of,
    load,
    lowest_bit,
    popcount,
    select,
    splat,
    store,
    store_some,
    total,
)
from bitmine.strategies.goal import FREQUENT, MAXIMAL, Limits
from bitmine.strategies.packed.forms import Table
from bitmine.strategies.packed.matrix import Matrix, count_entries, intersect, matrix_of, weight_of
from bitmine.strategies.packed.space import (
    COLUMN_COST,
    IN_PIVOT,
    STEP_COST,
    Arena,
    Node,
    Stack,
    absorber,
    count_of,
    is_new_customer,
    item_of,
    recounted,
    set_absorbed,
)


@step
def enter(stack: Stack, arena: Arena, table: Table, node: Node, chosen: Array) -> None:
    """Set up a task's node on the root's matrix. Its entries so far hold only their columns."""
    matrix, entries = matrix_of(arena.words, table), stack.entries
    node.mask, all_rows = node.words_top, table.shifts + table.width
    node.words_top += max(table.width, LANES)
    for word in range(table.width):
        arena.words[node.mask + word] = arena.words[all_rows + word]
    for at in range(len(chosen)):
        intersect(matrix, node.mask, (chosen[at], chosen[at]), node.mask)
    node.count = weight_of(matrix, node.mask)
    for at in range(node.first, node.end, LANES):
        store(entries, at, recounted(entries, at, count_entries(matrix, node.mask, entries, at, node.end)))
    account(stack, matrix, node.end)


@step
def combine(stack: Stack, arena: Arena, limits: Limits, table: Table, node: Node, branch: int, child: Node) -> None:
    """Fill in the candidates of the child that adds the entry `branch`."""
    matrix, entries = matrix_of(arena.words, table), stack.entries
    child.count = full = count_of(branch)
    child.mask = mask = node.words_top
    child.words_top = mask + max(matrix.width, LANES)
    intersect(matrix, node.mask, (branch, branch), mask)
    child.first = child.cursor = end = node.end + node.cursor - node.first + 1
    min_count, at, kept = limits.min_count, node.cursor + 1, splat(0)
    while at < node.end:
        counts = count_entries(matrix, mask, entries, at, node.end)
        still_open = at_least(counts, min_count) ^ _absorb(
            stack, arena, limits, table, child, at, at_least(counts, full)
        )
        end += store_some(entries, end, recounted(entries, at, counts), still_open)
        at, kept = at + LANES, kept + (counts & still_open)
    child.end = end
    child.missing = missing = full * (end - child.cursor) - total(kept)
    account(stack, matrix, node.end - node.cursor)
    # Diffsets overlap, so the candidates may be frequent together even if the sizes add up to more than the slack.
    whole = limits.target == MAXIMAL or (limits.target == FREQUENT and limits.counting and not limits.min_customers)
    if whole and end > child.cursor and missing <= 2 * (full - min_count):
        _try_whole(stack, arena, matrix, table, child, limits)


@step
def _absorb(stack: Stack, arena: Arena, limits: Limits, table: Table, child: Node, at: int, everywhere: Lanes) -> Lanes:
    """Take in those of a vector of entries that are in all the child's baskets, if they fit. Returns which."""
    optional, lanes = limits.target == FREQUENT, bits_of(everywhere)
    if not lanes:
        return everywhere
    into, length, most = absorber(stack, optional, child)
    if length + popcount(lanes) > most:
        return splat(0)
    while lanes:
        into[length] = item_of(arena, table.items, stack.entries[at + lowest_bit(lanes)])
        lanes, length = lanes & lanes - 1, length + 1
    set_absorbed(optional, child, length)
    return everywhere


@step
def _try_whole(stack: Stack, arena: Arena, matrix: Matrix, table: Table, child: Node, limits: Limits) -> None:
    """Take all the candidates at once if they are frequent together. Then no other set here is maximal, and all
    are frequent.
    """
    optional = limits.target == FREQUENT
    into, length, _ = absorber(stack, optional, child)
    entries, items, rows, mask = stack.entries, table.items, child.mask, child.words_top
    at, last, place = child.cursor, child.end - 1, length - child.cursor
    while at <= last:
        pair = entries[at], entries[min(at + 1, last)]
        intersect(matrix, rows, pair, mask)
        for side in range(2):
            into[place + at + side] = item_of(arena, items, pair[side])
        at, rows = at + 2, mask
    count = weight_of(matrix, mask)
    if count >= limits.min_count:
        child.mask, child.count, child.end = mask, count, child.cursor
        set_absorbed(optional, child, place + last + 1)


@step
def exclude(stack: Stack, arena: Arena, limits: Limits, table: Table, node: Node, child: Node) -> bool:
    """Keep the node's excluded items that are frequent with the child. False if one rules the child out."""
    matrix, entries = matrix_of(arena.words, table), stack.entries
    min_count, spoiling, leaf = limits.min_count, spoiling_count(limits, child), child.cursor == child.end
    at, spoilt = node.cursor, 0
    while at > node.first and not spoilt:  # the latest are the commonest, so the likeliest to spoil
        at, end = max(at - LANES, node.first), at
        counts = count_entries(matrix, child.mask, entries, at, end)
        spoilt = bits_of(at_least(counts, spoiling))
        if not leaf:
            child.first = _prepend(entries, child.first, recounted(entries, at, counts), at_least(counts, min_count))
    account(stack, matrix, node.cursor - at)
    return not spoilt


@step
def spoiling_count(limits: Limits, node: Node) -> int:
    """Any frequent extension spoils a maximal leaf. Otherwise only one that is in every basket does."""
    return limits.min_count if limits.target == MAXIMAL and node.cursor == node.end else node.count


@step
def _prepend(entries: Array, first: int, more: Lanes, wanted: Lanes) -> int:
    """Write the wanted entries just before `first`, and return where they begin."""
    following, start = load(entries, first), first - popcount(bits_of(wanted))
    store_some(entries, start, more, wanted)
    store(entries, first, following)
    return start


@step
def account(stack: Stack, matrix: Matrix, columns: int) -> None:
    run = stack.run[0]
    run.intersections += columns
    run.work += STEP_COST + columns * (COLUMN_COST + (matrix.width >> 3))


@step
def customers(stack: Stack, arena: Arena, table: Table, node: Node, enough: int) -> int:
    """The distinct customers of the node's rows, up to `enough`."""
    found = 0
    for word in range(table.width):
        rows = arena.words[node.mask + word]
        while rows and found < enough:
            found += is_new_customer(stack, arena, arena.cells[table.owners + 64 * word + lowest_bit(rows)])
            rows &= rows - 1
    return found


@step
def next_branch(stack: Stack, node: Node) -> bool:
    """Move the rarest candidate outside the pivot to the cursor, if there is one."""
    entries, best, place = stack.entries, IN_PIVOT, 0
    at = node.cursor
    while at < node.end:
        better = entries[at] < best
        best, place = select(better, entries[at], best), select(better, at, place)
        at += 1
    if best == IN_PIVOT:
        return False
    entries[place] = entries[node.cursor]
    entries[node.cursor] = best
    return True


@step
def learn_pivot(stack: Stack, arena: Arena, node: Node, child: Node) -> None:
    """Keep the longest frequent extension that a child has shown.

    Any other maximal set needs a candidate outside it, so only those are branched on. This is GenMax's
    progressive focusing, narrowed to the best known set.
    """
    length = child.length - node.length + child.pivot
    if length <= node.pivot:
        return
    node.pivot = length
    run, entries, ticks = stack.run[0], stack.entries, stack.item_ticks
    run.tick += 1
    tick, items = run.tick, arena.tables[child.table].items
    for at in range(node.length, child.length):
        ticks[stack.chosen[at]] = tick
    for at in range(child.fresh, child.end if child.pivot else 0):
        ticks[item_of(arena, items, entries[at])] = select(entries[at] >= IN_PIVOT, tick, 0)
    items = arena.tables[node.table].items
    for at in range(node.fresh, node.end):
        held = ticks[item_of(arena, items, entries[at])] == tick
        entries[at] = entries[at] & ~IN_PIVOT | select(held, IN_PIVOT, 0)
