"""Prefix trees, stacked in one array of nodes. FP-trees and MFI-trees are both of this kind.

An item is its row in a header table, so rows of different trees never clash. A node's children are found
through one hash table, which unwinds with the stack.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.compiled import Record, kernel, step
from bitmine.compiled.sorting import sort
from bitmine.strategies.effort import Effort

NONE = 0  # no node; also the root of every tree

NODE = np.dtype([(field, np.int32) for field in ("row", "count", "parent", "link")])


class Header(Record):
    """A row of a header table."""

    column: int
    count: int
    link: int  # to its latest node in the FP-tree
    maximal_link: int  # and in the MFI-tree
    tally: int
    renamed: int


class Frame(Record):
    """A conditional tree and its MFI-tree."""

    first_row: int
    end_row: int
    next_row: int
    first_node: int
    head: int
    logged: int


class State(Effort):
    nodes_used: int
    last_row: int
    sets: int  # in the log, from `taken` to `logged`
    taken: int
    logged: int
    needs_nodes: int
    needs_rows: int
    needs_log: int


class Forest(NamedTuple):
    run: Array
    frames: Array
    headers: Array
    nodes: Array
    chain: Array  # for each node, the next in its bucket
    buckets: Array  # a power of two
    path: Array  # rows to insert
    tail: Array  # the rows of a conditional pattern base
    items: Array  # of each column
    row_of: Array  # for each column: its row in the table at hand, if it was asked for
    head: Array  # the columns that the current tree is conditional on, and then room for a tail
    log: Array  # maximal sets: each a length, a count and the columns


@step
def _bucket(forest: Forest, parent: int, row: int) -> int:
    return ((parent * 0x9E3779B1 + row) * 0x2545F491 >> 16) & (len(forest.buckets) - 1)


@step
def _hash(forest: Forest, node: int) -> None:
    bucket = _bucket(forest, forest.nodes[node].parent, forest.nodes[node].row)
    forest.chain[node] = forest.buckets[bucket]
    forest.buckets[bucket] = node


@step
def insert(forest: Forest, length: int, count: int) -> None:
    """Add the first rows of `path` to the FP-tree with a count, or to the MFI-tree with a count of 0."""
    nodes, run, parent = forest.nodes, forest.run[0], NONE
    for at in range(length):
        row = forest.path[at]
        node = forest.buckets[_bucket(forest, parent, row)]
        while node and (
            nodes[node].parent != parent or nodes[node].row != row or (nodes[node].count > 0) != (count > 0)
        ):
            node = forest.chain[node]
        if not node:
            node = run.nodes_used
            run.nodes_used += 1
            new, header = nodes[node], forest.headers[row]
            new.row, new.count, new.parent = row, 0, parent
            if count:
                new.link, header.link = header.link, node
            else:
                new.link, header.maximal_link = header.maximal_link, node
            _hash(forest, node)
        nodes[node].count += count
        parent = node
    run.work += length


@step
def insert_sorted(forest: Forest, length: int, count: int) -> None:
    """As `insert`, for rows that were listed from the leaf up and in another table's order."""
    path = forest.path
    for at in range(length // 2):
        path[at], path[length - 1 - at] = path[length - 1 - at], path[at]
    sort(path, 0, length)
    insert(forest, length, count)


@step
def release(forest: Forest, first_node: int) -> None:
    """Drop the nodes from `first_node` on. Each is the head of its chain when its turn comes."""
    run = forest.run[0]
    while run.nodes_used > first_node:
        run.nodes_used -= 1
        node = forest.nodes[run.nodes_used]
        forest.buckets[_bucket(forest, node.parent, node.row)] = forest.chain[run.nodes_used]


@kernel
def rehash(forest: Forest, first: int, last: int) -> None:
    for node in range(first, last):
        _hash(forest, node)


@kernel
def plant(forest: Forest, cells: Array, starts: Array) -> None:
    """Add baskets to the first FP-tree. Their columns ascend, and so their ranks descend."""
    for basket in range(len(starts) - 1):
        length, end = starts[basket + 1] - starts[basket] - 1, starts[basket + 1] - 2
        for at in range(length):
            forest.path[at] = len(forest.items) - 1 - cells[end - at]
        insert(forest, length, 1)
