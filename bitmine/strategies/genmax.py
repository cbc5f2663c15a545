"""GenMax (Gouda and Zaki, 2005), directly on Roaring bitmaps. Figures and sections are the paper's."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
from pyroaring import AbstractBitMap, BitMap

from bitmine.arrays import Array, offsets_of
from bitmine.batch import Batch
from bitmine.query.postings import Postings
from bitmine.query.query import Query
from bitmine.ranking.base import Ranking
from bitmine.strategies.known import KnownIndex, KnownList
from bitmine.strategies.papers import BOUNDED_BATCH, HEARTBEAT, PaperSearch

# An element of a combine set: its count with the node's items, its column, and its tidset or diffset.
Element = tuple[int, int, AbstractBitMap]


@dataclass(slots=True)
class Node:
    itemset: list[int]  # I
    combine_set: list[Element]  # what is left of C, last to be tried first
    local: BitMap  # LMFI: the numbers of the known maximal sets that contain I
    known: int  # how many maximal sets there were when `local` was last brought up to date
    checked: bool = False  # section 3.3.1: the first branch would repeat the check that this node passed


class GenMax(PaperSearch):
    switches = ("diffsets", "focusing", "reordering", "absorbing", "indexing")
    compiled, needs_pairs = False, True

    def __init__(
        self,
        query: Query,
        ranking: Ranking | None,
        diffsets: bool = True,
        focusing: bool = True,
        reordering: bool = True,
        absorbing: bool = True,
        indexing: bool = True,
    ) -> None:
        super().__init__(query, ranking)
        self._diffsets, self._focusing, self._reordering, self._absorbing = diffsets, focusing, reordering, absorbing
        self._known = KnownIndex() if indexing else KnownList()
        self._tids = 0
        self._sets: list[list[int]] = []
        self._counts: list[int] = []
        self._due = 0.0

    @property
    def counters(self) -> dict[str, int]:
        """The work that only this strategy does: basket numbers written into bitmaps, and steps of superset checks."""
        return {"tids": self._tids, "comparisons": self._known.comparisons}

    def take_pairs(self, postings: Postings) -> None:
        self.postings = postings
        if not self.query.ordered_outright:
            self._arrange(self._first_order() if self._reordering else self.query.items.argsort())

    def _first_order(self) -> Array:
        """Figure 9: most infrequent pairs first, and then the lowest count."""
        offsets, partners, _ = self.postings
        frequent_pairs = np.diff(offsets) + np.bincount(partners, minlength=len(self.query.items))
        return np.lexsort((self.query.counts, frequent_pairs))

    def _arrange(self, order: Array) -> None:
        """Put the columns in this order, and list each pair under its new tail."""
        offsets, partners, pair_counts = self.postings
        tails, moved = np.repeat(np.arange(len(order)), np.diff(offsets)), np.argsort(order)
        tails, partners = np.minimum(moved[tails], moved[partners]), np.maximum(moved[tails], moved[partners])
        by_tail = np.argsort(tails, kind="stable")
        self.query = self.query.reordered(order)
        lengths = np.bincount(tails, minlength=len(order))
        self.postings = Postings(offsets_of(lengths), partners[by_tail].astype(np.int32), pair_counts[by_tail])

    def mine_all(self) -> Iterator[Batch]:
        self._known.clear()
        for tail in range(len(self.query.items)):
            self.share_done = tail / len(self.query.items)
            self.stats.tasks += 1
            yield from self._backtrack(tail)
        yield self._take_found()

    def mine_tail(self, tail: int) -> Iterator[Batch]:
        self._known.clear()
        yield from self._backtrack(tail)
        yield self._take_found()

    def _backtrack(self, tail: int) -> Iterator[Batch]:
        """Figure 6 below one item of the first level, whose possible set is its frequent pairs."""
        query, (offsets, partners, _) = self.query, self.postings
        columns = [*sorted(partners[offsets[tail] : offsets[tail + 1]].tolist(), reverse=True), tail]
        elements: list[Element] = [(int(query.counts[at]), at, query.tidsets[at]) for at in columns]
        root = Node([], elements, BitMap(), self._known.size)
        stack = [child] if (child := self._extend(root)) else []
        while stack:
            if not stack[-1].combine_set:
                stack.pop()
            elif child := self._extend(stack[-1]):
                stack.append(child)
            if time.perf_counter() > self._due or (self.bounds_nodes and len(self._sets) >= BOUNDED_BATCH):
                yield self._take_found()
        if time.perf_counter() > self._due:
            yield self._take_found()

    def _extend(self, node: Node) -> Node | None:
        """One turn of Figure 6's loop. Returns the node to search next, if there is one."""
        element = node.combine_set.pop()
        count, column, _ = element
        itemset, possible = [*node.itemset, column], node.combine_set
        local = self._focus(node, column)
        self.stats.nodes += 1
        checked, node.checked = node.checked, False
        if not checked:
            self.stats.checks += 1
            if local and self._known.any_holds(local, map(itemgetter(1), possible)):
                possible.clear()  # line 5: all later branches are pruned too
                return None
        if self.bounds_nodes and not self.is_promising([*itemset, *map(itemgetter(1), possible)], len(itemset), count):
            return None
        # A known set that holds I could hold the absorbed items too, so `local` still stands.
        absorbed, combine_set = self._combine(element, possible, first_level=not node.itemset)
        itemset += absorbed
        if combine_set:
            all_frequent = len(absorbed) + len(combine_set) == len(possible)
            return Node(itemset, combine_set, local, self._known.size, all_frequent)
        if not local:  # section 3.3.1: line 9 needs no check of its own
            self._add_maximal(itemset, count)
        return None

    def _focus(self, node: Node, column: int) -> BitMap:
        """The known sets that contain the node's items and `column`: by line 11, or else from all that are known."""
        known = self._known
        if not (self._focusing and node.itemset):
            return known.holding(BitMap(range(known.size)), [column, *node.itemset])
        node.local.add_range(node.known, known.size)  # line 13: whatever was found since, was found below
        node.known = known.size
        return known.holding(node.local, (column,))

    def _combine(self, element: Element, possible: list[Element], first_level: bool) -> tuple[list[int], list[Element]]:
        """Figures 7 and 8. Returns the items of equal count, and the next combine set."""
        count, _, baskets = element
        absorbed, combine_set = [], []
        by_diffsets = self._diffsets and not first_level
        for _, column, others in possible:
            # Counting first spares the bitmaps of infrequent extensions.
            joint = (
                count - others.difference_cardinality(baskets)
                if by_diffsets
                else baskets.intersection_cardinality(others)
            )
            if joint == count and self._absorbing:
                absorbed.append(column)
            elif joint >= self.query.min_count:
                made = others - baskets if by_diffsets else baskets - others if self._diffsets else baskets & others
                combine_set.append((joint, column, made))
                self._tids += count - joint if self._diffsets else joint
        if self._reordering:
            combine_set.sort(key=itemgetter(0), reverse=True)
        self.stats.intersections += len(possible)
        return absorbed, combine_set

    def _add_maximal(self, itemset: list[int], count: int) -> None:
        self._known.add(itemset)
        self._sets.append(itemset)
        self._counts.append(count)

    def _take_found(self) -> Batch:
        items = self.query.items
        found = Batch.of([items[columns].tolist() for columns in self._sets], self._counts)
        self._sets, self._counts, self._due = [], [], time.perf_counter() + HEARTBEAT
        return found
