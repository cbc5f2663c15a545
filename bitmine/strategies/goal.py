"""What a search is looking for, as kernels see it: which nodes to enter and which sets to keep.

The bar is the key of the k-th best set so far. It is raised here, for every strategy and every ranking.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.compiled import Record, step
from bitmine.compiled.lanes import HALF_LANES, call
from bitmine.query.query import TARGETS, Query
from bitmine.ranking.base import Hooks, Key, Probe, Question, Ranking, is_below

MAXIMAL, CLOSED, FREQUENT = range(len(TARGETS))
LONGEST_BAR = 1 << 20  # a top k this long is nearly all sets: a bar would cost more than it prunes

_NONE = np.empty(0, np.int64)


class Bar(NamedTuple):
    """What a set must beat."""

    k: int
    keys: Array  # of up to k sets known to exist, worst first
    floor: float  # no lower score is wanted, however few sets there are
    min_count: int  # that its score takes
    picks: Array  # sets to keep apart from. For each: the items it may share, its length, and its items


class Limits(Record):
    target: int
    min_count: int
    min_len: int
    max_len: int
    min_customers: int
    counting: int
    ranked: int
    bounds_nodes: int
    breaks_ties: int
    kept: int  # keys in the heap
    tick: int


class Goal(NamedTuple):
    limits: Array
    probe: Probe
    hooks: Hooks
    heap: Array  # the Keys of the best sets: k places, worst first
    picks: Array
    marks: Array  # for each item: the tick if it is chosen, minus the tick if it would overlap too much

    @staticmethod
    def of(query: Query, ranking: Ranking | None) -> Goal:
        limits = (
            TARGETS.index(query.target),
            query.min_count,
            query.min_len,
            query.max_len,
            query.min_customers,
            query.counting,
        )
        ranked = (True, ranking.bounds_nodes, ranking.breaks_ties) if ranking else (False, False, False)
        items, counts = np.empty((2, len(query.items) + 4 * HALF_LANES), np.int32)
        probe = Probe(Question.zeros(), items, counts, Key.zeros(), Key.zeros())
        hooks = ranking.hooks(probe) if ranking else Hooks(_NONE, _NONE)
        marks = np.zeros(len(query.store.items) if ranking else 0, np.int64)
        return Goal(np.array([(*limits, *ranked, 0, 0)], Limits.dtype), probe, hooks, Key.zeros(0), _NONE, marks)

    def aimed_at(self, bar: Bar, query: Query) -> Goal:
        self.limits["min_count"] = max(query.min_count, bar.min_count)
        heap = Key.zeros(bar.k if bar.k <= LONGEST_BAR else 0)
        self.limits["kept"] = kept = min(len(bar.keys), len(heap))
        heap[:kept] = bar.keys[:kept]
        self.probe.bar[0] = heap[0] if kept == bar.k else (bar.floor, 0, 0, 0)
        return self._replace(heap=heap, picks=bar.picks)


@step
def ask(probe: Probe, chosen: int, size: int, count: int) -> None:
    question = probe.question[0]
    question.chosen, question.size, question.count = chosen, size, count


@step
def promising(goal: Goal, chosen: int, size: int, count: int) -> bool:
    """Whether a top set may hold the probe's chosen items and some candidates. Zeroes the counts of the others."""
    ask(goal.probe, chosen, size, count)
    if len(goal.picks) and _overlaps(goal, chosen, size):
        return False
    return not goal.limits[0].bounds_nodes or call(goal.hooks.narrow) & 1 == 1


@step
def _overlaps(goal: Goal, chosen: int, size: int) -> bool:
    """Whether the chosen items share too much with a pick. Rules out the candidates that would tip them over."""
    picks, marks, items, limits = goal.picks, goal.marks, goal.probe.items, goal.limits[0]
    limits.tick += 1
    for at in range(chosen):
        marks[items[at]] = limits.tick
    pick = 0
    while pick < len(picks):
        room, first, last = picks[pick], pick + 2, pick + 2 + picks[pick + 1]
        for at in range(first, last):
            room -= marks[picks[at]] == limits.tick
        if room < 0:
            return True
        for at in range(first, last if room == 0 else first):
            if marks[picks[at]] != limits.tick:
                marks[picks[at]] = -limits.tick
        pick = last
    for at in range(chosen, size):
        goal.probe.counts[at] *= marks[items[at]] != -limits.tick
    return False


@step
def breadth_needed(goal: Goal) -> int:
    """The fewest of the ranking's groups that a set must span to clear the bar."""
    bar = goal.probe.bar[0]
    return 0 if bar.score != 1 else 2 if goal.limits[0].breaks_ties else bar.length


@step
def ranks(goal: Goal, length: int, count: int) -> bool:
    """Measure the set of the probe's first items. If it may belong to the top k, say so and raise the bar."""
    ask(goal.probe, length, length, count)
    if not call(goal.hooks.measure) & 1:
        return False
    heap, limits = goal.heap, goal.limits[0]
    if limits.kept < len(heap):
        _push(heap, limits.kept, goal.probe.key)
        limits.kept += 1
    elif limits.kept and not _is_worse(goal.probe.key[0], heap[0]):
        _replace_worst(heap, goal.probe.key)
    if 0 < limits.kept == len(heap):
        goal.probe.bar[0] = heap[0]
    return True


@step
def _is_worse(one: Key, other: Key) -> bool:
    return is_below(one.score, one.tie, one.length, one.count, other)


@step
def _push(heap: Array, at: int, key: Array) -> None:
    while at > 0 and _is_worse(key[0], heap[(at - 1) >> 1]):
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at] = key[0]


@step
def _replace_worst(heap: Array, key: Array) -> None:
    at, child = 0, 1
    while child < len(heap):
        child += _is_worse(heap[min(child + 1, len(heap) - 1)], heap[child])
        if _is_worse(key[0], heap[child]):
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = key[0]
