"""One thread's buffers, and the Python side of the kernels: load a task, run it, split it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bitmine.arrays import Array, aligned, grown
from bitmine.batch import NO_SETS, Batch
from bitmine.compiled.lanes import LANES
from bitmine.query.query import Query
from bitmine.query.rows import STRIDE, Tallies
from bitmine.ranking.base import Ranking
from bitmine.store.tidsets import tids_of
from bitmine.strategies.base import Outcome, Stats
from bitmine.strategies.effort import DONE, FULL, stats_of
from bitmine.strategies.goal import Bar, Goal
from bitmine.strategies.output import Output
from bitmine.strategies.packed import backtrack
from bitmine.strategies.packed.forms import BITS, GATHERED, Table
from bitmine.strategies.packed.lattice import new_lattice
from bitmine.strategies.packed.root import Root
from bitmine.strategies.packed.space import (
    COLUMN,
    IN_PIVOT,
    MAX_SPARES,
    Arena,
    Node,
    Sieve,
    Space,
    Stack,
    State,
)
from bitmine.strategies.tasks import NO_ITEMS, Task

QUANTUM = 64_000_000  # work between looks at Ctrl-C
PIECE_SHARE = 0.75  # of a budget, that a task given away is cut to
MOST_BUDGETS = 16  # after which a task gives all the rest away, however deep it is


class Worker:
    def __init__(self, query: Query, ranking: Ranking | None, root: Root, tail_bounds: Array) -> None:
        self.query, self.root, self.goal = query, root, Goal.of(query, ranking)
        self.space = _new_space(query, root, tail_bounds, self.goal.probe.items, _most_spares(query, ranking))
        self.state = self.space.stack.run[0]
        self._bar: Bar | None = None

    def run(self, task: Task, bar: Bar | None, stopped: Callable[[], bool]) -> Outcome:
        if bar is not None and bar is not self._bar:  # or else the kernel's own is at least as high
            self.goal, self._bar = self.goal.aimed_at(bar, self.query), bar
        self._load(task)
        state, found, share = self.state, [], task.share
        split_at = budget = task.budget_after(int(state["work"]))
        rest: list[Task] = []
        while (status := self._advance(split_at)) != DONE:
            if stopped():
                return Outcome(NO_SETS, [task], Stats())
            if status == FULL:
                found.append(self.space.out.drained(self.query))
                self._grow()
            elif (spent := self._is_spent(budget)) or state["work"] >= split_at:
                given = self._give_away(task, share, budget, spent)
                share -= sum(piece.share for piece in given)
                rest[:0], split_at = given, int(state["work"]) + budget // 2
                if spent and state["next_branch"]:
                    break
        found.append(self.space.out.drained(self.query))
        return Outcome(Batch.join(found), rest, stats_of(state, tasks=1))

    def _advance(self, split_at: int) -> int:
        return backtrack.advance(self.space, self.goal, min(split_at, int(self.state["work"]) + QUANTUM))

    def _is_spent(self, budget: int) -> bool:
        return self.space.out.is_spent() or self.state["work"] >= MOST_BUDGETS * budget

    def _load(self, task: Task) -> None:
        query, stack, state = self.query, self.space.stack, self.state
        columns = task.columns if len(task.columns) else np.arange(len(query.items))
        tick, node = state["tick"], stack.nodes[0]
        stack.run.view(np.int64)[:] = stack.nodes[:1].view(np.int64)[:] = 0
        self.space.out.begin()
        state["tick"], state["last_branch"] = tick, len(task.branches)
        self.space.branches[: len(task.branches)] = task.branches
        stack.chosen[: len(task.chosen)], stack.spares[: len(task.spares)] = task.chosen, task.spares
        node["length"], node["spares"] = len(task.chosen), len(task.spares)
        node["cursor"], node["end"] = task.branches.min(), len(columns)
        node["cells_top"], node["words_top"] = len(self.root.cells), len(self.root.words)
        if self.root.rows is None:
            stack.entries[: len(columns)] = columns
            backtrack.load_bits(stack, self.space.arena, query.column_of[task.chosen])
        elif len(task.columns):
            stack.entries[: len(columns)] = columns
            self._load_rows(node, task)

    def _load_rows(self, node: np.void, task: Task) -> None:
        """The store's bitmaps say which rows to gather."""
        tids = tids_of([self.query.store.tidset_at([*task.chosen.tolist(), *self.query.required])])
        node["count"], table, top, arena = len(tids), self.root.table[0], node["cells_top"], self.space.arena
        cells = top + min(table["size"], len(tids) * table["longest"]) + 2 * len(tids) + 2 + STRIDE
        self.space = self.space._replace(arena=arena._replace(cells=grown(arena.cells, cells, top)))
        backtrack.load_rows(self.space, self.goal.limits, tids)

    def _grow(self) -> None:
        stack, arena, state = self.space.stack, self.space.arena, self.state
        node = stack.nodes[state["depth"]]
        self.space = self.space._replace(
            stack=stack._replace(entries=grown(stack.entries, state["needs_entries"])),
            arena=arena._replace(
                words=grown(arena.words, state["needs_words"], node["words_top"]),
                cells=grown(arena.cells, state["needs_cells"], node["cells_top"]),
                scratch=grown(arena.scratch, state["needs_scratch"], 0),
            ),
            out=self.space.out.grown(),
        )

    def _give_away(self, task: Task, share: float, budget: int, everything: bool) -> list[Task]:
        """End the shallowest node that has branches left, or every node, and return those branches as tasks."""
        given: list[Task] = []
        for depth, node in enumerate(self.space.stack.nodes[: self.state["depth"] + 1]):
            if not node["branched"] and not (everything and depth):
                break
            left = self._rest_of_root(task) if depth == 0 else self._rest_of(node)
            if len(left.branches):
                # Branches are taken to be equal, and the running one is not done yet.
                part = float(share * len(left.branches) / (len(left.branches) + node["branched"]))
                per_branch = (self.state["work"] - node["born"]) / max(node["branched"], 1)
                given[:0] = replace(left, share=part, budget=task.budget).cut(PIECE_SHARE * budget / max(per_branch, 1))
                share -= part
                if not everything:
                    break
        return given

    def _rest_of_root(self, task: Task) -> Task:
        rest = task.branches[self.state["next_branch"] : self.state["last_branch"]]
        self.state["last_branch"] = self.state["next_branch"]
        return replace(task, branches=rest)

    def _rest_of(self, node: np.void) -> Task:
        stack, arena = self.space.stack, self.space.arena
        table = arena.tables[node["table"]]
        entries, excluded = stack.entries[node["first"] : node["end"]], node["cursor"] - node["first"]
        last = len(entries)
        if table["form"] >= BITS:
            entries[excluded:].sort()
            last = excluded + np.count_nonzero(entries[excluded:] < IN_PIVOT)
        items = (arena.tables[table["source"]] if table["form"] == GATHERED else table)["items"]
        columns = self.query.column_of[arena.cells[items + (entries & COLUMN)]]
        node["cursor"] = node["end"]
        chosen, spares = stack.chosen[: node["length"]].copy(), stack.spares[: node["spares"]].copy()
        return Task(chosen, spares, columns, np.arange(excluded, last, dtype=np.int32), 0.0, 0)


