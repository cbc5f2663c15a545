"""The state of one thread's search, in parts, so that a step is given only what it may touch."""

from __future__ import annotations

from typing import NamedTuple

from bitmine.arrays import Array
from bitmine.compiled import Record, step
from bitmine.compiled.lanes import Lanes, load, splat
from bitmine.query.rows import Tallies
from bitmine.strategies.effort import Effort
from bitmine.strategies.output import Output
from bitmine.strategies.packed.forms import SHARED, Table


class Node(Record):
    table: int
    mask: int  # the rows of a bit matrix that hold the chosen items
    count: int
    length: int  # of the chosen items
    spares: int
    first: int  # entries from `first` to `cursor` are excluded, and from `cursor` to `end` are candidates
    fresh: int  # where the cursor began
    cursor: int
    end: int
    pivot: int  # the length of the longest frequent extension known
    cells_top: int
    words_top: int
    born: int  # the work done when the node was entered
    counted: int  # and the intersections
    missing: int  # the sum of the candidates' diffset sizes, if known
    branched: int


class State(Effort):
    tick: int
    next_branch: int
    last_branch: int
    needs_entries: int
    needs_words: int
    needs_cells: int
    needs_scratch: int


# An entry is a column, its count with the chosen items, and whether the pivot holds it. It is one
# number, so the smallest entry is the rarest candidate outside the pivot: the next to branch on.
IN_PIVOT = 1 << 62
COLUMN = (1 << 31) - 1
STEP_COST, COLUMN_COST = 100, 8  # in cycles: of any step, and of each column that it counts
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
    lineup: Array  # the items of the sets being written, in order
    lineup_bits: Array  # and the bit that each has in a subset


class Stack(NamedTuple):
    """The path from the task's node to the present one."""

    run: Array  # one State
    nodes: Array  # more than any itemset has items
    entries: Array
    chosen: Array
    spares: Array  # items in all of a node's baskets, which a frequent set may hold or not
    item_ticks: Array


class Arena(NamedTuple):
    """The baskets of the nodes on the stack."""

    tables: Array  # the root's, and then one for each depth
    words: Array
    cells: Array
    scratch: Array  # for merging rows
    shared: Array  # the root's rows
    breadths: Array  # and how many of a ranking's groups each spans
    customer_ticks: Array


class Sieve(NamedTuple):
    """For work on rows: a place for each column."""

    tallies: Tallies
    renumbered: Array  # -1 between steps
    marks: Array  # a word of the column's rows


class Space(NamedTuple):
    stack: Stack
    arena: Arena
    sieve: Sieve
    lattice: Lattice
    out: Output
    branches: Array  # the entries of the task's own node to branch on
    tail_bounds: Array  # the bound of each tail, if tails are bounded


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
def item_of(arena: Arena, items: int, entry: int) -> int:
    """Given the `items` of the entry's table."""
    return arena.cells[items + (entry & COLUMN)]


@step
def holders_of(arena: Arena, table: Table, column: int) -> tuple[Array, int, int]:
    """The array that a table of rows lies in, where in it the column's rows are listed, and how many they are."""
    data, head = arena.shared if table.form == SHARED else arena.cells, table.heads + column
    return data, table.holders + data[head], data[head + 1] - data[head]


class Absorber(NamedTuple):
    """Where a node takes in the items that are in all of its baskets, and up to which length."""

    items: Array
    length: int
    most: int


@step
def absorber(stack: Stack, optional: bool, node: Node) -> Absorber:
    if optional:
        return Absorber(stack.spares, node.spares, len(stack.spares) - 1)
    return Absorber(stack.chosen, node.length, len(stack.chosen))


@step
def set_absorbed(optional: bool, node: Node, length: int) -> None:
    if optional:
        node.spares = length
    else:
        node.length = length


@step
def is_new_customer(stack: Stack, arena: Arena, owner: int) -> bool:
    """Whether this customer is met for the first time since the run's last tick. A blank never is."""
    tick = stack.run[0].tick
    new = owner >= 0 and arena.customer_ticks[owner + 1] != tick
    arena.customer_ticks[owner + 1] = tick
    return new
