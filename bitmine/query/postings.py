"""Posting lists, and the order that Wu's tail bound gives the tails."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bitmine.arrays import Array, grown, offsets_of
from bitmine.compiled import kernel, step
from bitmine.compiled.lanes import HALF_LANES, prefetch
from bitmine.query.query import Query
from bitmine.query.rows import STRIDE, Rows, Tallies, copy_cells, recover_rows, take_frequent, tally
from bitmine.ranking.bounds import bounds_of

CELLS_PER_CALL = 20_000_000  # a few hundredths of a second
AHEAD = 24  # rows; a tail's lie far apart, so they are fetched early


class Postings(NamedTuple):
    """For each column, the earlier-ranked columns that share enough baskets with it, and how many."""

    offsets: Array
    columns: Array
    counts: Array


def posting_lists(query: Query, min_count: int, rows: Callable[[], Rows | None] = lambda: None) -> Postings:
    """Intersect every pair of bitmaps if the data is narrow and dense, or else count in the rows.

    `rows` gives them if the caller keeps them anyway.
    """
    columns, baskets, lines = len(query.items), max(len(query.store), 1), int(query.counts.sum())
    # In nanoseconds. Roaring merges two short bitmaps member by member, and long ones word by word.
    per_pair = 100 + (baskets / 200 if lines > columns * max(4096, baskets / 16) else lines / max(columns, 1))
    by_rows = 5 * lines + lines * lines / baskets / 4
    if columns * columns / 2 * per_pair < by_rows:
        return _intersect(query, min_count)
    return _count_in_rows(rows() or recover_rows(query), query.counts, min_count)


def _intersect(query: Query, min_count: int) -> Postings:
    tidsets = query.tidsets
    pairs = np.zeros((len(tidsets), len(tidsets)), np.int32)
    for tail, tidset in enumerate(tidsets):
        pairs[tail, tail + 1 :] = list(map(tidset.intersection_cardinality, tidsets[tail + 1 :]))
    frequent = pairs >= min_count
    return Postings(offsets_of(frequent.sum(axis=1)), frequent.nonzero()[1].astype(np.int32), pairs[frequent])


def _count_in_rows(rows: Rows, counts: Array, min_count: int) -> Postings:
    width = len(counts) + 1
    found = Postings(np.zeros(width, np.int64), np.empty(0, np.int32), np.empty(0, np.int32))
    scratch = np.empty(STRIDE + int(rows.table["size"][0]), np.int32)
    # Tails are taken in the order of the cells, so each row's cursor stands just after the tail.
    cursors = rows.part("starts", rows.table["rows"][0]).copy()
    tallies, tail = Tallies.of_width(len(counts)), 0
    while tail < len(counts):
        used = found.offsets[tail]
        found = Postings(found.offsets, *(grown(part, used + 8 * width, used) for part in found[1:]))
        tail = _count_tails(rows, cursors, scratch, tallies, min_count, tail, found)
    return Postings(found.offsets, *(part[: found.offsets[-1]] for part in found[1:]))


@kernel
def _count_tails(
    rows: Rows, cursors: Array, scratch: Array, tallies: Tallies, min_count: int, tail: int, found: Postings
) -> int:
    """Extend `found` from `tail` on while room and work allow, and return the next tail."""
    table, work, end = rows.table[0], 0, found.offsets[tail]
    while tail < table.columns and work < CELLS_PER_CALL and end + table.columns <= len(found.columns):
        size = _gather_suffixes(rows.data, table, tail, cursors, scratch)
        tally(scratch, 0, size, tallies)
        for at in range(take_frequent(scratch, 0, size, table.columns, min_count, tallies)):
            found.columns[end], found.counts[end] = tallies.frequent[at], tallies.counts[at]
            end += 1
        work += size
        tail += 1
        found.offsets[tail] = end
    return tail


@step
def _gather_suffixes(data: Array, table: Any, tail: int, cursors: Array, out: Array) -> int:
    """Copy what follows `tail` in each row that holds it, and return the number of cells."""
    size, holders, starts, cells = 0, table.holders, table.starts, table.cells
    last = data[table.heads + tail + 1] - 1
    for holder in range(data[table.heads + tail], last + 1):
        soon, later = data[holders + min(holder + AHEAD, last)], data[holders + min(holder + 2 * AHEAD, last)]
        prefetch(cursors, later)
        prefetch(data, starts + later + 1)
        prefetch(data, cells + cursors[soon] + 1)
        prefetch(data, cells + cursors[soon] + HALF_LANES)
        row = data[holders + holder]
        cursors[row] += 1
        length = data[starts + row + 1] - 1 - cursors[row]
        copy_cells(data, cells + cursors[row], length, out, size, HALF_LANES)
        size += length
    return size


def tail_bounds(query: Query, postings: Postings) -> Array:
    """For each column, the score that no set with that tail exceeds."""
    assert query.nodes is not None
    items = query.items[np.insert(postings.columns, postings.offsets[:-1], np.arange(len(query.items)))]
    offsets = postings.offsets + np.arange(len(postings.offsets))
    keys, margins = bounds_of(query.nodes, offsets, items, np.ones(len(query.items)), query.counts)
    return keys["score"] + margins


def by_falling_bound(bounds: Array) -> Array:
    """The tails in the order to mine them. Among equals, the earlier-ranked come first."""
    return bounds.argsort(kind="stable")[::-1].astype(np.int32)
