"""The ranking of maximal sets by DiverseRank. Ties go to the more surprising set or, as in Wu, to the longer."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.compiled import hook, kernel, step
from bitmine.errors import one_of
from bitmine.query.census import Census, census_by_size
from bitmine.query.postings import posting_pieces
from bitmine.query.query import Query
from bitmine.ranking import diverserank, figures
from bitmine.ranking.base import ROUNDING, Hooks, Probe, Ranking, answer, is_below, keys_of
from bitmine.ranking.diverserank import MARGIN, Survey, count_ancestors, merging_level, node_bound
from bitmine.ranking.surprise import Splitter, rates_of, rounded, surprise_of

BOUNDS = ("none", "tail", "node")
TIES = ("surprise", "length")


class Judge(NamedTuple):
    survey: Survey
    bounds: Array  # of the surveyed node, by the level of one more merge; negative until computed
    rates: Array  # for each item, the most surprise that a basket adds to a set with it. Zero if it breaks no ties


class ByDiversity(Ranking):
    def __init__(self, query: Query, ancestors: Array, bound: str, ties: str = "length") -> None:
        one_of("bound", bound, BOUNDS)
        one_of("ties", ties, TIES)
        self._query, self._ancestors, self._bound, self.breaks_ties = query, ancestors, bound, ties == "surprise"
        self.bounds_nodes, self.bounds_tails = bound == "node", bound == "tail"
        self.groups = ancestors[:, 0] if self.bounds_nodes else None

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "census"}

    @cached_property
    def census(self) -> Census:
        return census_by_size(self._query.store)

    def hooks(self, probe: Probe) -> Hooks:
        rates = (
            rates_of(self.census, self._query.items).max(axis=1) if self.breaks_ties else np.zeros(len(self._ancestors))
        )
        judge = Judge(Survey.of(self._ancestors), np.empty(self._ancestors.shape[1] + 1), rates)
        narrow = hook(_narrow, judge, probe, self._query.max_len)
        if self.breaks_ties:
            return Hooks(hook(_measure_with_surprise, judge, Splitter.of(self.census), probe), narrow)
        return Hooks(hook(_measure, judge, probe), narrow)

    def keys(self, sets: Batch, k: int) -> Array:
        keys = keys_of(sets, diverserank.exact_scores(self._ancestors, sets)[0])
        if self.breaks_ties:
            leading = np.flatnonzero(keys["score"] >= np.sort(keys["score"])[-k:][0])
            keys["tie"][leading] = rounded(figures.measure(None, self.census, sets.take(leading)).surprise)
        return keys

    def settle(self, sets: Batch, keys: Array) -> tuple[Array, float]:
        if diverserank.floats_suffice(int(sets.lengths.max(initial=0)), self._ancestors.shape[1]):
            return super().settle(sets, keys)
        scores, order = diverserank.exact_scores(self._ancestors, sets)
        return order, 0.0 if order is scores else MARGIN

    def bound(self, offsets: Array, items: Array, chosen: Array) -> Array:
        bounds, margins, _ = diverserank.bounds_of(self._ancestors, offsets, items, chosen)
        return np.minimum(bounds + margins, 1)

    def bound_tails(self, query: Query) -> Iterator[Array]:
        first = 0
        for piece in posting_pieces(query, query.min_count, kept=False):
            yield self.tail_bounds(query, piece, first)
            first += len(piece.offsets) - 1

    def identity(self) -> list[object]:
        return [self._ancestors.tolist(), self._bound, self.breaks_ties]


@step
def _score(judge: Judge, probe: Probe) -> tuple[float, float]:
    count_ancestors(judge.survey, probe.items, probe.question[0].chosen, probe.question[0].chosen)
    return node_bound(judge.survey, -1)


@kernel
def _measure(judge: Judge, probe: Probe) -> bool:
    score, margin = _score(judge, probe)
    answer(probe, score - margin, 0.0)
    return not is_below(score + margin, 0.0, probe.question[0].chosen, probe.question[0].count, probe.bar[0])


@kernel
def _measure_with_surprise(judge: Judge, splitter: Splitter, probe: Probe) -> bool:
    """Surprise is costly, so it is left at 0 unless it decides."""
    (score, margin), tie, question, bar = _score(judge, probe), 0.0, probe.question[0], probe.bar[0]
    if score + margin == bar.score:
        tie = rounded(surprise_of(splitter, probe.items[: question.chosen], question.count, bar.tie - ROUNDING, 0))
    answer(probe, score - margin, tie)
    return not is_below(score + margin, tie, question.chosen, question.count, bar)


@kernel
def _narrow(judge: Judge, probe: Probe, max_len: int) -> bool:
    question, rate = probe.question[0], np.inf
    count_ancestors(judge.survey, probe.items, question.chosen, question.size)
    for level in range(len(judge.bounds)):
        judge.bounds[level] = -1
    for at in range(question.chosen):
        rate = min(rate, judge.rates[probe.items[at]])
    if not _may_rank(judge, probe, -1, rate, question.count, max_len):
        return False
    for at in range(question.chosen, question.size):
        level, own_rate = merging_level(judge.survey, probe.items[at]), min(rate, judge.rates[probe.items[at]])
        probe.counts[at] *= _may_rank(judge, probe, level, own_rate, probe.counts[at], max_len)
    return True


@step
def _may_rank(judge: Judge, probe: Probe, one_more_merge: int, rate: float, count: int, max_len: int) -> bool:
    if judge.bounds[one_more_merge + 1] < 0:
        bound, margin = node_bound(judge.survey, one_more_merge)
        judge.bounds[one_more_merge + 1] = bound + margin
    score, levels = judge.bounds[one_more_merge + 1], judge.survey.levels
    longest = levels[0 if score == 1 else len(levels) - 1].all  # to score 1, each item needs a top category to itself
    return not is_below(score, count * rate + ROUNDING * (rate > 0), min(longest, max_len), count, probe.bar[0])
