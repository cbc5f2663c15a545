"""The counts of sides: from the itemsets where those have them, and else from the store."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from pyroaring import FrozenBitMap

from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.compiled import kernel, steady_clock
from bitmine.compiled.lanes import LANES, load, popcount, total
from bitmine.results.sides import BLOCK, Sides, Trie
from bitmine.store.store import Store
from bitmine.store.tidsets import tids_of

# Up to these sizes, plain rows of bits in a kernel beat a call from Python to Roaring for each set.
FEW_BASKETS = 1 << 15
FEW_CELLS = 1 << 27


class OutOfTime(Exception):
    """A deadline has passed. Whoever set it keeps what was found before."""


def heed(deadline: float) -> None:
    if steady_clock() > deadline:
        raise OutOfTime


class CountedSides(Sides):
    """Subsets of `sets`, with their counts in `store`."""

    def __init__(self, store: Store, sets: Batch, deadline: float = math.inf) -> None:
        """The sets' own counts only save work, so learning them takes at most a third of the time."""
        super().__init__()
        self._store, self._sets = store, sets
        self.values[0] = len(store)
        enough = steady_clock() + (deadline - steady_clock()) / 3
        for at in range(0, len(sets), BLOCK):
            if steady_clock() < enough:
                self.add(sets.take(slice(at, at + BLOCK)))
        self.given = len(self)  # the first nodes, which are worth keeping

    def count(self, nodes: Array, deadline: float) -> None:
        """Give `nodes` their values."""
        unknown = self._unknown(nodes)
        if not len(unknown):
            return
        if len(self._store) <= FEW_BASKETS and len(self._store) * len(self._store.items) <= FEW_CELLS:
            _count_bits(self.trie, unknown, self._bits.ravel(), self._bits.shape[1], self.values)
        else:
            self._count_tidsets(unknown, deadline)

    def _unknown(self, nodes: Array) -> Array:
        """Each once, without a sort: of those that write their place into one value, one reads it back."""
        nodes = nodes[np.isnan(self.values[nodes])]
        self.values[nodes] = places = np.arange(len(nodes))
        nodes = nodes[self.values[nodes] == places]
        self.values[nodes] = np.nan
        return nodes

    @cached_property
    def _bits(self) -> Array:
        """A row for each item, in whole vectors. Only those that the sets hold are filled."""
        store = self._store
        words = math.ceil(len(store) / (64 * LANES)) * LANES
        bits, used = np.zeros((len(store.items), words), np.int64), np.zeros(len(store.items), bool)
        used[self._sets.members] = True
        items = np.flatnonzero(used).tolist()
        for item, tidset in zip(items, store.tidsets.at(items), strict=True):
            holders = np.zeros(64 * words, bool)
            holders[tids_of([tidset])] = True
            bits[item] = np.packbits(holders).view(np.int64)
        return bits

    def _count_tidsets(self, nodes: Array, deadline: float) -> None:
        sets = list(self.sets_of(nodes).sets())
        order = sorted(range(len(sets)), key=sets.__getitem__)
        counts = _count_in_order(self._store, [sets[at] for at in order])
        for at in range(0, len(order), 256):
            heed(deadline)
            some = nodes[order[at : at + 256]]
            self.values[some] = np.fromiter(counts, np.int64, len(some))


def _count_in_order(store: Store, sets: list[list[int]]) -> Iterator[int]:
    """Neighbours in sorted order begin alike, so the tidsets of a set's prefixes mostly serve the next."""
    items = sorted(set().union(*sets))
    tidset_of = dict(zip(items, store.tidsets.at(items), strict=True))
    prefix: list[int] = []
    tidsets: list[FrozenBitMap] = []
    for *head, last in sets:
        while prefix != head[: len(prefix)]:
            del prefix[-1], tidsets[-1]
        for item in head[len(prefix) :]:
            prefix.append(item)
            tidsets.append(tidsets[-1] & tidset_of[item] if tidsets else tidset_of[item])
        yield tidsets[-1].intersection_cardinality(tidset_of[last]) if head else len(tidset_of[last])


@kernel
def _count_bits(trie: Trie, nodes: Array, bits: Array, words: int, counts: Array) -> None:
    for at in range(len(nodes)):
        node, count = nodes[at], 0
        for word in range(0, words, LANES):
            holders, above = load(bits, trie.items[node] * words + word), trie.parents[node]
            while above:
                holders, above = holders & load(bits, trie.items[above] * words + word), trie.parents[above]
            count += total(popcount(holders))
        counts[node] = count
