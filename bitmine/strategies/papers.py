"""What the two papers' strategies share: Wu's loop over the tails, and the steps that keep it exact.

Both test maximality against the sets found so far, which is right only in their own order of items and with
nothing pruned. Under a bound, each tail starts with no known sets, and the data decides what is reported.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import NO_SETS, Batch
from bitmine.compiled import kernel
from bitmine.query.census import Census, Desk, census_of, customers_of, list_baskets
from bitmine.query.extensions import Extensions, extend
from bitmine.query.postings import Postings, joined, posting_pieces
from bitmine.query.query import Query
from bitmine.ranking.base import Ranking, by_falling_bound
from bitmine.strategies.base import Outcome, Stats, Strategy
from bitmine.strategies.goal import Bar, Goal, promising, ranks
from bitmine.strategies.tasks import Task, root_task

BOUNDED_BATCH = 16  # sets found before the bar is raised again


class PaperSearch(Strategy):
    """Its one task is all that is left of the search, whose state stays here."""

    needs_pairs = False  # even without a bound
    postings: Postings

    def __init__(self, query: Query, ranking: Ranking | None) -> None:
        super().__init__(query, ranking)
        self.goal, self.stats, self.share_done = Goal.of(query, ranking), Stats(), 0.0
        self.bounds_nodes = ranking is not None and ranking.bounds_nodes
        self._bounded = ranking is not None and (ranking.bounds_nodes or ranking.bounds_tails)
        self._bar: Bar | None = None
        self._ceiling = 1.0

    @abstractmethod
    def mine_all(self) -> Iterator[Batch]:
        """Every maximal set, as the paper finds them."""

    @abstractmethod
    def mine_tail(self, tail: int) -> Iterator[Batch]:
        """The sets with this tail that no other such set contains, less those that the node bound prunes."""

    def prepare(self) -> Iterator[None]:
        if (self._bounded or self.needs_pairs) and not hasattr(self, "postings"):
            pieces = []
            for piece in posting_pieces(self.query, self.query.min_count, kept=True):
                pieces.append(piece)
                yield
            self.take_pairs(joined(pieces))

    def take_pairs(self, postings: Postings) -> None:
        self.postings = postings

    def first_tasks(self) -> list[Task]:
        self._found = self._by_bound() if self._bounded else self.mine_all()
        self._ceiling = 1.0
        return [root_task()]

    def run(self, task: Task, bar: Bar | None, stopped: Callable[[], bool]) -> Outcome:
        if bar is not None and bar is not self._bar:
            self.goal, self._bar = self.goal.aimed_at(bar, self.query), bar
        found = next(self._found, None)
        rest = [] if found is None else [root_task(share=1 - self.share_done)]
        found = self._select(found) if found else NO_SETS
        stats, self.stats = self.stats, Stats()
        return Outcome(found, rest, stats)

    def ceiling(self, tasks: Sequence[Task]) -> float:
        return self._ceiling

    def _by_bound(self) -> Iterator[Batch]:
        """Wu's Algorithm 1."""
        assert self.ranking
        bounds = self.ranking.tail_bounds(self.query, self.postings)
        for done, tail in enumerate(by_falling_bound(bounds).tolist()):
            if bounds[tail] < self.goal.probe.bar["score"][0]:
                return
            self.share_done, self._ceiling = done / len(bounds), float(bounds[tail])
            self.stats.tasks += 1
            yield from self.mine_tail(tail)

    def _select(self, found: Batch) -> Batch:
        """The sets that pass the constraints, the data and the bar."""
        query = self.query
        keep = (found.lengths >= query.min_len) & (found.lengths <= query.max_len)
        members = found.members.astype(np.int32)
        if query.required:
            keep &= np.add.reduceat(np.isin(members, query.required), found.offsets[:-1], dtype=int) == len(
                query.required
            )
        if self._bounded or query.min_customers:
            self.stats.checks += int(keep.sum()) * self._bounded
            _prove(*self._evidence, self.goal.limits, found.offsets, members, self._bounded, keep)
        if self.ranking:
            self.stats.scored += int(keep.sum())
            _screen(self.goal, found.offsets, members, found.counts, keep)
        return found if keep.all() else found.take(keep)

    @cached_property
    def _evidence(self) -> tuple[Extensions, Census, Desk]:
        store = self.query.store
        census = census_of(store.all_tids(), store.counts, np.zeros(len(store), np.int8), self.query.owners)
        return Extensions.of(self.query, census), census, Desk.at(census)


@kernel
def _prove(
    more: Extensions,
    census: Census,
    desk: Desk,
    limits: Array,
    offsets: Array,
    members: Array,
    bounded: bool,
    keep: Array,
) -> None:
    """Keep the sets that have enough customers and, if they were found under a bound, no frequent extension."""
    for row in range(len(keep)):
        items, enough = members[offsets[row] : offsets[row + 1]], limits[0].min_customers
        if keep[row] and enough:
            keep[row] = customers_of(census, desk, list_baskets(census, desk, items))[0] >= enough
        if keep[row] and bounded:
            keep[row] = not extend(more, census, desk, items, limits[0].min_count)


@kernel
def _screen(goal: Goal, offsets: Array, members: Array, counts: Array, keep: Array) -> None:
    for row in range(len(keep)):
        length = offsets[row + 1] - offsets[row]
        for at in range(length):
            goal.probe.items[at] = members[offsets[row] + at]
        keep[row] = keep[row] and promising(goal, length, length, counts[row]) and ranks(goal, length, counts[row])


@kernel
def is_promising(goal: Goal, chosen: int, size: int, count: int) -> bool:
    """The node bound, for a search that runs in Python."""
    return promising(goal, chosen, size, count)
