"""GenMax (Gouda and Zaki, 2005), directly on Roaring bitmaps. Figures and sections are the paper's."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
from pyroaring import AbstractBitMap, BitMap

from bitmine.arrays import offsets_of
from bitmine.batch import Batch
from bitmine.query.postings import Postings
from bitmine.query.query import Query
from bitmine.ranking.base import Ranking
from bitmine.strategies.papers import BOUNDED_BATCH, PaperSearch, is_promising

HEARTBEAT = 0.05  # seconds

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
    switches = ("diffsets", "focusing", "reordering")
    needs_pairs = True

    def __init__(
        self,
        query: Query,
        ranking: Ranking | None,
        diffsets: bool = True,
        focusing: bool = True,
        reordering: bool = True,
    ) -> None:
        super().__init__(query, ranking)
        self._diffsets, self._focusing, self._reordering = diffsets, focusing, reordering
        self._holding: dict[int, BitMap] = {}  # section 4.5: for each column, the maximal sets that hold it
        self._known = 0
        self._sets: list[list[int]] = []
        self._counts: list[int] = []
        self._due = 0.0

    def take_pairs(self, postings: Postings) -> None:
        self.postings = postings
        if self._reordering and not self.query.ordered_outright:
            self._sort_first_level()

    def _sort_first_level(self) -> None:
        """Figure 9: most infrequent pairs first, and then the lowest count."""
        query, (offsets, partners, pair_counts) = self.query, self.postings
        tails = np.repeat(np.arange(len(query.items)), np.diff(offsets))
        frequent_pairs = np.diff(offsets) + np.bincount(partners, minlength=len(query.items))
        order = np.lexsort((query.counts, frequent_pairs))
        moved = np.argsort(order)
        tails, partners = np.minimum(moved[tails], moved[partners]), np.maximum(moved[tails], moved[partners])
        by_tail = np.argsort(tails, kind="stable")
        self.query = query.reordered(order)
        lengths = np.bincount(tails, minlength=len(order))
        self.postings = Postings(offsets_of(lengths), partners[by_tail].astype(np.int32), pair_counts[by_tail])

    def mine_all(self) -> Iterator[Batch]:
        self._holding, self._known = {}, 0
        for tail in range(len(self.query.items)):
            self.share_done = tail / len(self.query.items)
            self.stats.tasks += 1
            yield from self._backtrack(tail)
        yield self._take_found()

    def mine_tail(self, tail: int) -> Iterator[Batch]:
        self._holding, self._known = {}, 0
        yield from self._backtrack(tail)
        yield self._take_found()

    def _backtrack(self, tail: int) -> Iterator[Batch]:
        """Figure 6 below one item of the first level, whose possible set is its frequent pairs."""
        query, (offsets, partners, _) = self.query, self.postings
        columns = [*sorted(partners[offsets[tail] : offsets[tail + 1]].tolist(), reverse=True), tail]
        elements: list[Element] = [(int(query.counts[at]), at, query.tidsets[at]) for at in columns]
        root = Node([], elements, _NO_SETS, self._known)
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
            if self._holding_all(local, map(itemgetter(1), possible)):
                possible.clear()  # line 5: all later branches are pruned too
                return None
        if self.bounds_nodes and not self._is_promising(itemset, possible, count):
            return None
        # A known set that holds I could hold the absorbed items too, so `local` still stands.
        absorbed, combine_set = self._combine(element, possible, first_level=not node.itemset)
        itemset += absorbed
        if combine_set:
            return Node(itemset, combine_set, local, self._known, len(absorbed) + len(combine_set) == len(possible))
        if not local:  # section 3.3.1: line 9 needs no check of its own
            self._add_maximal(itemset, count)
        return None

    def _focus(self, node: Node, column: int) -> BitMap:
        """The known sets that contain the node's items and `column`: by line 11, or else from all that are known."""
        holding = self._holding.get(column, _NO_SETS)
        if not (self._focusing and node.itemset):
            return self._holding_all(holding.copy(), node.itemset)
        node.local.add_range(node.known, self._known)  # line 13: whatever was found since, was found below
        node.known = self._known
        return node.local & holding

    def _holding_all(self, sets: BitMap, columns: Iterable[int]) -> BitMap:
        """Section 4.5: those of `sets` that hold all of `columns`."""
        for column in columns:
            if not sets:
                break
            sets = sets & self._holding.get(column, _NO_SETS)
        return sets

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
            if joint == count:
                absorbed.append(column)
            elif joint >= self.query.min_count:
                made = others - baskets if by_diffsets else baskets - others if self._diffsets else baskets & others
                combine_set.append((joint, column, made))
        if self._reordering:
            combine_set.sort(key=itemgetter(0), reverse=True)
        self.stats.intersections += len(possible)
        return absorbed, combine_set

    def _is_promising(self, itemset: list[int], possible: list[Element], count: int) -> bool:
        items = self.query.items[[*itemset, *map(itemgetter(1), possible)]]
        self.goal.probe.items[: len(items)] = items
        return is_promising(self.goal, len(itemset), len(items), count)

    def _add_maximal(self, itemset: list[int], count: int) -> None:
        for column in itemset:
            if column not in self._holding:
                self._holding[column] = BitMap()
            self._holding[column].add(self._known)
        self._known += 1
        self._sets.append(itemset)
        self._counts.append(count)

    def _take_found(self) -> Batch:
        items = self.query.items
        found = Batch.of([items[columns].tolist() for columns in self._sets], self._counts)
        self._sets, self._counts, self._due = [], [], time.perf_counter() + HEARTBEAT
        return found


_NO_SETS = BitMap()
