"""The state of one thread's search: a stack of nodes over three arenas that grow and shrink with it."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from bitmine.arrays import Array, aligned
from bitmine.compiled import record, step
from bitmine.compiled.lanes import HALF_LANES
from bitmine.search.query import Query
from bitmine.search.rows import ROW_FIELDS, Rows

# A table holds the baskets of a node, over the columns that were still in play there.
SHARED = 0  # the rows of the whole query, which all threads read
ROWS = 1  # rows in this thread's cells
GATHERED = 2  # rows copied from the source table, and not yet laid out
BITS = 3  # a bit matrix with a bit for each basket
MERGED = 4  # a bit matrix in which equal rows are merged and weighted

TABLE = record(
    *ROW_FIELDS,
    "layout",
    "source",
    "items",  # where each column's item lies among the cells
    "matrix",  # where the columns lie among the words, one after another
    "width",  # words to a column
    "shifts",  # for each word of a column, the log of its rows' weight
    "base",  # the weight of the rows that hold every column, which the matrix leaves out
)
NODE = record(
    "table",
    "mask",  # the rows of a bit matrix that hold the chosen items
    "count",
    "length",  # of the chosen items
    "spares",
    "first",  # entries from `first` to `cursor` are excluded, and from `cursor` to `end` are candidates
    "fresh",  # where the cursor began
    "cursor",
    "end",
    "pivot",  # the length of the longest frequent extension known
    "cells_top",
    "words_top",
    "born",  # the work done when the node was entered
    "branched",
)
RUN = record(
    "depth",
    "work",  # roughly processor cycles, but counted, so the same on every run
    "tick",
    "next_branch",
    "last_branch",
    "sets",
    "members",
    *(f"needs_{arena}" for arena in ("entries", "words", "cells", "members")),
    "nodes",
    "intersections",
    "checks",
    "scored",
)

# An entry is a column, its count with the chosen items, and whether the pivot holds it. It is one
# number, so the smallest entry is the rarest candidate outside the pivot: the next to branch on.
IN_PIVOT = 1 << 62
COLUMN = (1 << 31) - 1
MAX_SPARES = 8  # a frequent set's node stands for up to 2 ** MAX_SPARES sets


class Space(NamedTuple):
    run: Array
    nodes: Array
    tables: Array  # the shared one, and then one for each depth
    entries: Array
    words: Array
    cells: Array
    shared: Array
    branches: Array  # the entries of the task's own node to branch on
    tail_keys: Array  # the bound of each tail, if tails are bounded
    chosen: Array
    spares: Array  # items in all of a node's baskets, which a frequent set may hold or not
    tallies: Array  # for each column: zero between steps
    frequent: Array
    renumbered: Array  # for each column: -1 between steps
    item_ticks: Array
    customer_ticks: Array
    members: Array  # the sets found, until Python takes them
    lengths: Array
    counts: Array


def new_space(query: Query, rows: Rows, tail_keys: Array) -> Space:
    columns, longest = len(query.items), int(rows.table["longest"][0])
    customers = query.store.details.customers if query.min_customers else None
    room = min(1 << 18, 4096 + 4 * int(rows.table["size"][0]))
    space = Space(
        run=np.zeros(1, RUN),
        nodes=np.zeros(longest + 2, NODE),
        tables=np.zeros(longest + 3, TABLE),
        entries=np.empty(4 * columns + 1024, np.int64),
        words=aligned(room, np.int64),
        cells=np.empty(columns + room, np.int32),
        shared=rows.data,
        branches=np.empty(columns, np.int32),
        tail_keys=tail_keys,
        chosen=np.empty(columns + 2 * HALF_LANES, np.int32),
        spares=np.empty(MAX_SPARES, np.int32),
        tallies=np.zeros(columns + 1, np.int32),
        frequent=np.empty(columns + 2, np.int32),
        renumbered=np.full(columns + 1, -1, np.int32),
        item_ticks=np.zeros(len(query.store.items), np.int64),
        customer_ticks=np.zeros(len(customers.labels) + 1 if customers else 0, np.int64),
        members=np.empty(room, np.int32),
        lengths=np.empty(room, np.int32),
        counts=np.empty(room, np.int32),
    )
    space.tables.view(np.int64)[: len(ROW_FIELDS)] = rows.table.view(np.int64)
    space.cells[:columns] = query.items
    return space


@step
def entry(column: int, count: int) -> int:
    return count << 31 | column


@step
def count_of(entry: int) -> int:
    return entry >> 31 & COLUMN


@step
def item_of(space: Space, table: Any, entry: int) -> int:
    return space.cells[table.items + (entry & COLUMN)]


@step
def absorb(space: Space, optional: bool, node: Any, item: int) -> bool:
    """Take in an item that is in all of the node's baskets, unless it is optional and there is no room."""
    if not optional:
        space.chosen[node.length] = item
        node.length += 1
    elif node.spares < MAX_SPARES:
        space.spares[node.spares] = item
        node.spares += 1
    else:
        return False
    return True


@step
def is_new_customer(space: Space, owner: int) -> bool:
    """Whether this customer is met for the first time since the run's last tick. A blank never is."""
    tick = space.run[0].tick
    new = owner >= 0 and space.customer_ticks[owner + 1] != tick
    space.customer_ticks[owner + 1] = tick
    return new
