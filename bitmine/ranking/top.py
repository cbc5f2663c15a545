"""The best k sets so far, in the exact order of the ranking."""

from __future__ import annotations

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import NO_SETS, Batch
from bitmine.categories.score import level_shares
from bitmine.ranking.bounds import KEY, bounds_of


class TopK:
    def __init__(self, nodes: Array, k: int) -> None:
        self._nodes, self._k = nodes, k
        self._best, self._scores = NO_SETS, np.empty(0)
        self._waiting: list[Batch] = []
        self.bar = np.empty(0, KEY)  # the keys of sets known to exist, worst first, for kernels to prune by

    def add(self, found: Batch) -> None:
        if len(found):
            self._waiting.append(found)
            # A stale bar is still a valid one, so a long list is not sorted again for a few newcomers.
            if 8 * sum(map(len, self._waiting)) >= len(self._best):
                self._rank()

    def result(self) -> tuple[Batch, Array]:
        """The best sets and their scores."""
        if self._waiting:
            self._rank()
        return self._best, self._scores

    def _rank(self) -> None:
        self._best, keys, margins = ranked(self._nodes, Batch.join([self._best, *self._waiting]), self._k)
        self._scores, self._waiting = keys["score"].copy(), []
        keys["score"] -= margins
        self.bar = np.sort(keys) if margins.any() else keys[::-1]


def ranked(nodes: Array, sets: Batch, k: int | None = None) -> tuple[Batch, Array, Array]:
    """The first `k` sets by higher score, more items, higher count and then their items; their KEYs and margins."""
    keys, margins, fine = _exact_keys(nodes, sets)
    if k is not None and len(sets) > 4 * k:  # most can go before the costly comparison of items
        rows = np.flatnonzero(keys["score"] >= np.partition(keys["score"], -k)[-k])
        sets, keys, margins, fine = sets.take(rows), keys[rows], margins[rows], fine[rows]
    order = np.lexsort((sets.places_by_items(), -keys["count"], -keys["length"], -fine, -keys["score"]))[:k]
    return sets.take(order), keys[order], margins[order]


def scores_of(nodes: Array, sets: Batch) -> Array:
    """The float nearest to each set's score."""
    return _exact_keys(nodes, sets)[0]["score"].copy()


def _exact_keys(nodes: Array, sets: Batch) -> tuple[Array, Array, Array]:
    """Each set's KEY, its margin, and a rank that orders different fractions with the same float."""
    keys, margins = bounds_of(nodes, sets.offsets, sets.members, sets.lengths, sets.counts)
    keys["length"] = sets.lengths
    fine = np.zeros(len(sets), np.int64)
    if margins.any():
        fractions = [sum(level_shares(nodes[items])) for items in sets.sets()]
        ranks = {fraction: rank for rank, fraction in enumerate(sorted(set(fractions)))}
        keys["score"], fine[:] = list(map(float, fractions)), [ranks[fraction] for fraction in fractions]
    return keys, margins, fine
