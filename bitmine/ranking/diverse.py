"""Wu's ranking of maximal sets: by DiverseRank, then length, then count."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.compiled import hook, kernel, step
from bitmine.errors import one_of
from bitmine.query.query import Query
from bitmine.ranking import diverserank
from bitmine.ranking.base import Hooks, Probe, Ranking, answer, is_below, keys_of
from bitmine.ranking.diverserank import MARGIN, Survey, count_ancestors, merging_level, node_bound

BOUNDS = ("none", "tail", "node")


class Judge(NamedTuple):
    survey: Survey
    bounds: Array  # of the surveyed node, by the level of one more merge; negative until computed


class ByDiversity(Ranking):
    def __init__(self, query: Query, ancestors: Array, bound: str) -> None:
        one_of("bound", bound, BOUNDS)
        self._query, self._ancestors, self._bound = query, ancestors, bound
        self.bounds_nodes, self.bounds_tails = bound == "node", bound == "tail"
        self.groups = ancestors[:, 0] if self.bounds_nodes else None

    def hooks(self, probe: Probe) -> Hooks:
        judge = Judge(Survey.of(self._ancestors), np.empty(self._ancestors.shape[1] + 1))
        return Hooks(hook(_measure, judge, probe), hook(_narrow, judge, probe, self._query.max_len))

    def keys(self, sets: Batch, k: int) -> Array:
        return keys_of(sets, diverserank.exact_scores(self._ancestors, sets)[0])

    def settle(self, sets: Batch, keys: Array) -> tuple[Array, float]:
        scores, order = diverserank.exact_scores(self._ancestors, sets)
        return order, 0.0 if order is scores else MARGIN

    def bound(self, offsets: Array, items: Array, chosen: Array) -> Array:
        bounds, margins, _ = diverserank.bounds_of(self._ancestors, offsets, items, chosen)
        return np.minimum(bounds + margins, 1)

    def identity(self) -> list[object]:
        return [self._ancestors.tolist(), self._bound]


@kernel
def _measure(judge: Judge, probe: Probe) -> bool:
    question = probe.question[0]
    count_ancestors(judge.survey, probe.items, question.chosen, question.chosen)
    score, margin = node_bound(judge.survey, -1)
    answer(probe, score - margin, 0.0)
    return not is_below(score + margin, 0.0, question.chosen, question.count, probe.bar[0])


@kernel
def _narrow(judge: Judge, probe: Probe, max_len: int) -> bool:
    question = probe.question[0]
    count_ancestors(judge.survey, probe.items, question.chosen, question.size)
    for level in range(len(judge.bounds)):
        judge.bounds[level] = -1
    if not _may_rank(judge, probe, -1, question.count, max_len):
        return False
    for at in range(question.chosen, question.size):
        level = merging_level(judge.survey, probe.items[at])
        probe.counts[at] *= _may_rank(judge, probe, level, probe.counts[at], max_len)
    return True


@step
def _may_rank(judge: Judge, probe: Probe, one_more_merge: int, count: int, max_len: int) -> bool:
    if judge.bounds[one_more_merge + 1] < 0:
        bound, margin = node_bound(judge.survey, one_more_merge)
        judge.bounds[one_more_merge + 1] = bound + margin
    score, levels = judge.bounds[one_more_merge + 1], judge.survey.levels
    longest = levels[0 if score == 1 else len(levels) - 1].all  # to score 1, each item needs a top category to itself
    return not is_below(score, 0.0, min(longest, max_len), count, probe.bar[0])
