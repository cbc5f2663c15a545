"""What a search is looking for, as kernels see it: which nodes to enter and which sets to keep."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.compiled import record, step
from bitmine.query.query import TARGETS, Query
from bitmine.ranking import bounds
from bitmine.ranking.bounds import Ranker

MAXIMAL, CLOSED, FREQUENT = range(len(TARGETS))
# A top k this long is nearly all sets: a bar would cost more than it prunes.
LONGEST_BAR = 1 << 20

RULES = record("target", "min_count", "min_len", "max_len", "min_customers", "ranked", "node_bound", "tick")
_NO_RANKER = bounds.new_ranker(np.zeros((0, 0), np.int32), 0)


class Goal(NamedTuple):
    rules: Array
    ranker: Ranker
    picks: Array  # for each earlier pick: the items it may share, its length, and its items
    marks: Array  # for each item: the tick if it is chosen, minus the tick if it would overlap too much


def new_goal(query: Query) -> Goal:
    rules = (
        TARGETS.index(query.target),
        query.min_count,
        query.min_len,
        query.max_len,
        query.min_customers,
        query.nodes is not None,
        query.bound == "node",
        0,
    )
    # A maximal set that holds all of a pick is that pick.
    picks = [n for pick in query.picks for n in (min(query.max_overlap, len(pick) - 1), len(pick), *pick)]
    places = query.k if query.k <= LONGEST_BAR else 0
    return Goal(
        rules=np.array([rules], RULES),
        ranker=_NO_RANKER if query.nodes is None else bounds.new_ranker(query.nodes, places),
        picks=np.array(picks, np.int64),
        marks=np.zeros(len(query.store.items) if picks else 0, np.int64),
    )


@step
def _overlaps(goal: Goal, items: Array, chosen: int) -> bool:
    """Whether the chosen items share too much with a pick. Marks the items that would tip them over."""
    picks, marks, rules = goal.picks, goal.marks, goal.rules[0]
    rules.tick += 1
    for at in range(chosen):
        marks[items[at]] = rules.tick
    pick = 0
    while pick < len(picks):
        room, first, last = picks[pick], pick + 2, pick + 2 + picks[pick + 1]
        for at in range(first, last):
            room -= marks[picks[at]] == rules.tick
        if room < 0:
            return True
        for at in range(first, last if room == 0 else first):
            if marks[picks[at]] != rules.tick:
                marks[picks[at]] = -rules.tick
        pick = last
    return False


@step
def _may_rank(goal: Goal, count: int, merging_level: int) -> bool:
    known = goal.ranker.bounds
    if known[merging_level + 1] < 0:
        score, margin = bounds.node_bound(goal.ranker, merging_level)
        known[merging_level + 1] = score + margin
    score = known[merging_level + 1]
    return bounds.clears_bar(goal.ranker, score, min(bounds.longest(goal.ranker, score), goal.rules[0].max_len), count)


@step
def promising(goal: Goal, items: Array, chosen: int, size: int, count: int) -> bool:
    """Whether a top set may hold all of `items[:chosen]` and some of the candidates up to `size`."""
    if len(goal.picks) and _overlaps(goal, items, chosen):
        return False
    return not goal.rules[0].node_bound or within_bound(goal, items, chosen, size, count)


@step
def within_bound(goal: Goal, items: Array, chosen: int, size: int, count: int) -> bool:
    bounds.survey(goal.ranker, items, chosen, size)
    return _may_rank(goal, count, -1)


@step
def welcome(goal: Goal, item: int, count: int) -> bool:
    """Whether such a set may hold this candidate of the node that was last found `promising`."""
    if len(goal.picks) and goal.marks[item] == -goal.rules[0].tick:
        return False
    return not goal.rules[0].node_bound or _may_rank(goal, count, bounds.merging_level(goal.ranker, item))


@step
def ranks(goal: Goal, items: Array, length: int, count: int) -> bool:
    """Score a maximal set. If it may belong to the top k, say so and raise the bar."""
    bounds.survey(goal.ranker, items, length, length)
    score, margin = bounds.node_bound(goal.ranker, -1)
    if not bounds.clears_bar(goal.ranker, score + margin, length, count):
        return False
    bounds.raise_bar(goal.ranker, score - margin, length, count)
    return True
