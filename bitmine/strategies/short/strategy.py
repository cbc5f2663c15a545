"""The Python side of the search from the short side, and when to choose it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from bitmine.arrays import Array, aligned, offsets_of
from bitmine.batch import Batch
from bitmine.compiled.lanes import LANES
from bitmine.query.query import Query
from bitmine.ranking.base import Ranking
from bitmine.store.unpack import unpack_tids
from bitmine.strategies.base import Outcome, Strategy
from bitmine.strategies.effort import DONE, FULL, Effort, stats_of
from bitmine.strategies.goal import Bar, Goal
from bitmine.strategies.output import Output
from bitmine.strategies.short import rowsets
from bitmine.strategies.short.rowsets import Level, Path
from bitmine.strategies.tasks import NO_ITEMS, Task, root_task

PHANTOM = np.zeros(1, np.int32)


class ShortSide(Strategy):
    """A task's `chosen` and `branches` are rows."""

    targets = ("maximal", "closed")
    portable = True

    def __init__(self, query: Query, ranking: Ranking | None) -> None:
        super().__init__(query, ranking)
        self._idle: list[tuple[Path, Output, Goal]] = []

    def __reduce__(self) -> tuple[object, ...]:
        return ShortSide, (self.query, self.ranking)

    def first_tasks(self) -> list[Task]:
        return [root_task(PHANTOM)]

    def ceiling(self, tasks: Sequence[Task]) -> float:
        return 1.0

    def run(self, task: Task, bar: Bar | None, stopped: Callable[[], bool]) -> Outcome:
        try:
            path, out, goal = self._idle.pop()
        except IndexError:
            path, out, goal = self._new_path(), Output.of(1 << 18), Goal.of(self.query, self.ranking)
        goal = goal if bar is None else goal.aimed_at(bar, self.query)
        path.run[:], top, found, state = 0, len(task.chosen), [], path.run[0]
        out.begin()
        for depth, rows in enumerate([*task.chosen[:, None], task.branches]):  # down to the task's node, a step each
            path.branches[depth] = _as_bits(rows, path.rows.shape[1])
            until = int(state["work"]) + (task.budget if depth == top else 1)
            while (status := rowsets.advance(path, out, goal, top, until)) == FULL:
                found.append(out.drained(self.query))
                out = out.grown()
        found.append(out.drained(self.query))
        rest = [] if status == DONE else _rest_of(path, task)
        stats = stats_of(state, tasks=1)
        self._idle.append((path, out, goal))
        return Outcome(Batch.join(found), rest, stats)

    @cached_property
    def _root(self) -> tuple[Array, Array]:
        """The list of all the items, in the store's order, and the rows' owners. The shortest baskets come first."""
        query, tids = self.query, np.empty(self.query.counts.sum(), np.int32)
        unpack_tids(query.raw(), len(query.store), offsets_of(query.counts), tids)
        lengths = np.bincount(tids)
        baskets = lengths.argsort(kind="stable")[np.count_nonzero(lengths == 0) :]
        row_of, by_item = np.zeros(len(lengths), np.int32), query.items.argsort()
        row_of[baskets] = np.arange(1, len(baskets) + 1)
        holds = np.zeros((len(query.items), 64 * (len(baskets) // 64 + 1)), bool)
        holds[:, 0] = holds.ravel()[np.arange(0, holds.size, holds.shape[1]).repeat(query.counts) + row_of[tids]] = True
        masks = np.packbits(holds, axis=1, bitorder="little").view("<i8")
        customers = np.append(-1, query.owners[baskets] if len(query.owners) else NO_ITEMS)
        _, first, same = np.unique(customers, return_index=True, return_inverse=True)
        return np.vstack([masks[by_item].T, query.items[by_item]]), first[same]

    def _new_path(self) -> Path:
        (listed, owners), counts = self._root, self.query.counts
        planes, items, depth = *listed.shape, int(counts.max()) + 3
        room = (int(counts.sum()) + 2 * items + 3 * LANES * depth) & -LANES  # an item is in a list for each of its rows
        lists = aligned(planes * room, np.int64).reshape(planes, room)
        lists[:, :items], lists[:, items : items + LANES] = listed, 0
        levels, rows, branches = Level.zeros(depth), *np.zeros((2, depth, planes - 1), np.int64)
        levels[0] = 0, 0, items, -1
        return Path(Effort.zeros(), levels, rows, branches, lists, aligned(items + planes + LANES, np.int64), owners)


def _as_bits(rows: Array, words: int) -> Array:
    flags = np.zeros(64 * words, bool)
    flags[rows] = True
    return np.packbits(flags, bitorder="little").view("<i8")


def _rest_of(path: Path, task: Task) -> list[Task]:
    """Each level's remaining branches, deepest first. A level is taken to be half the work of the one above it."""
    rest: list[Task] = []
    share, top = task.share, len(task.chosen)
    for depth in range(top, path.run["depth"][0] + 1):
        branches = np.flatnonzero(np.unpackbits(path.branches[depth].view(np.uint8), bitorder="little"))
        chosen, share = path.levels["row"][1 : depth + 1].astype(np.int32), share / 2
        left = Task(chosen, NO_ITEMS, NO_ITEMS, branches.astype(np.int32), share, task.budget)
        rest[:0] = left.cut(1 if depth <= max(top, 1) else len(branches))
    return rest
