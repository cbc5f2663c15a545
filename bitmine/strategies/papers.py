"""What the two papers' strategies share: Wu's loop over the tails, and the steps that keep it exact.

Both test maximality against the sets found so far, which is right only in their own order of items and with
nothing pruned. Under a bound, each tail starts with no known sets, and the data decides what is reported.
"""

from __future__ import annotations

import time
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import NO_SETS, Batch
from bitmine.compiled import bound, kernel
from bitmine.query.postings import Postings, joined, posting_pieces
from bitmine.query.query import Query
from bitmine.ranking.base import Ranking, by_falling_bound
from bitmine.strategies.base import Outcome, Stats, Strategy
from bitmine.strategies.goal import Bar, Goal, promising, ranks
from bitmine.strategies.proof import Evidence, prove
from bitmine.strategies.tasks import Task, root_task

HEARTBEAT = 0.05  # seconds between looks at the limits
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
        self._promising: Callable[[], int] | None = None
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
            self.goal, self._bar, self._promising = self.goal.aimed_at(bar, self.query), bar, None
        due = time.perf_counter() + HEARTBEAT
        found = next((batch for batch in self._found if batch or time.perf_counter() > due), None)
        rest = [] if found is None else [root_task(share=1 - self.share_done)]
        found = self._select(found) if found else NO_SETS
        stats, self.stats = self.stats, Stats()
        return Outcome(found, rest, stats)

    def ceiling(self, tasks: Sequence[Task]) -> float:
        return self._ceiling

    def is_promising(self, columns: list[int], chosen: int, count: int) -> bool:
        """The node bound, for a search that runs in Python."""
        probe, self._promising = self.goal.probe, self._promising or bound(_promising, self.goal)
        probe.items[: len(columns)], probe.question[0] = self.query.items[columns], (chosen, len(columns), count)
        return bool(self._promising())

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
            held = np.add.reduceat(np.isin(members, query.required), found.offsets[:-1], dtype=int)
            keep &= held == len(query.required)
        if self.bounds_nodes:
            _screen(self.goal, found.offsets, members, found.counts, False, keep)
        if keep.any() and (self._bounded or query.min_customers):
            self.stats.checks += int(keep.sum()) * self._bounded
            prove(self._evidence, self.goal.limits, found.offsets, query.column_of[members], found.counts, keep)
        if self.ranking:
            self.stats.scored += int(keep.sum())
            _screen(self.goal, found.offsets, members, found.counts, True, keep)
        return found if keep.all() else found.take(keep)

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence.of(self.query, self.postings if self._bounded else joined([]), self.bounds_nodes)


@kernel
def _screen(goal: Goal, offsets: Array, members: Array, counts: Array, proven: bool, keep: Array) -> None:
    """Keep the sets that may clear the bar. Only `proven` ones raise it."""
    for row in range(len(keep)):
        length = offsets[row + 1] - offsets[row]
        for at in range(length):
            goal.probe.items[at] = members[offsets[row] + at]
        keep[row] = keep[row] and promising(goal, length, length, counts[row])
        keep[row] = keep[row] and (not proven or ranks(goal, length, counts[row]))


@kernel
def _promising(goal: Goal) -> bool:
    question = goal.probe.question[0]
    return promising(goal, question.chosen, question.size, question.count)
