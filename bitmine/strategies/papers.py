"""What the two papers' strategies share: Wu's loop over the tails, and the steps that keep it exact.

Both test maximality against the sets found so far, which is right only in their own order of items and with
nothing pruned. Under a bound, each tail starts with no known sets, and the data decides what is reported.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import NO_SETS, Batch, Stats
from bitmine.compiled import kernel
from bitmine.query.postings import Postings, by_falling_bound, posting_lists, tail_bounds
from bitmine.query.query import Query
from bitmine.query.rows import Rows, recover_rows
from bitmine.ranking.bounds import may_reach, set_bar
from bitmine.ranking.goal import Goal, new_goal, promising, within_bound
from bitmine.ranking.top import ranked

BOUNDED_BATCH = 16  # sets found before the bar is raised again


class PaperSearch(ABC):
    def __init__(self, query: Query) -> None:
        self.query = query
        self.goal = new_goal(query)
        self.stats = Stats()
        self.finished = False
        self.share_done = 0.0
        self._ceiling = 1.0

    @abstractmethod
    def mine_all(self) -> Iterator[Batch]:
        """Every maximal set, as the paper finds them."""

    @abstractmethod
    def mine_tail(self, tail: int) -> Iterator[Batch]:
        """The sets with this tail that no other such set contains, less those that the node bound prunes."""

    @cached_property
    def rows(self) -> Rows:
        return recover_rows(self.query)

    @cached_property
    def postings(self) -> Postings:
        return posting_lists(self.query, self.query.min_count, lambda: self.rows)

    def ceiling(self) -> float:
        return min(self._ceiling, 1.0)

    def batches(self, bar: Callable[[], Array | None]) -> Generator[Batch]:
        bounded = self.query.bound != "none"
        for found in self._by_bound() if bounded else self.mine_all():
            yield self._select(found, bounded) if len(found) else NO_SETS
            if (keys := bar()) is not None:
                set_bar(self.goal.ranker, keys)
        self.finished = True

    def _by_bound(self) -> Iterator[Batch]:
        """Wu's Algorithm 1."""
        bounds = tail_bounds(self.query, self.postings)
        for done, tail in enumerate(by_falling_bound(bounds).tolist()):
            if not _may_reach(self.goal, bounds, tail):
                return
            self.share_done, self._ceiling = done / len(bounds), float(bounds[tail])
            self.stats.tasks += 1
            yield from self.mine_tail(tail)

    def _select(self, found: Batch, unproven: bool) -> Batch:
        """The sets that pass the constraints, the bar and, if their maximality is `unproven`, the data."""
        query = self.query
        keep = (found.lengths >= query.min_len) & (found.lengths <= query.max_len)
        if query.nodes is not None:
            self.stats.scored += len(found)
            _screen(self.goal, found.offsets, found.members.astype(np.int32), found.counts, keep)
        found = found if keep.all() else found.take(keep)
        if not (unproven or query.min_customers):
            return found
        if query.nodes is not None and len(found) > query.k:  # the data is asked only until k sets have passed
            found = ranked(query.nodes, found)[0]
        passing = (row for row, items in enumerate(found.sets()) if self._holds(items, unproven))
        return found.take(np.fromiter(islice(passing, min(query.k, len(found)) or None), np.int64))

    def _holds(self, items: list[int], unproven: bool) -> bool:
        query = self.query
        baskets = query.store.tidset_at([*items, *query.required])
        if query.min_customers and query.store.customers_in(baskets) < query.min_customers:
            return False
        if not unproven:
            return True
        self.stats.checks += 1
        columns = query.column_of[items]
        others = set(self._partners(columns.min())) - set(columns.tolist())
        return all(baskets.intersection_cardinality(query.tidsets[other]) < query.min_count for other in others)

    def _partners(self, column: int) -> list[int]:
        """Every column that is frequent with this one, ranked before it or after."""
        offsets, columns, _ = self.postings
        later_ranked = offsets.searchsorted(np.flatnonzero(columns[: offsets[column]] == column), "right") - 1
        return [*columns[offsets[column] : offsets[column + 1]].tolist(), *later_ranked.tolist()]


@kernel
def _may_reach(goal: Goal, bounds: Array, tail: int) -> bool:
    return may_reach(goal.ranker, bounds[tail])


@kernel
def _screen(goal: Goal, offsets: Array, members: Array, counts: Array, keep: Array) -> None:
    for row in range(len(keep)):
        length = offsets[row + 1] - offsets[row]
        items = members[offsets[row] :]
        keep[row] = keep[row] and promising(goal, items, length, length, counts[row])
        keep[row] = keep[row] and within_bound(goal, items, length, length, counts[row])


@kernel
def is_promising(goal: Goal, items: Array, chosen: int, count: int) -> bool:
    """The node bound, for a search that runs in Python."""
    return promising(goal, items, chosen, len(items), count)
