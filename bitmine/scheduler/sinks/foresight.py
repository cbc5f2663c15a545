"""Refusing an answer that can't fit, long before it has been listed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from bitmine.batch import Batch
from bitmine.errors import TooManyResults
from bitmine.options.mining import Searching
from bitmine.scheduler.run import Run
from bitmine.scheduler.sinks.lengths import Lengths
from bitmine.strategies.base import Strategy

FIRST_LOOK = 16 << 20  # bytes listed
BYTES_PER_SET = 24  # besides its items: its offset, count and support


class Foresight:
    """Frequent sets can be counted far faster than listed. So each time that the answer doubles, count some more."""

    def __init__(self, strategy: Strategy, options: Searching) -> None:
        self._strategy, self._listed, self._due, self._least = strategy, 0, FIRST_LOOK, 0
        limited = options.get("max_results") or options.get("timeout")
        self._counting = None if limited or strategy.query.target != "frequent" else self._count()

    def least_bytes(self, found: Batch) -> int:
        """That the whole answer takes, as far as is known after one more batch."""
        self._listed += max(found.nbytes, len(found))
        if self._counting and self._listed >= self._due:
            self._due, self._least = 2 * self._listed, max([self._least, *islice(self._counting, 1)])
        return self._least

    def _count(self) -> Iterator[int]:
        query = replace(self._strategy.query, counting=True)
        lengths = Lengths(query)
        for _ in Run(type(self._strategy)(query, None), {"threads": 1, "progress": False}, lengths).batches():
            yield sum(sets * (length + BYTES_PER_SET) for length, sets in lengths.result().items())

    def too_many(self, trouble: str) -> TooManyResults:
        target = self._strategy.query.target
        fewer = "ask for maximal or closed sets, set `max_len`, " if target == "frequent" else ""
        return TooManyResults(f"the {target} itemsets {trouble}: {fewer}raise the threshold, or set `max_results`")
