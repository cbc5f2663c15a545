"""The ranking by surprise, of the significant sets that are no fragments of a larger bundle."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.compiled import Record, hook, kernel, step
from bitmine.query.census import Census, count_bands
from bitmine.query.extensions import Extensions, extend
from bitmine.query.query import Query
from bitmine.ranking import figures
from bitmine.ranking.base import ROUNDING, Hooks, Probe, answer, is_below, keys_of
from bitmine.ranking.eligible import Spread, Unthresholded, least_cuts, may_spread
from bitmine.ranking.surprise import MOST_ITEMS, Splitter, chance_meetings, evidence, rates_of, rounded, surprise_of


class Terms(Record):
    min_count: int
    max_len: int
    min_customers: int


class Judge(NamedTuple):
    terms: Array
    cuts: Array  # what is significant at each length
    least_cuts: Array  # and at any greater one
    rates: Array  # for each item and band, the most surprise that a basket adds to a set with the item
    best_rates: Array  # of each item in any band
    bands: Array  # the counts of the set at hand
    larger: Array  # that set with one more item
    spread: Spread
    splitter: Splitter
    extensions: Extensions


class BySurprise(Unthresholded):
    def __init__(self, query: Query, census: Census, cuts: Array, ancestors: Array | None, min_score: float) -> None:
        self._census, self._cuts, self._ancestors, self._min_score = census, cuts, ancestors, min_score
        self._rates, self.least = rates_of(census, query.items), least_cuts(query, cuts)[0]
        self._best_rates = self._rates.max(axis=1)
        self._best_rate = max(self._best_rates.max(initial=0), ROUNDING)
        self.keep_columns(query, (self._rates * census.counts).sum(axis=1)[query.items] + ROUNDING)

    def hooks(self, probe: Probe) -> Hooks:
        query, census = self.query, self._census
        judge = Judge(
            np.array([(query.min_count, query.max_len, query.min_customers)], Terms.dtype),
            *(self._cuts, least_cuts(query, self._cuts), self._rates, self._best_rates),
            bands=np.empty(len(census.sizes), np.int64),
            larger=np.empty(MOST_ITEMS, np.int32),
            spread=Spread.of(self._ancestors, self._min_score),
            splitter=Splitter.of(census),
            extensions=Extensions.of(query, census),
        )
        return Hooks(hook(_measure, judge, probe), hook(_narrow, judge, probe))

    def keys(self, sets: Batch, k: int) -> Array:
        return keys_of(sets, rounded(figures.measure(None, self._census, sets).surprise))

    def least_count(self, score: float) -> int:
        return math.floor(min((max(score, self.least) - ROUNDING) / self._best_rate, 1 << 31))


@kernel
def _measure(judge: Judge, probe: Probe) -> bool:
    size, count = probe.question[0].chosen, probe.question[0].count
    surprise = _surprise_if_eligible(judge, probe.items[:size], count, probe.bar[0].score - ROUNDING)
    answer(probe, rounded(surprise), 0.0)
    if surprise < 0 or is_below(rounded(surprise), 0.0, size, count, probe.bar[0]):
        return False
    return size == judge.terms[0].max_len or not _is_fragment(judge, probe.items[:size], surprise)


@step
def _surprise_if_eligible(judge: Judge, items: Array, count: int, least: float) -> float:
    """Or -1 if the set is not, or has less than `least`."""
    cut = judge.cuts[len(items)]
    if not may_spread(judge.spread, items, len(items), len(items)):
        return -1.0
    surprise = surprise_of(judge.splitter, items, count, max(least, cut), judge.terms[0].min_customers)
    return surprise if surprise >= least and surprise > cut else -1.0


@step
def _is_fragment(judge: Judge, items: Array, surprise: float) -> bool:
    """Whether one more item gives an eligible set with at least half the surprise."""
    census, desk, more, size = judge.splitter.census, judge.splitter.desk, judge.extensions, len(items)
    count_bands(census, desk, items, judge.bands)
    for at in range(size):
        judge.larger[at] = items[at]
    for at in range(extend(more, census, desk, items, judge.terms[0].min_count)):
        judge.larger[size], count = more.items[at], more.counts[at]
        may_have = _may_have(judge, more.items[at], count, surprise / 2)
        if may_have and _surprise_if_eligible(judge, judge.larger[: size + 1], count, surprise / 2) >= 0:
            return True
    return False


@step
def _may_have(judge: Judge, item: int, count: int, least: float) -> bool:
    """Whether the set at hand with one more item may have `least` surprise. This split of it needs no new count."""
    if count * judge.best_rates[item] < least - ROUNDING:
        return False
    expected = chance_meetings(judge.splitter.census, judge.bands, judge.splitter.census.counts[item])
    return count * evidence(count, expected) >= least - ROUNDING


@kernel
def _narrow(judge: Judge, probe: Probe) -> bool:
    """A candidate stays if it may make a top set by itself, or with others, which takes more evidence."""
    question, bar, size = probe.question[0], probe.bar[0].score, probe.question[0].chosen
    if question.size == size or size == judge.terms[0].max_len:
        return True
    alone, with_others = max(bar, judge.least_cuts[size]) - ROUNDING, max(bar, judge.least_cuts[size + 1]) - ROUNDING
    if not _keep_common(judge, probe, alone):
        return True
    count_bands(judge.splitter.census, judge.splitter.desk, probe.items[:size], judge.bands)
    bound = rate = np.inf
    for at in range(size):
        bound, rate = min(bound, _bound_by(judge, probe.items[at])), min(rate, _rate_here(judge, probe.items[at]))
    if bound < max(bar, judge.least_cuts[size - 1]) - ROUNDING:
        return False
    for at in range(size, question.size):
        item, count = probe.items[at], probe.counts[at]
        most = min(bound, count * min(rate, _rate_here(judge, item))) if count else 0.0
        probe.counts[at] *= most >= with_others or (most >= alone and _may_have(judge, item, count, alone))
    return may_spread(judge.spread, probe.items, size, question.size)


@step
def _keep_common(judge: Judge, probe: Probe, least: float) -> bool:
    """Rule out the candidates that are too rare in any band, which needs no count. Whether any is left."""
    question, rate, kept = probe.question[0], np.inf, 0
    for at in range(question.chosen):
        rate = min(rate, judge.best_rates[probe.items[at]])
    for at in range(question.chosen, question.size):
        probe.counts[at] *= probe.counts[at] * min(rate, judge.best_rates[probe.items[at]]) >= least
        kept |= probe.counts[at]
    return kept > 0


@step
def _bound_by(judge: Judge, item: int) -> float:
    """The most surprise that all the baskets of the set at hand give a superset with the item."""
    bound = 0.0
    for band in range(len(judge.bands)):
        bound += judge.bands[band] * judge.rates[item, band]
    return bound


@step
def _rate_here(judge: Judge, item: int) -> float:
    """The most that one of them gives."""
    rate = 0.0
    for band in range(len(judge.bands)):
        rate = max(rate, judge.rates[item, band] * (judge.bands[band] > 0))
    return rate
