"""All the sets, in memory, and the guard against more than would fit."""

from __future__ import annotations

import math

from bitmine.batch import Batch, Pile
from bitmine.errors import TooManyResults
from bitmine.machine import available_memory
from bitmine.query.query import Query
from bitmine.scheduler.sinks import Sink

UNCHECKED_BYTES = 16 << 20


class Every(Sink):
    def __init__(self, query: Query, limited: bool) -> None:
        self._query, self._limited, self._room = query, limited, UNCHECKED_BYTES
        self.held = Pile()

    def add(self, found: Batch) -> None:
        self.held.add(found)
        needed = max(self.held.nbytes, 0 if self._limited else foreseen_bytes(self._query, found))
        if needed > self._room:
            self._room = (self.held.nbytes + available_memory()) // 4  # growing and using them takes several times more
            if needed > self._room:
                raise too_many(self._query, "won't fit in memory (bitmine.stream gives them in batches)")


def foreseen_bytes(query: Query, found: Batch) -> int:
    """The least that the answer takes, given that every subset of a frequent set is frequent."""
    fixed = len(query.required)
    free = min(int(found.lengths.max()) - fixed, 200) if query.target == "frequent" else -1
    sizes = range(max(query.min_len - fixed, 0), min(query.max_len - fixed, free) + 1)
    return sum(math.comb(free, size) * (fixed + size + 5) for size in sizes)


def too_many(query: Query, trouble: str) -> TooManyResults:
    fewer = "ask for maximal or closed sets, set `max_len`, " if query.target == "frequent" else ""
    return TooManyResults(f"the {query.target} itemsets {trouble}: {fewer}raise the threshold, or set `max_results`")
