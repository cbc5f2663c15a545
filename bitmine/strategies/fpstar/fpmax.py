"""FPMAX (Grahne and Zhu, 2003), on an explicit stack so that it can stop and go on at any step."""

from __future__ import annotations

from bitmine.compiled import kernel, step
from bitmine.compiled.lanes import prefetch
from bitmine.compiled.sorting import sort
from bitmine.strategies.effort import DONE, FULL, PAUSED
from bitmine.strategies.fpstar.trees import NONE, Forest, Frame, Header, insert_sorted, release
from bitmine.strategies.goal import Goal, promising

ROW_COST = 10  # of mining one, in visits to a node


@kernel
def advance(forest: Forest, goal: Goal, work: int, sets: int, one_tail: bool) -> int:
    """Mine until DONE, until `work` or `sets` is reached (PAUSED), or until a buffer is FULL."""
    run = forest.run[0]
    while run.work < work and run.sets < sets:
        frame = forest.frames[run.depth]
        if frame.logged < run.logged and (run.depth or not one_tail):
            if not _has_room(forest, forest.log[frame.logged], 0):
                return FULL
            _note_maximal(forest, frame)
        elif frame.next_row >= (frame.first_row if run.depth else run.last_row):
            if not _mine_row(forest, goal, frame):
                return FULL
            frame.next_row -= 1
        elif run.depth:
            release(forest, frame.first_node)
            run.depth -= 1
        else:
            return DONE
    return PAUSED


@step
def _has_room(forest: Forest, nodes: int, rows: int) -> bool:
    run = forest.run[0]
    frame = forest.frames[run.depth]
    run.needs_nodes, run.needs_rows = run.nodes_used + nodes, frame.end_row + rows
    run.needs_log = run.logged + frame.head + rows + 3
    return (
        run.needs_nodes <= len(forest.nodes)
        and run.needs_rows <= len(forest.headers)
        and run.needs_log <= len(forest.log)
    )


@step
def _mine_row(forest: Forest, goal: Goal, frame: Frame) -> bool:
    """Add the next item of the header table to the head. False if there is no room to."""
    run, row = forest.run[0], forest.headers[frame.next_row]
    touched, steps = _count_pattern_base(forest, row.link)
    tail = _choose_tail(forest, frame, touched, goal.limits[0].min_count)
    subsumed, maximal_steps = _subset_checking(forest, row.maximal_link, tail)
    run.work += steps + maximal_steps + ROW_COST
    forest.head[frame.head] = row.column
    room = _has_room(forest, steps + maximal_steps, tail)
    if room:
        run.nodes += 1
        run.checks += 1
        run.intersections += touched
        if not subsumed and _is_promising(forest, goal, frame.head + 1, tail, row.count):
            _descend(forest, frame, row, tail)
    for at in range(tail):
        other = forest.headers[forest.tail[at]]
        other.tally = other.renamed = 0
    return room


@step
def _count_pattern_base(forest: Forest, node: int) -> tuple[int, int]:
    """Tally the rows above an item's nodes. Returns how many differ, which `tail` lists, and the steps taken."""
    nodes, touched, steps = forest.nodes, 0, 0
    while node != NONE:
        prefetch(nodes, nodes[node].link)
        count, above = nodes[node].count, nodes[node].parent
        while above != NONE:
            header = forest.headers[nodes[above].row]
            forest.tail[touched] = nodes[above].row
            touched += header.tally == 0
            header.tally += count
            above = nodes[above].parent
            steps += 1
        node = nodes[node].link
    return touched, steps


@step
def _choose_tail(forest: Forest, frame: Frame, touched: int, min_count: int) -> int:
    """Keep the frequent rows in `tail`, by falling count, and give each its row in the next header table."""
    headers, tail, size = forest.headers, forest.tail, 0
    for at in range(touched):
        row = tail[at]
        if headers[row].tally < min_count:
            headers[row].tally = 0
            continue
        tail[size] = -(headers[row].tally << 31) + row
        size += 1
    sort(tail, 0, size)
    for at in range(size):
        tail[at] &= (1 << 31) - 1
        headers[tail[at]].renamed = frame.end_row + at
        forest.head[frame.head + 1 + at] = headers[tail[at]].column
    return size


