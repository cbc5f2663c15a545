"""Each distinct side of a rule has a number, its node in a trie, so that it is counted and stored once."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitmine import machine
from bitmine.arrays import Array, grown, offsets_of
from bitmine.batch import Batch
from bitmine.compiled import GOLDEN, kernel, step
from bitmine.errors import TooManyResults

BLOCK = 1 << 16  # sets or splits to a call of a kernel
SPARE_NODES = 1 << 20  # that may pile up before those which no rule needs are forgotten
NODE_BYTES = 32
UNCHECKED_BYTES = 64 << 20

FEWER_SPLITS = "`max_consequent_len`, `max_antecedent_len`, `antecedent` or `consequent`, or mine with `max_len`"
FEWER_RULES = f"keep the best `k`, or narrow them with `min_confidence`, `min_lift`, `min_improvement`, {FEWER_SPLITS}"


class Trie(NamedTuple):
    """Node 0 is the empty set. Any other is its parent with one larger item."""

    size: Array
    parents: Array
    items: Array
    slots: Array  # an open hash table of the nodes, twice as many as there is room for


class Sides:
    """The sets met so far, each with a value: its count or support, or NaN while that is unknown."""

    def __init__(self) -> None:
        self.trie = Trie(np.ones(1, np.int64), np.zeros(1, np.int32), np.zeros(1, np.int32), np.zeros(2, np.int32))
        self.values = np.full(1, np.nan)

    def __len__(self) -> int:
        return int(self.trie.size[0])

    def add(self, sets: Batch) -> Array:
        """The nodes of `sets`, which take their counts as values."""
        nodes = np.empty(len(sets), np.int32)
        for at in range(0, len(sets), BLOCK):
            some = sets.take(slice(at, at + BLOCK))
            self.make_room(len(some.members))
            _insert(self.trie, some.members.astype(np.int32), some.offsets, nodes[at : at + BLOCK])
        self.values[nodes] = sets.counts
        return nodes

    def sets_of(self, nodes: Array) -> Batch:
        """The items of `nodes`, with their values as counts."""
        nodes, lengths = nodes.astype(np.int32), np.empty(len(nodes), np.int32)
        _measure_depths(self.trie, nodes, lengths)
        offsets = offsets_of(lengths)
        need_room(4 * int(offsets[-1]))
        members = np.empty(offsets[-1], np.int32)
        _spell(self.trie, nodes, offsets, members)
        return Batch(members, lengths, self.values[nodes])

    def used(self, left: Array, right: Array) -> tuple[Batch, Array, Array]:
        """The distinct sets among these nodes, and both arrays as rows of them."""
        used = np.zeros(len(self), bool)
        used[left] = used[right] = True
        row_of = np.cumsum(used, dtype=np.int32) - 1
        return self.sets_of(np.flatnonzero(used)), row_of[left], row_of[right]

    def make_room(self, more: int) -> None:
        size, parents, items, _ = self.trie
        if (needed := len(self) + more) > len(parents):
            need_room(2 * NODE_BYTES * needed)
            parents, items = grown(parents, needed), grown(items, needed)
            self.trie = Trie(size, parents, items, np.zeros(1 << (2 * len(parents)).bit_length(), np.int32))
            self.values = np.concatenate([self.values, np.full(len(parents) - len(self.values), np.nan)])
            _rehash(self.trie)

    def keep_first(self, nodes: int) -> None:
        """Forget all later ones. Their numbers will stand for other sets."""
        self.trie.size[0], self.trie.slots[:], self.values[nodes:] = nodes, 0, np.nan
        _rehash(self.trie)


def need_room(size: int, advice: str = FEWER_RULES) -> None:
    if size > UNCHECKED_BYTES and size > machine.available_memory():
        raise out_of_memory(advice)


def out_of_memory(advice: str = FEWER_RULES) -> TooManyResults:
    return TooManyResults(f"these rules won't fit in memory: {advice}")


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


@step
def child(trie: Trie, parent: int, item: int) -> int:
    """The caller has made room for it."""
    slot = _slot(trie, parent, item)
    if not trie.slots[slot]:
        trie.slots[slot] = node = trie.size[0]
        trie.parents[node], trie.items[node] = parent, item
        trie.size[0] += 1
    return trie.slots[slot]


@kernel
def _rehash(trie: Trie) -> None:
    for node in range(1, trie.size[0]):
        trie.slots[_slot(trie, trie.parents[node], trie.items[node])] = node


@kernel
def _insert(trie: Trie, members: Array, offsets: Array, nodes: Array) -> None:
    for row in range(len(nodes)):
        node = 0
        for at in range(offsets[row], offsets[row + 1]):
            node = child(trie, node, members[at])
        nodes[row] = node


@kernel
def _measure_depths(trie: Trie, nodes: Array, depths: Array) -> None:
    for row in range(len(nodes)):
        node, depth = nodes[row], 0
        while node:
            node, depth = trie.parents[node], depth + 1
        depths[row] = depth


@kernel
def _spell(trie: Trie, nodes: Array, offsets: Array, members: Array) -> None:
    for row in range(len(nodes)):
        node = nodes[row]
        for at in range(offsets[row + 1] - 1, offsets[row] - 1, -1):
            members[at], node = trie.items[node], trie.parents[node]
