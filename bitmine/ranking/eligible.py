"""What the rankings without a threshold share: a least DiverseRank, falling floors, and the ranking by count."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.compiled import hook, kernel, step
from bitmine.query.query import Query
from bitmine.ranking.base import Hooks, Probe, Ranking, answer, is_below, keys_of
from bitmine.ranking.diverserank import Survey, count_ancestors, node_bound

FALL = 2  # from one floor to the next


class Spread(NamedTuple):
    """How diverse a set must be. Each thread has its own."""

    survey: Survey
    min_score: Array  # one float

    @staticmethod
    def of(ancestors: Array | None, min_score: float) -> Spread:
        survey = Survey.of(np.zeros((0, 0), np.int32) if ancestors is None else ancestors)
        return Spread(survey, np.array([min_score], float))


@step
def may_spread(spread: Spread, items: Array, chosen: int, size: int) -> bool:
    """Whether the chosen items, with any of the candidates up to `size`, may score enough."""
    if spread.min_score[0] <= 0:
        return True
    count_ancestors(spread.survey, items, chosen, size)
    return node_bound(spread.survey, -1)[0] >= spread.min_score[0]  # of so few items, the float is the nearest


def least_cuts(query: Query, cuts: Array) -> Array:
    """For each length, the least that is significant for any longer set that the query allows."""
    longer = (cuts[max(length + 1, query.min_len) : query.max_len + 1] for length in range(query.max_len + 1))
    return np.array([some.min(initial=np.inf) for some in longer])


class Unthresholded(Ranking):
    """It has a bound for each of the query's columns, on all the sets that hold it."""

    bounds_tails = True
    query: Query  # without the items that no top set can hold
    column_bounds: Array
    least: float  # no lower score counts

    def keep_columns(self, query: Query, bounds: Array) -> None:
        kept = np.flatnonzero(bounds >= self.least)
        kept = kept if np.isin(query.required, query.items[kept]).all() else kept[:0]
        self.query, self.column_bounds = query.reordered(kept), bounds[kept]

    def floors(self) -> Iterator[float]:
        floor = self.column_bounds.max(initial=0) / FALL
        while floor > FALL * self.least:
            yield floor
            floor /= FALL
        yield -np.inf

    def bound_tails(self, query: Query) -> Iterator[Array]:
        yield self.column_bounds


class ByCount(Unthresholded):
    def __init__(self, query: Query, ancestors: Array | None, min_score: float) -> None:
        self._ancestors, self._min_score, self.least = ancestors, min_score, query.min_count
        self.keep_columns(query, query.counts.astype(float))

    def hooks(self, probe: Probe) -> Hooks:
        spread = Spread.of(self._ancestors, self._min_score)
        return Hooks(hook(_measure, spread, probe), hook(_narrow, spread, probe))

    def keys(self, sets: Batch, k: int) -> Array:
        return keys_of(sets, sets.counts)

    def least_count(self, score: float) -> int:
        return int(score)


@kernel
def _measure(spread: Spread, probe: Probe) -> bool:
    chosen, count = probe.question[0].chosen, probe.question[0].count
    answer(probe, count, 0.0)
    return not is_below(count, 0.0, chosen, count, probe.bar[0]) and may_spread(spread, probe.items, chosen, chosen)


@kernel
def _narrow(spread: Spread, probe: Probe) -> bool:
    question, least = probe.question[0], probe.bar[0].score
    for at in range(question.chosen, question.size):
        probe.counts[at] *= probe.counts[at] >= least
    return question.count >= least and may_spread(spread, probe.items, question.chosen, question.size)
