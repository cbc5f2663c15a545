"""The Python side of the FP*-tree strategy."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from bitmine.arrays import Array, grown
from bitmine.batch import NO_SETS, Batch
from bitmine.compiled import kernel
from bitmine.compiled.sorting import sort
from bitmine.query.query import NO_LIMIT, Query
from bitmine.ranking.base import Ranking
from bitmine.strategies.effort import DONE, FULL, PAUSED, stats_of
from bitmine.strategies.fpstar import fpmax
from bitmine.strategies.fpstar.trees import NODE, Forest, Frame, Header, State, plant, rehash
from bitmine.strategies.papers import BOUNDED_BATCH, PaperSearch

QUANTUM = 1 << 20  # nodes visited between looks at the clock and at Ctrl-C


class FPStar(PaperSearch):
    def __init__(self, query: Query, ranking: Ranking | None) -> None:
        super().__init__(query, ranking)
        columns, longest = len(query.items), int(query.rows.table["longest"][0])
        self._forest = forest = Forest(
            run=State.zeros(),
            frames=Frame.zeros(longest + 2),
            headers=Header.zeros(2 * columns),
            nodes=np.zeros(1024, NODE),
            chain=np.zeros(1024, np.int32),
            buckets=np.zeros(1024, np.int32),
            path=np.empty(columns + 1, np.int32),
            tail=np.empty(columns + 1, np.int64),
            items=query.items,
            row_of=np.zeros(columns, np.int64),
            head=np.empty(columns + 1, np.int32),
            log=np.empty(1 << 12, np.int32),
        )
        forest.headers["column"][:columns] = np.arange(columns)[::-1]
        forest.headers["count"][:columns] = query.counts[::-1]
        forest.frames["end_row"][0] = columns
        self._run = forest.run[0]
        self._run["nodes_used"] = 1
        self._nodes, self._planted, self._first_hashed = forest.nodes, False, 1

    def mine_all(self) -> Iterator[Batch]:
        self.stats.tasks = len(self.query.items)
        root, run = self._forest.frames[0], self._run
        if self._planted:  # forget the sets of an earlier search
            self._forest.headers["maximal_link"], run["nodes_used"] = 0, self._first_hashed
            self._forest.buckets[:] = root["logged"] = run["logged"] = run["taken"] = 0
        return self._mine(len(self.query.items) - 1, 0, one_tail=False)

    def mine_tail(self, tail: int) -> Iterator[Batch]:
        row = len(self.query.items) - 1 - tail
        return self._mine(row, row, one_tail=True)

    def _plant(self) -> Iterator[Batch]:
        """Build the first FP-tree, some baskets at a time."""
        if self._planted:
            return
        cells = self.query.rows.part("cells", self.query.rows.table["size"][0])
        starts = self.query.rows.part("starts", len(self.query.store) + 1)
        cuts = np.unique([*starts.searchsorted(np.arange(0, len(cells), QUANTUM // 4)), len(starts) - 1])
        for first, last in pairwise(cuts.tolist()):
            yield from self._make_room(self._run["nodes_used"] + starts[last] - starts[first])
            plant(self._forest, cells, starts[first : last + 1])
            yield NO_SETS
        # The tree is complete. Without its nodes, the hash table is small enough for the cache.
        self._planted, self._first_hashed = True, int(self._run["nodes_used"])
        yield from self._resize(1024)

    def _mine(self, first_row: int, last_row: int, one_tail: bool) -> Iterator[Batch]:
        yield from self._plant()
        run, root, status = self._run, self._forest.frames[0], PAUSED
        root["next_row"], run["last_row"] = first_row, last_row
        most = BOUNDED_BATCH if self.bounds_nodes else NO_LIMIT
        while status != DONE:
            status = fpmax.advance(self._forest, self.goal, int(run["work"]) + QUANTUM, most, one_tail)
            if status == FULL:
                yield from self._make_room(run["needs_nodes"])
            if not one_tail:
                self.share_done = 1 - (root["next_row"] + 1) / max(first_row + 1, 1)
            found = self._take_found()
            if run["depth"] == 0 and (one_tail or root["logged"] == run["logged"]):  # no tree awaits the log
                run["logged"] = run["taken"] = root["logged"] = 0
            yield found

    def _make_room(self, nodes: int) -> Iterator[Batch]:
        forest, run = self._forest, self._run
        self._forest = forest._replace(
            headers=grown(forest.headers, run["needs_rows"]), log=grown(forest.log, run["needs_log"])
        )
        if nodes > len(forest.nodes):
            yield from self._resize(1 << int(nodes - self._first_hashed).bit_length())

    def _resize(self, buckets: int) -> Iterator[Batch]:
        """Make room for so many nodes in the hash table."""
        used, size = int(self._run["nodes_used"]), self._first_hashed + buckets
        self._nodes = grown(self._nodes, size, used)
        self._forest = self._forest._replace(
            nodes=self._nodes[:size], chain=np.empty(size, np.int32), buckets=np.zeros(buckets, np.int32)
        )
        for first in range(self._first_hashed, used, QUANTUM):
            rehash(self._forest, first, min(first + QUANTUM, used))
            yield NO_SETS

    def _take_found(self) -> Batch:
        run = self._run
        self.stats.add(stats_of(run, tasks=0))
        log, sets = self._forest.log[run["taken"] : run["logged"]], int(run["sets"])
        run["sets"] = run["nodes"] = run["intersections"] = run["checks"] = 0
        run["taken"] = run["logged"]
        if not sets:
            return NO_SETS
        found = Batch(np.empty(len(log) - 2 * sets, np.int32), np.empty(sets, np.int32), np.empty(sets, np.int32))
        _unpack(log, self.query.items, found.members, found.lengths, found.counts)
        return found


@kernel
def _unpack(log: Array, items: Array, members: Array, lengths: Array, counts: Array) -> None:
    at = end = 0
    for row in range(len(lengths)):
        lengths[row], counts[row] = log[at], log[at + 1]
        for member in range(lengths[row]):
            members[end + member] = items[log[at + 2 + member]]
        sort(members, end, end + lengths[row])
        at, end = at + 2 + lengths[row], end + lengths[row]
