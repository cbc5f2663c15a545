"""Cut the search into self-contained tasks, and run one.

A task that has done its budget of work gives the remaining branches of its shallowest node away as
new tasks. Work is counted, not timed, so the tasks and the order of their sets never vary.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bitmine.arrays import Array, grown, offsets_of
from bitmine.diversity.bounds import KEY, bounds_of, set_bar
from bitmine.search.batch import Batch, Stats
from bitmine.search.goal import new_goal
from bitmine.search.postings import by_falling_bound, posting_lists, tail_bounds
from bitmine.search.query import Query
from bitmine.search.rows import STRIDE, recover_rows
from bitmine.store.store import tids_of
from bitmine.strategies.packed import search
from bitmine.strategies.packed.space import BITS, COLUMN, IN_PIVOT, new_space
from bitmine.strategies.packed.sparse import matrix_width

# In units of work, roughly processor cycles. Budgets start small, so that all cores are soon busy.
FIRST_BUDGET = 8_000_000
FULL_BUDGET = 128_000_000
SETUP_FACTOR = 16  # a task does at least this many times the work of gathering its baskets
QUANTUM = 64_000_000  # between looks at the clock and at Ctrl-C

NO_ITEMS = np.empty(0, np.int32)


@dataclass(frozen=True, eq=False)
class Task:
    """Some branches of one node. A branch excludes the columns before it, and may add those after it."""

    chosen: Array
    spares: Array
    columns: Array  # empty at the root, which has them all
    branches: Array  # positions among the columns
    share: float  # an estimate of its part in the whole search
    budget: int


class Outcome(NamedTuple):
    found: Batch
    rest: list[Task]  # what is left to do, in the order that its sets follow these
    stats: Stats


class PackedSearch:
    """What the tasks of one query share."""

    def __init__(self, query: Query) -> None:
        self.query = query
        self.rows = recover_rows(query)
        self._threads = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return PackedSearch, (self.query,)

    @cached_property
    def tail_keys(self) -> Array:
        if self.query.bound == "none":
            return np.empty(0, KEY)
        return tail_bounds(self.query, posting_lists(self.query, lambda: self.rows, self.query.min_count))

    @cached_property
    def root_is_sparse(self) -> bool:
        baskets, columns, lines = len(self.query.store), len(self.query.items), int(self.query.counts.sum())
        return not matrix_width.py_func(baskets, columns, lines, lines / columns)  # type: ignore[attr-defined]

    def first_tasks(self) -> list[Task]:
        query = self.query
        columns = np.arange(len(query.items), dtype=np.int32)
        if not len(columns):
            return []
        tails = by_falling_bound(self.tail_keys) if len(self.tail_keys) else columns
        root = Task(NO_ITEMS, NO_ITEMS, NO_ITEMS, tails, 1.0, FIRST_BUDGET)
        if query.target != "frequent" or not query.required:
            return [root]
        # Frequent sets don't take in the required items by themselves: choose all but one, and branch on it.
        required = np.array(query.required, np.int32)
        others = np.setdiff1d(columns, query.column_of[required])
        columns = np.concatenate([query.column_of[required[:1]], others])
        return [replace(root, chosen=required[1:], columns=columns, branches=tails[:1])]

    def run(self, task: Task, bar: Array | None, stopped: Callable[[], bool]) -> Outcome:
        """Run `task`, given the KEYs of the best sets so far. If `stopped`, it is left to do."""
        if not hasattr(self._threads, "worker"):
            self._threads.worker = _Worker(self)
        return self._threads.worker.run(task, bar, stopped)

    def ceiling(self, tasks: Sequence[Task]) -> float:
        """The highest score that a set of `tasks` can have."""
        assert self.query.nodes is not None
        scores = [0.0]
        for task in tasks:
            if not len(task.columns):
                scores.append(self.tail_keys["score"][task.branches].max() if len(self.tail_keys) else 1.0)
                continue
            items = np.concatenate([task.chosen, self.query.items[task.columns[task.branches.min() :]]])
            chosen = np.array([len(task.chosen)])
            keys, margins = bounds_of(self.query.nodes, offsets_of([len(items)]), items, chosen, chosen)
            scores.append(keys["score"][0] + margins[0])
        return min(1.0, float(max(scores)))


class _Worker:
    """One thread's buffers, and the Python side of the kernels."""

    def __init__(self, shared: PackedSearch) -> None:
        # No reference back to the search: a cycle would keep these buffers until the next collection.
        self.query, self.root_is_sparse = shared.query, shared.root_is_sparse
        self.space = new_space(shared.query, shared.rows, shared.tail_keys)
        self.goal = new_goal(shared.query)
        self.state = self.space.run[0]
        self.narrow_type = np.min_scalar_type(len(shared.query.store.items))

    def run(self, task: Task, bar: Array | None, stopped: Callable[[], bool]) -> Outcome:
        if bar is not None:
            set_bar(self.goal.ranker, bar)
        self._load(task)
        state = self.state
        split_at = budget = max(task.budget, SETUP_FACTOR * int(state["work"]))
        found: list[Batch] = []
        rest: list[Task] = []
        share = task.share
        while (status := self._advance(split_at)) != search.DONE:
            if stopped():
                return Outcome(Batch.join([]), [task], Stats())
            if status == search.FULL:
                found.append(self._drain())
                self._grow()
            elif state["work"] >= split_at:
                given = self._give_away(task, share, budget)
                share -= sum(piece.share for piece in given)
                rest[:0] = given
                split_at = int(state["work"]) + budget // 2
        counters = (int(state[name]) for name in ("nodes", "intersections", "checks", "scored"))
        return Outcome(Batch.join([*found, self._drain()]), rest, Stats(*counters, tasks=1))

    def _advance(self, split_at: int) -> int:
        return search.advance(self.space, self.goal, min(split_at, int(self.state["work"]) + QUANTUM))

    def _load(self, task: Task) -> None:
        query, space, state = self.query, self.space, self.state
        columns = task.columns if len(task.columns) else np.arange(len(query.items))
        tick = state["tick"]
        space.run.view(np.int64)[:] = space.nodes[:1].view(np.int64)[:] = 0
        state["tick"], state["last_branch"] = tick, len(task.branches)
        space.branches[: len(task.branches)] = task.branches
        space.chosen[: len(task.chosen)] = task.chosen
        space.spares[: len(task.spares)] = task.spares
        node = space.nodes[0]
        node["length"], node["spares"] = len(task.chosen), len(task.spares)
        node["cursor"], node["end"], node["cells_top"] = task.branches.min(), len(columns), len(query.items)
        if len(task.columns) or not self.root_is_sparse:
            tids = tids_of([query.store.tidset_at([*task.chosen.tolist(), *query.required])])
            node["count"] = len(tids)
            space.entries[: len(columns)] = columns
            source = space.tables[0]
            cells = min(source["size"], len(tids) * source["longest"]) + len(tids) + STRIDE
            self.space = space._replace(cells=grown(space.cells, len(query.items) + cells, len(query.items)))
            search.load(self.space, self.goal.rules, tids)

    def _drain(self) -> Batch:
        """Take the sets found so far out of the buffers."""
        space, state = self.space, self.state
        found = Batch(
            space.members[: state["members"]].astype(self.narrow_type),
            space.lengths[: state["sets"]].astype(np.min_scalar_type(len(space.nodes))),
            space.counts[: state["sets"]].copy(),
        )
        state["sets"] = state["members"] = 0
        if self.query.target == "frequent" and self.query.min_len > 1:  # spares are written with and without
            return found.take(found.lengths >= self.query.min_len)
        return found

    def _grow(self) -> None:
        space, state = self.space, self.state
        node = space.nodes[state["depth"]]
        self.space = space._replace(
            entries=grown(space.entries, state["needs_entries"]),
            words=grown(space.words, state["needs_words"], node["words_top"]),
            cells=grown(space.cells, state["needs_cells"], node["cells_top"]),
            **{name: grown(getattr(space, name), state["needs_members"], 0) for name in _OUTPUTS},
        )

    def _give_away(self, task: Task, share: float, budget: int) -> list[Task]:
        """End the shallowest node that has branches left, and return them as tasks."""
        for depth in range(self.state["depth"] + 1):
            node = self.space.nodes[depth]
            if not node["branched"]:
                break
            left = self._rest_of_root(task) if depth == 0 else self._rest_of(node)
            if len(left.branches):
                # Branches are taken to be equal, and the running one is not done yet.
                share *= len(left.branches) / (len(left.branches) + node["branched"])
                per_branch = (self.state["work"] - node["born"]) / node["branched"]
                left = replace(left, share=float(share), budget=min(2 * task.budget, FULL_BUDGET))
                return _cut(left, 0.75 * budget / max(per_branch, 1))
        return []

    def _rest_of_root(self, task: Task) -> Task:
        rest = task.branches[self.state["next_branch"] : self.state["last_branch"]]
        self.state["last_branch"] = self.state["next_branch"]
        return replace(task, branches=rest)

    def _rest_of(self, node: Any) -> Task:
        space = self.space
        table = space.tables[node["table"]]
        entries, excluded = space.entries[node["first"] : node["end"]], node["cursor"] - node["first"]
        if table["layout"] >= BITS:
            entries[excluded:].sort()
            last = excluded + np.count_nonzero(entries[excluded:] < IN_PIVOT)
        else:
            last = len(entries)
        columns = self.query.column_of[space.cells[table["items"] + (entries & COLUMN)]]
        node["cursor"] = node["end"]
        chosen, spares = space.chosen[: node["length"]].copy(), space.spares[: node["spares"]].copy()
        return Task(chosen, spares, columns, np.arange(excluded, last, dtype=np.int32), 0.0, 0)


_OUTPUTS = ("members", "lengths", "counts")


def _cut(task: Task, size: float) -> list[Task]:
    """Cut a task into at least two. Pieces grow, because the further a branch is, the less is known of it."""
    pieces, start, total = [], 0, len(task.branches)
    size = max(1.0, min(size, total / 2))
    while start < total:
        branches = task.branches[start : start + int(size)]
        pieces.append(replace(task, branches=branches, share=task.share * len(branches) / total))
        start, size = start + len(branches), size * 1.25
    return pieces
