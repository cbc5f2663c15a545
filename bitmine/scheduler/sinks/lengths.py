"""How many sets there are of each length, from the families of a search that only counts."""

from __future__ import annotations

from collections import Counter

from bitmine.batch import Batch
from bitmine.query.query import Query
from bitmine.scheduler.sink import Sink


class Lengths(Sink):
    ordered = False

    def __init__(self, query: Query) -> None:
        self._query = query
        self._families: Counter[tuple[int, ...]] = Counter()

    def add(self, found: Batch) -> None:
        for family, times in zip(found.sets(), found.counts.tolist(), strict=True):
            self._families[tuple(family)] += times

    def result(self) -> dict[int, int]:
        """In Python's ints, which have no limit."""
        sets: Counter[int] = Counter()
        for (length, spares), times in self._families.items():
            for added in range(min(spares, self._query.max_len - length) + 1):
                sets[length + added] += times
                times = times * (spares - added) // (added + 1)
        return {length: sets[length] for length in sorted(sets) if length >= self._query.min_len}
