"""Split itemsets in two, and give each distinct side a number: its node in a trie."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, combinations, islice
from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array, grown, offsets_of
from bitmine.batch import Batch
from bitmine.compiled import GOLDEN, kernel, step
from bitmine.errors import TooManyResults
from bitmine.query.query import NO_LIMIT

MAX_SPLITS = 100_000_000
BLOCK = 1 << 16  # splits to a call of the kernel

LEFT, RIGHT, EITHER = 1, 2, 3  # the sides that an item may take


@dataclass(frozen=True)
class SideLimits:
    roles: Array  # for each item: LEFT, RIGHT, EITHER or 0
    longest_left: int = NO_LIMIT
    longest_right: int = NO_LIMIT


class Splits(NamedTuple):
    rows: Array  # of the itemsets
    left: Array  # nodes
    right: Array


class Trie(NamedTuple):
    """Node 0 is the empty set. Any other is its parent with one larger item."""

    size: Array
    parents: Array
    items: Array
    slots: Array  # an open hash table of the nodes, twice as many as there is room for


class Sides:
    """The sets met so far, each with a value: its count or support, or NaN while that is unknown."""

    def __init__(self, sets: Batch, values: Array) -> None:
        self._sets = sets
        self._trie = Trie(np.ones(1, np.int64), np.zeros(1, np.int32), np.zeros(1, np.int32), np.zeros(2, np.int32))
        self.values = np.full(1, np.nan)
        self.node_of_row = np.empty(len(sets), np.int32)
        everything_left = np.full(int(sets.members.max(initial=0)) + 1, LEFT, np.int8)
        for rows, members in sets.by_length():
            for block in self._split(rows, members, everything_left, np.zeros((1, 0), bool)):
                self.node_of_row[block.rows] = block.left
        self.values[self.node_of_row] = values

    def splits(self, limits: SideLimits, wanted: Array | None = None) -> Iterator[Splits]:
        """Every split of the `wanted` sets that the limits allow, in blocks."""
        groups = list(self._groups(limits, wanted))
        total = sum(len(rows) * math.comb(free, size) for rows, _, free, sizes in groups for size in sizes)
        if total > MAX_SPLITS:
            raise TooManyResults(
                f"these itemsets split into over {MAX_SPLITS:,} rules, which is the limit: narrow them with "
                "`max_consequent_len`, `max_antecedent_len`, `antecedent` or `consequent`, or mine with `max_len`"
            )
        for rows, members, free, sizes in groups:
            for to_right in _choices(free, sizes):
                yield from self._split(rows, members, limits.roles, to_right)

    def compact(self, left: Array, right: Array) -> tuple[Array, Array]:
        """The nodes that are used, and each node's place among them."""
        used = np.zeros(len(self.values), bool)
        used[left] = used[right] = True
        return np.flatnonzero(used), np.cumsum(used, dtype=np.int32) - 1

    def sets_of(self, nodes: Array) -> Batch:
        """The items of `nodes`, with their values as counts."""
        lengths, above, levels = np.zeros(len(nodes), np.int32), nodes, []
        rows = np.arange(len(nodes))
        while len(rows):
            levels.append((rows, self._trie.items[above]))
            lengths[rows] += 1
            above = self._trie.parents[above]
            rows, above = rows[above > 0], above[above > 0]
        offsets = offsets_of(lengths)
        members = np.empty(offsets[-1], np.int32)
        for depth, (rows, items) in enumerate(levels):
            members[offsets[rows + 1] - 1 - depth] = items
        return Batch(members, lengths, self.values[nodes])

    def _groups(self, limits: SideLimits, wanted: Array | None) -> Iterator[tuple[Array, Array, int, range]]:
        """Sets that split alike: their rows, members, free items, and how many of those may go right."""
        for rows, members in self._sets.by_length():
            length, roles = members.shape[1], limits.roles[members]
            usable = roles.all(axis=1) & (True if wanted is None else wanted[rows])
            kinds = (roles == EITHER).sum(axis=1) * (length + 1) + (roles == RIGHT).sum(axis=1)
            for kind in np.unique(kinds[usable]).tolist():
                free, right = divmod(kind, length + 1)
                fewest = max(1, length - limits.longest_left, right) - right
                most = min(length - 1, limits.longest_right, right + free) - right
                alike = usable & (kinds == kind)
                # Any 64 sizes are far past the limit, and the sum of thousands would be slow.
                yield rows[alike], members[alike], free, range(fewest, min(most, fewest + 64) + 1)

    def _split(self, rows: Array, members: Array, roles: Array, to_right: Array) -> Iterator[Splits]:
        choices, length = len(to_right), members.shape[1]
        differs = np.ones((choices, to_right.shape[1] + 1), bool)
        differs[1:, :-1] = to_right[1:] != to_right[:-1]
        first_change, stride = differs.argmax(axis=1), max(1, BLOCK // choices)
        for at in range(0, len(rows), stride):
            some = members[at : at + stride].astype(np.int32)
            self._make_room(len(some) * int(choices * length - first_change.sum()))
            sides = np.empty((2, len(some) * choices), np.int32)
            _walk(self._trie, some, roles, to_right, first_change, np.zeros((3, length + 1), np.int64), sides)
            yield Splits(rows[at : at + stride].repeat(choices), *sides)

    def _make_room(self, more: int) -> None:
        size, parents, items, _ = self._trie
        if size[0] + more > len(parents):
            parents, items = grown(parents, size[0] + more), grown(items, size[0] + more)
            self._trie = Trie(size, parents, items, np.zeros(1 << (2 * len(parents)).bit_length(), np.int32))
            self.values = np.concatenate([self.values, np.full(len(parents) - len(self.values), np.nan)])
            _rehash(self._trie)


def _choices(free: int, sizes: range) -> Iterator[Array]:
    """Blocks of rows that say which free items go right."""
    for size in sizes:
        subsets = combinations(range(free), size)
        while some := list(islice(subsets, max(1, BLOCK // max(free // 16, 1)))):
            to_right = np.zeros((len(some), free), bool)
            to_right[np.arange(len(some)).repeat(size), np.fromiter(chain.from_iterable(some), np.intp)] = True
            yield to_right


@step
def _slot(trie: Trie, parent: int, item: int) -> int:
    """Where the child is, or where it would go."""
    last = len(trie.slots) - 1
    slot = ((parent << 31 | item) * GOLDEN >> 32) & last
    while True:
        node = trie.slots[slot]
        if node == 0 or (trie.parents[node] == parent and trie.items[node] == item):
            return slot
        slot = (slot + 1) & last


@kernel
def _rehash(trie: Trie) -> None:
    for node in range(1, trie.size[0]):
        trie.slots[_slot(trie, trie.parents[node], trie.items[node])] = node


@step
def _child(trie: Trie, parent: int, item: int) -> int:
    slot = _slot(trie, parent, item)
    if not trie.slots[slot]:
        trie.slots[slot] = node = trie.size[0]
        trie.parents[node], trie.items[node] = parent, item
        trie.size[0] += 1
    return trie.slots[slot]


@kernel
def _walk(
    trie: Trie, members: Array, roles: Array, to_right: Array, first_change: Array, trail: Array, sides: Array
) -> None:
    """Find both sides of every split. A split is walked only from where it differs from the one before.

    `trail` holds each side's node before each item, and the position of each free item.
    """
    length = members.shape[1]
    for row in range(len(members)):
        for choice in range(len(to_right)):
            free = first_change[choice]
            for at in range(trail[2, free] if choice else 0, length):
                item = members[row, at]
                side = roles[item] - LEFT
                if roles[item] == EITHER:
                    side, trail[2, free] = to_right[choice, free], at
                    free += 1
                trail[side, at + 1] = _child(trie, trail[side, at], item)
                trail[1 - side, at + 1] = trail[1 - side, at]
            sides[0, row * len(to_right) + choice] = trail[0, length]
            sides[1, row * len(to_right) + choice] = trail[1, length]
