"""Strength: the evidence that a set is more common in one store than in another."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.compiled import hook, kernel, step
from bitmine.query.census import Census, Desk, count_bands
from bitmine.query.query import Query
from bitmine.ranking.base import ROUNDING, Hooks, Probe, answer, is_below, keys_of
from bitmine.ranking.eligible import Unthresholded, least_cuts
from bitmine.ranking.surprise import rounded

HERE, THERE = range(2)  # the bands of the census


class Judge(NamedTuple):
    census: Census
    desk: Desk
    cuts: Array  # what is significant at each length
    least_cuts: Array  # and at any greater one
    bounds: Array  # for each count here, the strength that it has with none there
    counts: Array  # of the set last weighed
    part: Array


class ByStrength(Unthresholded):
    def __init__(self, query: Query, census: Census, cuts: Array) -> None:
        self._census, self._cuts, self._least_cuts = census, cuts, least_cuts(query, cuts)
        self.least = self._least_cuts[0]
        self._bounds = np.empty(query.counts.max(initial=0) + 1)
        _bound_counts(census.sizes, self._bounds)
        self.keep_columns(query, self._bounds[query.counts] + ROUNDING)

    def hooks(self, probe: Probe) -> Hooks:
        judge = self._judge()
        return Hooks(hook(_measure, judge, probe), hook(_narrow, judge, probe))

    def keys(self, sets: Batch, k: int) -> Array:
        return keys_of(sets, rounded(self.weigh(sets)[0]))

    def least_count(self, score: float) -> int:
        return int(self._bounds.searchsorted(max(score, self.least) - ROUNDING))

    def weigh(self, sets: Batch) -> tuple[Array, Array]:
        """Each set's strength, and its count in the other store."""
        strengths, others = np.empty(len(sets)), np.empty(len(sets), np.int64)
        _weigh_all(self._judge(), sets.offsets, sets.members.astype(np.int32), strengths, others)
        return strengths, others

    def _judge(self) -> Judge:
        census, counts, part = self._census, np.empty(2, np.int64), np.empty(len(self._cuts), np.int32)
        return Judge(census, Desk.at(census), self._cuts, self._least_cuts, self._bounds, counts, part)


@step
def strength(sizes: Array, here: int, there: int) -> float:
    """Half the G statistic of the table of both stores' baskets, with and without the set."""
    if here * sizes[THERE] <= there * sizes[HERE]:
        return 0.0
    baskets, holding = sizes[HERE] + sizes[THERE], here + there
    with_it = _cell(here, sizes[HERE], holding, baskets) + _cell(there, sizes[THERE], holding, baskets)
    without = _cell(sizes[HERE] - here, sizes[HERE], baskets - holding, baskets)
    return with_it + without + _cell(sizes[THERE] - there, sizes[THERE], baskets - holding, baskets)


@step
def _cell(seen: int, row: int, column: int, baskets: int) -> float:
    return seen * math.log(seen * baskets / (row * column)) if seen else 0.0


@step
def _weigh(judge: Judge, items: Array) -> float:
    count_bands(judge.census, judge.desk, items, judge.counts)
    return strength(judge.census.sizes, judge.counts[HERE], judge.counts[THERE])


@kernel
def _bound_counts(sizes: Array, bounds: Array) -> None:
    for count in range(len(bounds)):
        bounds[count] = strength(sizes, count, 0)


@kernel
def _weigh_all(judge: Judge, offsets: Array, members: Array, strengths: Array, others: Array) -> None:
    for row in range(len(strengths)):
        strengths[row] = _weigh(judge, members[offsets[row] : offsets[row + 1]])
        others[row] = judge.counts[THERE]


@kernel
def _measure(judge: Judge, probe: Probe) -> bool:
    size, count = probe.question[0].chosen, probe.question[0].count
    own = _weigh(judge, probe.items[:size])
    answer(probe, rounded(own), 0.0)
    if own <= judge.cuts[size] or is_below(rounded(own), 0.0, size, count, probe.bar[0]):
        return False
    for subset in range(1, (1 << size) - 1):
        length = 0
        for at in range(size):
            judge.part[length] = probe.items[at]
            length += subset >> at & 1
        if _weigh(judge, judge.part[:length]) >= own:
            return False
    return True


@kernel
def _narrow(judge: Judge, probe: Probe) -> bool:
    """A superset must also be significant, and stronger than this set."""
    question, least = probe.question[0], probe.bar[0].score - ROUNDING
    if question.chosen < min(question.size, len(judge.cuts) - 1):
        own = max(_weigh(judge, probe.items[: question.chosen]), judge.least_cuts[question.chosen])
        for at in range(question.chosen, question.size):
            probe.counts[at] *= judge.bounds[probe.counts[at]] >= least and judge.bounds[probe.counts[at]] > own
    return judge.bounds[question.count] >= least
