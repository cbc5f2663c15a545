"""One thread's buffers, and the Python side of the kernels: load a task, run it, split it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from bitmine.arrays import Array, aligned, grown
from bitmine.batch import NO_SETS, Batch, Pile, Stats
from bitmine.compiled.lanes import HALF_LANES, LANES
from bitmine.query.query import Query
from bitmine.query.rows import STRIDE, Tallies
from bitmine.ranking.bounds import set_bar
from bitmine.ranking.goal import new_goal
from bitmine.store.tidsets import tids_of
from bitmine.strategies.packed import backtrack
from bitmine.strategies.packed.lattice import new_lattice
from bitmine.strategies.packed.root import Root
from bitmine.strategies.packed.space import COLUMN, IN_PIVOT, MAX_SPARES, NODE, RUN, Space
from bitmine.strategies.packed.table import BITS, TABLE
from bitmine.strategies.packed.tasks import NO_ITEMS, Outcome, Task

QUANTUM = 64_000_000  # work between looks at Ctrl-C


class Worker:
    def __init__(self, query: Query, root: Root, tail_bounds: Array) -> None:
        self.query, self.root = query, root
        self.space = _new_space(query, root, tail_bounds)
        self.goal = new_goal(query)
        self.state = self.space.run[0]

    def run(self, task: Task, bar: Array | None, stopped: Callable[[], bool]) -> Outcome:
        if bar is not None:
            set_bar(self.goal.ranker, bar)
        self._load(task)
        state = self.state
        split_at = budget = task.budget_after(int(state["work"]))
        found = Pile()
        rest: list[Task] = []
        share = task.share
        while (status := self._advance(split_at)) != backtrack.DONE:
            if stopped():
                return Outcome(NO_SETS, [task], Stats())
            if status == backtrack.FULL:
                found.add(self._drain())
                self._grow()
            elif state["work"] >= split_at:
                given = self._give_away(task, share, budget)
                share -= sum(piece.share for piece in given)
                rest[:0] = given
                split_at = int(state["work"]) + budget // 2
        counters = {name: int(state[name]) for name in ("nodes", "intersections", "checks", "scored")}
        found.add(self._drain())
        return Outcome(found.batch(), rest, Stats(**counters, tasks=1))

    def _advance(self, split_at: int) -> int:
        return backtrack.advance(self.space, self.goal, min(split_at, int(self.state["work"]) + QUANTUM))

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
        node["cursor"], node["end"] = task.branches.min(), len(columns)
        node["cells_top"], node["words_top"] = len(self.root.cells), len(self.root.words)
        if self.root.rows is None:
            space.entries[: len(columns)] = columns
            backtrack.load_bits(space, query.column_of[task.chosen])
        elif len(task.columns):
            space.entries[: len(columns)] = columns
            self._load_rows(node, task)

    def _load_rows(self, node: Any, task: Task) -> None:
        """The store's bitmaps say which rows to gather."""
        tids = tids_of([self.query.store.tidset_at([*task.chosen.tolist(), *self.query.required])])
        node["count"], table, top = len(tids), self.root.table[0], node["cells_top"]
        cells = top + min(table["size"], len(tids) * table["longest"]) + 2 * len(tids) + 2 + STRIDE
        self.space = self.space._replace(cells=grown(self.space.cells, cells, top))
        backtrack.load_rows(self.space, self.goal.rules, tids)

    def _drain(self) -> Batch:
        """Take the sets found so far out of the buffers."""
        space, state = self.space, self.state
        found = Batch(
            space.members[: state["members"]].astype(np.min_scalar_type(len(self.query.store.items))),
            space.lengths[: state["sets"]].astype(np.min_scalar_type(len(space.nodes))),
            space.counts[: state["sets"]].astype(np.min_scalar_type(len(self.query.store))),
        )
        state["sets"] = state["members"] = 0
        return found

    def _grow(self) -> None:
        space, state = self.space, self.state
        node = space.nodes[state["depth"]]
        self.space = space._replace(
            entries=grown(space.entries, state["needs_entries"]),
            words=grown(space.words, state["needs_words"], node["words_top"]),
            cells=grown(space.cells, state["needs_cells"], node["cells_top"]),
            scratch=grown(space.scratch, state["needs_scratch"], 0),
            members=grown(space.members, state["needs_members"], 0),
            lengths=grown(space.lengths, state["needs_members"], 0),
            counts=grown(space.counts, state["needs_members"], 0),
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
                return replace(left, share=float(share), budget=task.budget).cut(0.75 * budget / max(per_branch, 1))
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


def _new_space(query: Query, root: Root, tail_bounds: Array) -> Space:
    columns = len(query.items)
    customers = query.store.details.customers if query.min_customers else None
    room = min(1 << 18, 4096 + 4 * int(query.counts.sum()))
    space = Space(
        run=np.zeros(1, RUN),
        nodes=np.zeros(root.longest + 2, NODE),
        tables=np.zeros(root.longest + 3, TABLE),
        entries=np.empty(4 * columns + 1024, np.int64),
        words=aligned(len(root.words) + root.table["width"][0] + LANES + room, np.int64),
        cells=np.empty(len(root.cells) + room, np.int32),
        scratch=aligned(room, np.int64),
        marks=np.empty(columns + 1, np.int64),
        shared=root.rows.data if root.rows else NO_ITEMS,
        breadths=root.breadths,
        branches=np.empty(columns, np.int32),
        tail_bounds=tail_bounds,
        chosen=np.empty(columns + 4 * HALF_LANES, np.int32),
        spares=np.empty(MAX_SPARES + 1, np.int32),
        lattice=new_lattice(),
        lineup=np.empty(columns + HALF_LANES, np.int32),
        lineup_bits=np.empty(columns + HALF_LANES, np.int32),
        tallies=Tallies.of_width(columns),
        renumbered=np.full(columns + 1, -1, np.int32),
        item_ticks=np.zeros(len(query.store.items), np.int64),
        customer_ticks=np.zeros(len(customers.labels) + 1 if customers else 0, np.int64),
        members=np.empty(room, np.int32),
        lengths=np.empty(room, np.int32),
        counts=np.empty(room, np.int32),
    )
    space.tables[:1], space.cells[: len(root.cells)], space.words[: len(root.words)] = (
        root.table,
        root.cells,
        root.words,
    )
    return space
