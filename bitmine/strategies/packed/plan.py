"""What the tasks of one query share, and the first of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from bitmine.arrays import Array, offsets_of
from bitmine.query.postings import by_falling_bound, posting_lists, tail_bounds
from bitmine.query.query import Query
from bitmine.ranking.bounds import bounds_of
from bitmine.strategies.packed.breadth import large_categories_last
from bitmine.strategies.packed.root import Root, root_of, root_width
from bitmine.strategies.packed.tasks import Outcome, Task, root_task
from bitmine.strategies.packed.worker import Worker


class PackedSearch:
    def __init__(self, query: Query) -> None:
        self.query = query if root_width(query) else large_categories_last(query)
        self._idle: list[Worker] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return PackedSearch, (self.query,)

    @cached_property
    def root(self) -> Root:
        """Made only where tasks run: a cluster's client needs none."""
        return root_of(self.query)

    @cached_property
    def tail_bounds(self) -> Array:
        """Only for the tail bound. The node bound does its work one step down, from counts made anyway."""
        if self.query.bound != "tail":
            return np.empty(0)
        postings = posting_lists(self.query, self.query.min_count, lambda: self.root.rows)
        return tail_bounds(self.query, postings)

    def first_tasks(self) -> list[Task]:
        query = self.query
        columns = np.arange(len(query.items), dtype=np.int32)
        if not len(columns):
            return []
        tails = by_falling_bound(self.tail_bounds) if len(self.tail_bounds) else columns
        root = root_task(tails)
        if query.target != "frequent" or not query.required:
            return [root]
        # Frequent sets don't take in the required items by themselves: choose all but one, and branch on it.
        required = np.array(query.required, np.int32)
        others = np.setdiff1d(columns, query.column_of[required])
        columns = np.concatenate([query.column_of[required[:1]], others])
        return [replace(root, chosen=required[1:], columns=columns, branches=tails[:1])]

    def run(self, task: Task, bar: Array | None, stopped: Callable[[], bool]) -> Outcome:
        """Run `task`, given the KEYs of the best sets so far. If `stopped`, it is left to do."""
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = Worker(self.query, self.root, self.tail_bounds)
        outcome = worker.run(task, bar, stopped)
        self._idle.append(worker)
        return outcome

    def ceiling(self, tasks: Sequence[Task]) -> float:
        """The highest score that a set of `tasks` can have."""
        assert self.query.nodes is not None
        scores = [0.0]
        for task in tasks:
            if not len(task.columns) and len(self.tail_bounds):
                scores.append(self.tail_bounds[task.branches].max())
                continue
            open_items = self.query.items[task.columns] if len(task.columns) else self.query.items
            items = np.concatenate([task.chosen, open_items[task.branches.min() :]])
            chosen = np.array([max(len(task.chosen), 1)])  # one item alone merges with nothing
            keys, margins = bounds_of(self.query.nodes, offsets_of([len(items)]), items, chosen, chosen)
            scores.append(keys["score"][0] + margins[0])
        return min(1.0, float(max(scores)))
