"""The best k sets so far, in the exact order of a ranking."""

from __future__ import annotations

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import NO_SETS, Batch
from bitmine.ranking.base import Key, Ranking
from bitmine.scheduler.sink import Sink
from bitmine.strategies.goal import Bar


class Best(Sink):
    ordered = False
    bar: Bar

    def __init__(self, ranking: Ranking, k: int, floor: float = -np.inf, picks: Array | None = None) -> None:
        self._ranking, self._sets, self._keys = ranking, NO_SETS, Key.zeros(0)
        self._waiting: list[Batch] = []
        self.bar = Bar(
            k, self._keys, floor, ranking.least_count(max(floor, 0)), np.empty(0, np.int64) if picks is None else picks
        )

    def add(self, found: Batch) -> None:
        self._waiting.append(found)
        # A stale bar is still a valid one, so a long list is not sorted again for a few newcomers.
        if 4 * sum(map(len, self._waiting)) >= len(self._sets):
            self._rank()

    def result(self) -> tuple[Batch, Array]:
        """The best sets and their scores."""
        if self._waiting:
            self._rank()
        return self._sets, self._keys["score"]

    def _rank(self) -> None:
        k, sets, self._waiting = self.bar.k, Batch.join(self._waiting), []
        keys = self._ranking.keys(sets, k)
        if self._sets:
            sets, keys = Batch.join([self._sets, sets]), np.concatenate([self._keys, keys])
        if len(sets) > k:  # most can go before the costly comparison of items
            rows = np.flatnonzero(keys["score"] >= np.partition(keys["score"], -k)[-k])
            sets, keys = sets.take(rows), keys[rows]
        scores, doubt = self._ranking.settle(sets, keys)
        order = np.lexsort((sets.places_by_items(), -keys["count"], -keys["length"], -keys["tie"], -scores))[:k]
        self._sets, self._keys = sets.take(order), keys[order]
        known = self._keys[::-1].copy()
        if doubt:
            known["score"] -= doubt
            known["tie"] = known["length"] = known["count"] = 0
        min_count = self._ranking.least_count(known["score"][0]) if len(known) == k else self.bar.min_count
        self.bar = self.bar._replace(keys=known, min_count=min_count)
