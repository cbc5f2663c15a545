"""Tasks: pieces of the search that need nothing but the query.

A task that has done its budget of work gives the remaining branches of its shallowest node away as
new tasks. Work is counted, not timed, so the tasks and the order of their sets never vary.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from bitmine.arrays import Array

# In units of work, roughly processor cycles. Budgets start small, so that all cores are soon busy.
FIRST_BUDGET = 16_000_000
FULL_BUDGET = 128_000_000
SETUP_FACTOR = 16  # a task does at least this many times the work of gathering its baskets
GROWTH = 1.25  # from one piece of a task to the next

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

    def budget_after(self, setup: int) -> int:
        return max(self.budget, SETUP_FACTOR * setup)

    def cut(self, size: float) -> list[Task]:
        """At least two pieces, if it has two branches. They grow, for less is known of further branches."""
        pieces, start, total = [], 0, len(self.branches)
        size, budget = max(1.0, min(size, total / 2)), min(2 * self.budget, FULL_BUDGET)
        while start < total:
            branches = self.branches[start : start + int(size)]
            pieces.append(replace(self, branches=branches, share=self.share * len(branches) / total, budget=budget))
            start, size = start + len(branches), size * GROWTH
        return pieces


def root_task(tails: Array = NO_ITEMS, share: float = 1.0) -> Task:
    return Task(NO_ITEMS, NO_ITEMS, NO_ITEMS, tails, share, FIRST_BUDGET)
