"""Breadth: how many of a ranking's groups, such as top categories, a basket spans from some column on.

Once the k-th score is 1, each item of a top set has a group to itself, so a tail needs only its broad baskets.
"""

from __future__ import annotations

import numpy as np

from bitmine.arrays import Array
from bitmine.compiled import kernel
from bitmine.query.query import Query

NO_BREADTHS = np.empty(0, np.uint8)
BROADEST = 255  # stands for that many or more
LARGE_SHARE = 0.2  # of the order lines; to move smaller groups costs more than it saves, as measured


def large_groups_last(query: Query, groups: Array) -> Query:
    """No basket is then broad from one of their columns on, which spares most of the tails."""
    lines = np.bincount(groups[query.items], query.counts)
    order = np.where(lines > LARGE_SHARE * lines.sum(), lines, 0)[groups[query.items]].argsort(kind="stable")
    return query if query.ordered_outright else query.reordered(order)


def breadths_of(query: Query, groups: Array) -> Array:
    """For each of the rows' holders, at most. Beyond the 64 largest groups, every item counts as one."""
    bits = 1 << (-np.bincount(groups[query.items], query.counts)).argsort().argsort()[groups[query.items]]
    heads, holders = query.rows.part("heads", len(bits) + 1), query.rows.part("holders", query.counts.sum())
    breadths, baskets = np.empty(len(holders), np.uint8), len(query.store)
    _count_groups(heads, holders, bits, np.zeros(baskets, np.int64), np.zeros(baskets, np.uint8), breadths)
    return breadths


@kernel
def _count_groups(heads: Array, holders: Array, bits: Array, met: Array, so_far: Array, breadths: Array) -> None:
    for column in range(len(bits) - 1, -1, -1):
        bit = bits[column]
        for holder in range(heads[column], heads[column + 1]):
            row = holders[holder]
            breadths[holder] = so_far[row] = min(so_far[row] + (met[row] & bit == 0), BROADEST)
            met[row] |= bit
