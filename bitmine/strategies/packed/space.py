"""The state of one thread's search: a stack of nodes over three arenas that grow and shrink with it."""

from __future__ import annotations

from typing import Any, NamedTuple

from bitmine.arrays import Array
from bitmine.compiled import record, step
from bitmine.compiled.lanes import Lanes, load, splat
from bitmine.query.rows import Tallies
from bitmine.strategies.packed.table import SHARED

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
    "counted",  # and the intersections
    "missing",  # the sum of the candidates' diffset sizes, if known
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
    *(f"needs_{arena}" for arena in ("entries", "words", "cells", "scratch", "members")),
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
LATTICE_COLUMNS = 16  # the counts of their subsets stay in the second cache


class Lattice(NamedTuple):
    """A subset of a node's candidates is a number, with a bit for each."""

    counts: Array  # of every subset
    wanted: Array  # a bit for every subset
    places: Array  # of the words that have any set
    subsets: Array  # those to report
    tile: Array
    rows: Array  # the tile's, each as its subset and its plane


class Space(NamedTuple):
    run: Array
    nodes: Array  # more than any itemset has items
    tables: Array  # the root's, and then one for each depth
    entries: Array
    words: Array
    cells: Array
    scratch: Array  # for merging rows
    shared: Array  # the root's rows
    breadths: Array
    branches: Array  # the entries of the task's own node to branch on
    tail_bounds: Array  # the bound of each tail, if tails are bounded
    chosen: Array
    spares: Array  # items in all of a node's baskets, which a frequent set may hold or not
    lattice: Lattice
    lineup: Array  # the items of the sets being written, in order
    lineup_bits: Array  # and the bit that each has in a subset
    tallies: Tallies
    renumbered: Array  # for each column: -1 between steps
    marks: Array  # for each column: a word of its rows
    item_ticks: Array
    customer_ticks: Array
    members: Array  # the sets found, until Python takes them
    lengths: Array
    counts: Array


@step
def entry(column: int, count: int) -> int:
    return count << 31 | column


@step
def recounted(entries: Array, at: int, counts: Lanes) -> Lanes:
    """A vector of entries with new counts, and outside any pivot."""
    return counts << splat(31) | load(entries, at) & splat(COLUMN)


@step
def count_of(entry: int) -> int:
    return entry >> 31 & COLUMN


@step
def item_of(space: Space, items: int, entry: int) -> int:
    """Given the `items` of the entry's table."""
    return space.cells[items + (entry & COLUMN)]


@step
def holders_of(space: Space, table: Any, column: int) -> tuple[Array, int, int]:
    """The array that a table of rows lies in, where in it the column's rows are listed, and how many they are."""
    data, head = space.shared if table.layout == SHARED else space.cells, table.heads + column
    return data, table.holders + data[head], data[head + 1] - data[head]


class Absorber(NamedTuple):
    """Where a node takes in the items that are in all of its baskets, and up to which length."""

    items: Array
    length: int
    most: int


@step
def absorber(space: Space, optional: bool, node: Any) -> Absorber:
    if optional:
        return Absorber(space.spares, node.spares, len(space.spares) - 1)
    return Absorber(space.chosen, node.length, len(space.chosen))


@step
def set_absorbed(optional: bool, node: Any, length: int) -> None:
    if optional:
        node.spares = length
    else:
        node.length = length


@step
def is_new_customer(space: Space, owner: int) -> bool:
    """Whether this customer is met for the first time since the run's last tick. A blank never is."""
    tick = space.run[0].tick
    new = owner >= 0 and space.customer_ticks[owner + 1] != tick
    space.customer_ticks[owner + 1] = tick
    return new