@step
def _subset_checking(forest: Forest, node: int, tail: int) -> tuple[bool, int]:
    """Whether a known maximal set holds the item and all of the tail, and the steps taken to tell."""
    nodes, steps = forest.nodes, 0
    while node != NONE:
        held, above = 0, nodes[node].parent
        while above != NONE:
            held += forest.headers[nodes[above].row].renamed > 0
            above = nodes[above].parent
            steps += 1
        if held == tail:
            return True, steps
        node = nodes[node].link
    return False, steps


@step
def _is_promising(forest: Forest, goal: Goal, head: int, tail: int, count: int) -> bool:
    if not goal.limits[0].bounds_nodes:
        return True
    for at in range(head + tail):
        goal.probe.items[at] = forest.items[forest.head[at]]
    return promising(goal, head, head + tail, count)


@step
def _descend(forest: Forest, frame: Frame, row: Header, tail: int) -> None:
    """Build the conditional tree. A single path is a maximal set; any other tree is mined next."""
    run, child = forest.run[0], forest.frames[forest.run[0].depth + 1]
    child.first_row, child.end_row, child.next_row = (frame.end_row, frame.end_row + tail, frame.end_row + tail - 1)
    child.first_node, child.head, child.logged = run.nodes_used, frame.head + 1, run.logged
    count = row.count
    for at in range(tail):
        old, new = forest.headers[forest.tail[at]], forest.headers[child.first_row + at]
        new.column, new.count = old.column, old.tally
        new.link = new.maximal_link = new.tally = new.renamed = 0
        count = old.tally
    if tail > 1:
        _project(forest, row.link)
    if tail <= 1 or _is_single_path(forest, child):
        release(forest, child.first_node)
        _log_maximal(forest, child.head + tail, count)
    else:
        _project(forest, row.maximal_link)
        run.depth += 1


@step
def _project(forest: Forest, node: int) -> None:
    """Copy the paths above an item's nodes, less the infrequent items, into the next tree of their kind."""
    nodes = forest.nodes
    while node != NONE:
        prefetch(nodes, nodes[node].link)
        length, above = 0, nodes[node].parent
        while above != NONE:
            forest.path[length] = renamed = forest.headers[nodes[above].row].renamed
            length += renamed > 0
            above = nodes[above].parent
        insert_sorted(forest, length, nodes[node].count)
        node = nodes[node].link


@step
def _is_single_path(forest: Forest, frame: Frame) -> bool:
    rows, length, node = frame.end_row - frame.first_row, 0, forest.headers[frame.end_row - 1].link
    while node != NONE:
        length += 1
        node = forest.nodes[node].parent
    return length == rows and forest.run[0].nodes_used - frame.first_node == rows


@step
def _log_maximal(forest: Forest, length: int, count: int) -> None:
    run, log = forest.run[0], forest.log
    log[run.logged], log[run.logged + 1] = length, count
    for at in range(length):
        log[run.logged + 2 + at] = forest.head[at]
    run.logged += length + 2
    run.sets += 1


@step
def _note_maximal(forest: Forest, frame: Frame) -> None:
    """Put the next set that was found below this frame into its MFI-tree."""
    log, first, length = forest.log, frame.logged + 2, 0
    frame.logged = first + log[frame.logged]
    for at in range(first + frame.head + 1, frame.logged):
        forest.path[length] = _row_of(forest, frame, log[at])
        length += 1
    insert_sorted(forest, length, 0)


@step
def _row_of(forest: Forest, frame: Frame, column: int) -> int:
    """`row_of` may be of a deeper table by now. If so, it is written again, once for many sets."""
    row = forest.row_of[column]
    if not (frame.first_row <= row < frame.end_row and forest.headers[row].column == column):
        if frame.first_row == 0:
            return len(forest.items) - 1 - column
        for other in range(frame.first_row, frame.end_row):
            forest.row_of[forest.headers[other].column] = other
    return forest.row_of[column]
