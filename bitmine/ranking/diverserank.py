"""DiverseRank, and its bound on the sets below a node.

A bound is a fraction, computed as two whole numbers and divided once. Rounding keeps order, and two
fractions with denominators under `EXACT` differ as floats too, so ties are real ties. A bound with a
larger denominator is only ever used with a margin that makes it err towards searching on.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.compiled import Record, kernel, step

EXACT = 2.0**26
MARGIN = 1e-12


class Level(Record):
    chosen: int  # g(l): distinct ancestors of the chosen items
    all: int  # G(l): the same for the chosen items and the candidates


class Survey(NamedTuple):
    """One thread's view of a node in the tree."""

    ancestors: Array  # each item's at each level
    seen: Array  # for each category, the tick at which it was last met
    tick: Array
    levels: Array  # a Level for each, and one for the items themselves

    @staticmethod
    def of(ancestors: Array) -> Survey:
        seen = np.zeros(ancestors.max(initial=0) + 1, np.int64)
        return Survey(ancestors, seen, np.zeros(1, np.int64), Level.zeros(ancestors.shape[1] + 1))


@step
def count_ancestors(survey: Survey, items: Array, chosen: int, size: int) -> None:
    """Of the chosen `items[:chosen]`, and of those with the candidates up to `size`."""
    ancestors, seen = survey.ancestors, survey.seen
    survey.tick[0] += 2
    tick = survey.tick[0]
    for level in range(ancestors.shape[1]):
        groups = 0
        for at in range(size):
            category = ancestors[items[at], level]
            groups += seen[category] < tick
            seen[category] = max(seen[category], tick + (at < chosen))
            if at < chosen:
                survey.levels[level].chosen = groups
        survey.levels[level].all = groups
    leaves: Level = survey.levels[len(survey.levels) - 1]
    leaves.chosen, leaves.all = chosen, size


@step
def merging_level(survey: Survey, item: int) -> int:
    """The deepest level at which a candidate shares an ancestor with the chosen items, or -1."""
    shared = 0
    for level in range(survey.ancestors.shape[1]):
        shared += survey.seen[survey.ancestors[item, level]] > survey.tick[0]
    return shared - 1


@step
def node_bound(survey: Survey, one_more_merge: int) -> tuple[float, float]:
    """The surveyed node's bound, and its margin. With one chosen item it is Wu's tail bound, and with no
    candidates it is the score. `one_more_merge` is a level at which a further item would merge, or -1.
    """
    levels, depth = survey.levels, survey.ancestors.shape[1]
    numerator, denominator = 0.0, 1.0
    for level in range(depth):
        spread = levels[level].all - 1
        merges = levels[level + 1].chosen - levels[level].chosen + (level == one_more_merge)
        if spread > 0:
            above, below = (spread, spread + merges) if merges else (1, 1)
            numerator = numerator * below + (depth - level) * above * denominator
            denominator *= below
    denominator *= depth * (depth + 1) // 2
    return numerator / denominator, 0.0 if denominator < EXACT else MARGIN


@kernel
def _bound_all(survey: Survey, offsets: Array, items: Array, chosen: Array, bounds: Array, groups: Array) -> None:
    for run in range(len(chosen)):
        count_ancestors(survey, items[offsets[run] :], chosen[run], offsets[run + 1] - offsets[run])
        bounds[0, run], bounds[1, run] = node_bound(survey, -1)
        for level in range(len(groups)):
            groups[level, run] = survey.levels[level].all


def bounds_of(ancestors: Array, offsets: Array, items: Array, chosen: Array) -> tuple[Array, Array, Array]:
    """Of nodes that are runs of `items`: their bounds, the margins, and their ancestors' number at each level."""
    bounds, groups = np.empty((2, len(chosen))), np.empty((ancestors.shape[1] + 1, len(chosen)), np.int64)
    _bound_all(Survey.of(ancestors), offsets, items.astype(np.int32), chosen.astype(np.int64), bounds, groups)
    return bounds[0], bounds[1], groups


def floats_suffice(longest: int, depth: int) -> bool:
    """Whether sets up to this length have equal floats only if their scores are equal."""
    return longest**depth * depth * (depth + 1) // 2 < EXACT


def exact_scores(ancestors: Array, sets: Batch) -> tuple[Array, Array]:
    """The float nearest to each set's score, and numbers that order even those with the same float."""
    scores, margins, groups = bounds_of(ancestors, sets.offsets, sets.members, sets.lengths)
    if not margins.any():
        return scores, scores
    depth, spreads = ancestors.shape[1], np.maximum(groups - 1, 1)
    common = math.lcm(*np.flatnonzero(np.bincount(spreads.ravel())).tolist())
    denominator = common * depth * (depth + 1) // 2
    shares = np.arange(depth, 0, -1)[:, None] * (groups[:-1] - 1)
    numerators = (shares * (common // spreads[1:].astype(np.int64 if denominator < 2**53 else object))).sum(axis=0)
    return (numerators / denominator).astype(float), np.unique(numerators, return_inverse=True)[1]
