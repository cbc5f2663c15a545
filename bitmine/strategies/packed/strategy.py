"""What the tasks of one query share, and the first of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property

import numpy as np

from bitmine.arrays import offsets_of
from bitmine.compiled.aside import compiling_aside
from bitmine.query.query import TARGETS, Query
from bitmine.ranking.base import Ranking, by_falling_bound
from bitmine.strategies.base import Outcome, Strategy
from bitmine.strategies.goal import Bar
from bitmine.strategies.packed import backtrack
from bitmine.strategies.packed.breadth import large_groups_last
from bitmine.strategies.packed.root import Root, root_of, root_width
from bitmine.strategies.packed.worker import Worker
from bitmine.strategies.short.choice import is_short
from bitmine.strategies.tasks import Task, root_task

ANY_SEARCH = "import bitmine; bitmine.maximal([[1]], min_count=1)"


class Packed(Strategy):
    targets = TARGETS
    portable = True

    def __init__(self, query: Query, ranking: Ranking | None) -> None:
        self._groups = None if ranking is None or root_width(query) else ranking.groups
        super().__init__(query if self._groups is None else large_groups_last(query, self._groups), ranking)
        self._tail_bounds = np.empty(0)  # the node bound needs none: it works one step down, from counts made anyway
        self._idle: list[Worker] = []

    @classmethod
    def of(cls, query: Query, ranking: Ranking | None, **switches: bool) -> Strategy:
        if not is_short(query) or (ranking and not ranking.bounds_nodes):  # a bound that was asked for needs tails
            return cls(query, ranking)
        from bitmine.strategies.short.strategy import ShortSide

        return ShortSide(query, ranking)

    def __getstate__(self) -> dict[str, object]:
        return {**{name: value for name, value in vars(self).items() if name != "root"}, "_idle": []}

    @cached_property
    def root(self) -> Root:
        """Made only where tasks run: a cluster's client needs none."""
        return root_of(self.query, self._groups)

    def prepare(self) -> Iterator[None]:
        if self.ranking and self.ranking.bounds_tails and not (len(self._tail_bounds) or self._skips_the_root):
            pieces = [self._tail_bounds]
            for piece in self.ranking.bound_tails(self.query):
                pieces.append(piece)
                yield
            self._tail_bounds = np.concatenate(pieces)

    @property
    def _skips_the_root(self) -> bool:
        """Frequent sets don't take in the required items by themselves: so choose all but one, and branch on it."""
        return self.query.target == "frequent" and bool(self.query.required)

    def first_tasks(self) -> list[Task]:
        query = self.query
        columns = np.arange(len(query.items), dtype=np.int32)
        if not len(columns):
            return []
        root = root_task(by_falling_bound(self._tail_bounds) if len(self._tail_bounds) else columns)
        if not self._skips_the_root:
            return [root]
        required = np.array(query.required, np.int32)
        others = np.setdiff1d(columns, query.column_of[required])
        columns = np.concatenate([query.column_of[required[:1]], others])
        return [replace(root, chosen=required[1:], columns=columns, branches=root.branches[:1])]

    def run(self, task: Task, bar: Bar | None, stopped: Callable[[], bool]) -> Outcome:
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = self._new_worker()
        outcome = worker.run(task, bar, stopped)
        self._idle.append(worker)
        return outcome

    def _new_worker(self) -> Worker:
        """On a first run, a ranking's hooks and the search's own kernel are compiled side by side."""
        with compiling_aside(backtrack.advance, ANY_SEARCH) if self.ranking else nullcontext():
            return Worker(self.query, self.ranking, self.root, self._tail_bounds)

    def ceiling(self, tasks: Sequence[Task]) -> float:
        return max(map(self._ceiling_of, tasks), default=0.0)

    def _ceiling_of(self, task: Task) -> float:
        assert self.ranking
        if not len(task.columns) and len(self._tail_bounds):
            return float(self._tail_bounds[task.branches].max())
        open_items = self.query.items[task.columns] if len(task.columns) else self.query.items
        items = np.concatenate([task.chosen, open_items[task.branches.min() :]])
        chosen = np.array([max(len(task.chosen), 1)])  # one item alone merges with nothing
        return float(self.ranking.bound(offsets_of([len(items)]), items, chosen)[0])
