"""The items that are frequent together with any given itemset."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.compiled import step
from bitmine.compiled.lanes import LANES, load, popcount, splat, store, total
from bitmine.query.census import Census, Desk, holding, list_baskets
from bitmine.query.query import Query


class Extensions(NamedTuple):
    columns: Array  # the query's items
    starts: Array  # of its rows, unless all its items have bits in the census
    cells: Array
    tallies: Array  # for each column, zero between uses
    mask: Array
    items: Array  # those that were found
    counts: Array

    @staticmethod
    def of(query: Query, census: Census) -> Extensions:
        starts = cells = np.empty(0, np.int32)
        if (census.slots[query.items] < 0).any():
            starts, cells = query.rows.part("starts", len(query.store) + 1), query.rows.part("cells", None)
        tallies, items, counts = np.zeros((3, len(query.items) + 1), np.int32)
        return Extensions(query.items, starts, cells, tallies, np.empty(len(census.bands), np.int64), items, counts)


@step
def extend(found: Extensions, census: Census, desk: Desk, items: Array, min_count: int) -> int:
    """List the query's other items that reach `min_count` with these, and return how many do."""
    met, size = _tally_rows(found, census, desk, items) if len(found.starts) else _count_bits(found, census, items), 0
    for at in range(met):
        column = found.items[at]
        count, found.tallies[column] = found.tallies[column], 0
        found.items[size], found.counts[size] = found.columns[column], count
        size += count >= min_count and not is_among(found.columns[column], items)
    return size


@step
def _tally_rows(found: Extensions, census: Census, desk: Desk, items: Array) -> int:
    met = 0
    for at in range(list_baskets(census, desk, items)):
        row = census.tids[desk.places[at]]
        for cell in range(found.starts[row], found.starts[row + 1] - 1):
            found.items[met] = column = found.cells[cell]
            met += found.tallies[column] == 0
            found.tallies[column] += 1
    return met


@step
def _count_bits(found: Extensions, census: Census, items: Array) -> int:
    for word in range(0, len(found.mask), LANES):
        store(found.mask, word, holding(census, items, word))
    for column in range(len(found.columns)):
        bits, baskets = census.bits[census.slots[found.columns[column]]], splat(0)
        for word in range(0, len(found.mask), LANES):
            baskets = baskets + popcount(load(found.mask, word) & load(bits, word))
        found.items[column], found.tallies[column] = column, total(baskets)
    return len(found.columns)


@step
def is_among(item: int, items: Array) -> bool:
    at = 0
    while at < len(items) and items[at] != item:
        at += 1
    return at < len(items)