def _most_spares(query: Query, ranking: Ranking | None) -> int:
    """A ranking must see each set by itself."""
    return 0 if ranking else len(query.items) if query.counting else MAX_SPARES


def _new_space(query: Query, root: Root, tail_bounds: Array, chosen: Array, spares: int) -> Space:
    columns, room = len(query.items), min(1 << 18, 4096 + 4 * int(query.counts.sum()))
    stack = Stack(
        run=State.zeros(),
        nodes=Node.zeros(root.longest + 2),
        entries=np.empty(4 * columns + 1024, np.int64),
        chosen=chosen,
        spares=np.empty(spares + 1, np.int32),
        item_ticks=np.zeros(len(query.store.items), np.int64),
    )
    arena = Arena(
        tables=Table.zeros(root.longest + 3),
        words=aligned(len(root.words) + root.table["width"][0] + LANES + room, np.int64),
        cells=np.empty(len(root.cells) + room, np.int32),
        scratch=aligned(room, np.int64),
        shared=root.rows.data if root.rows else NO_ITEMS,
        breadths=root.breadths,
        customer_ticks=np.zeros(query.owners.max(initial=0) + 2, np.int64),
    )
    arena.tables[:1], arena.cells[: len(root.cells)] = root.table, root.cells
    arena.words[: len(root.words)] = root.words
    sieve = Sieve(Tallies.of_width(columns), np.full(columns + 1, -1, np.int32), np.empty(columns + 1, np.int64))
    return Space(stack, arena, sieve, new_lattice(columns), Output.of(room), np.empty(columns, np.int32), tail_bounds)
