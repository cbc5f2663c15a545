"""Breadth: how many top categories a basket spans from some column on.

Once the k-th score is 1, each item of a top set has a top category to itself, so a tail needs only its broad baskets.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from bitmine.arrays import Array
from bitmine.compiled import kernel
from bitmine.query.query import Query
from bitmine.query.rows import Rows

NO_BREADTHS = np.empty(0, np.uint8)
BROADEST = 255  # stands for that many or more
LARGE_SHARE = 0.2  # of the order lines; to move smaller categories costs more than it saves, as measured


def large_categories_last(query: Query) -> Query:
    """No basket is then broad from one of their columns on, which spares most of the tails."""
    if query.bound != "node" or query.ordered_outright:
        return query
    tops, lines = _top_categories(query)
    order = np.where(lines > LARGE_SHARE * lines.sum(), lines, 0)[tops].argsort(kind="stable")
    return replace(query, items=query.items[order], counts=query.counts[order])


def breadths_of(query: Query, rows: Rows) -> Array:
    """For each of the rows' holders, at most. Beyond the 64 largest, every item counts as a category."""
    if query.bound != "node":
        return NO_BREADTHS
    tops, lines = _top_categories(query)
    bits = 1 << (-lines).argsort().argsort()[tops]
    heads, holders = rows.part("heads", len(tops) + 1), rows.part("holders", query.counts.sum())
    breadths, baskets = np.empty(len(holders), np.uint8), len(query.store)
    _count_tops(heads, holders, bits, np.zeros(baskets, np.int64), np.zeros(baskets, np.uint8), breadths)
    return breadths


def _top_categories(query: Query) -> tuple[Array, Array]:
    """Each column's, and the order lines in each."""
    assert query.nodes is not None
    tops = query.nodes[query.items, 0]
    return tops, np.bincount(tops, query.counts)


@kernel
def _count_tops(heads: Array, holders: Array, bits: Array, met: Array, so_far: Array, breadths: Array) -> None:
    for column in range(len(bits) - 1, -1, -1):
        bit = bits[column]
        for holder in range(heads[column], heads[column + 1]):
            row = holders[holder]
            breadths[holder] = so_far[row] = min(so_far[row] + (met[row] & bit == 0), BROADEST)
            met[row] |= bit
