"""Posting lists: for each item, the counts of its pairs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array, offsets_of
from bitmine.compiled import kernel, step
from bitmine.compiled.lanes import HALF_LANES, prefetch
from bitmine.errors import TooManyResults
from bitmine.machine import available_memory
from bitmine.query.query import Query
from bitmine.query.rows import STRIDE, Rows, RowTable, Tallies, copy_cells, take_frequent, tally
from bitmine.store.unpack import LARGEST_ARRAY

CELLS_PER_CALL = 20_000_000  # a few hundredths of a second
PAIRS_PER_CALL = 1 << 20
BYTES_PER_PAIR = 48  # with the copies that joining and sorting them take
CALL_COST, BIT_COST, LINE_COST, CELL_COST = 100, 0.005, 5, 0.25  # in nanoseconds: two on bitmaps, two on rows
AHEAD = 24  # rows; a tail's lie far apart, so they are fetched early


class Postings(NamedTuple):
    """For each column, the earlier-ranked columns that share enough baskets with it, and how many."""

    offsets: Array
    columns: Array
    counts: Array


def posting_lists(query: Query, min_count: int) -> Postings:
    return joined(list(posting_pieces(query, min_count, kept=True)))


def joined(pieces: Sequence[Postings]) -> Postings:
    lengths = [np.diff(piece.offsets) for piece in pieces]
    parts = (np.concatenate([np.empty(0, np.int32), *(piece[part] for piece in pieces)]) for part in (1, 2))
    return Postings(offsets_of(np.concatenate([np.empty(0, np.int64), *lengths])), *parts)


def posting_pieces(query: Query, min_count: int, kept: bool) -> Iterator[Postings]:
    """Some columns' lists at a time, so that a limit can stop the work. If they are `kept`, they must fit."""
    columns, baskets, lines = len(query.items), max(len(query.store), 1), int(query.counts.sum())
    by_words = lines > columns * max(LARGEST_ARRAY, baskets / 16)  # Roaring merges shorter bitmaps member by member
    per_pair = CALL_COST + (BIT_COST * baskets if by_words else lines / max(columns, 1))
    by_rows, pairs = LINE_COST * lines + CELL_COST * lines * lines / baskets, 0
    for piece in (_intersect if columns * columns / 2 * per_pair < by_rows else _count_in_rows)(query, min_count):
        pairs += kept * len(piece.columns)
        if pairs > PAIRS_PER_CALL and pairs * BYTES_PER_PAIR > available_memory():
            raise TooManyResults(
                "the frequent pairs won't fit in memory: raise the threshold, or use the packed strategy"
            )
        yield piece


def _intersect(query: Query, min_count: int) -> Iterator[Postings]:
    """For narrow, dense data."""
    for tail, tidset in enumerate(query.tidsets):
        counts = np.fromiter(map(tidset.intersection_cardinality, query.tidsets[tail + 1 :]), np.int32)
        frequent = np.flatnonzero(counts >= min_count).astype(np.int32)
        yield Postings(np.array([0, len(frequent)]), frequent + tail + 1, counts[frequent])


def _count_in_rows(query: Query, min_count: int) -> Iterator[Postings]:
    rows, width = query.rows, len(query.items)
    found = Postings(np.zeros(width + 1, np.int64), *np.empty((2, width + PAIRS_PER_CALL), np.int32))
    scratch = np.empty(STRIDE + int(rows.table["size"][0]), np.int32)
    # Tails are taken in the order of the cells, so each row's cursor stands just after the tail.
    cursors = rows.part("starts", rows.table["rows"][0]).copy()
    tallies, tail = Tallies.of_width(width), 0
    while tail < width:
        found.offsets[tail] = 0
        first, tail = tail, _count_tails(rows, cursors, scratch, tallies, min_count, tail, found)
        yield Postings(
            found.offsets[first : tail + 1].copy(), *(part[: found.offsets[tail]].copy() for part in found[1:])
        )


@kernel
def _count_tails(
    rows: Rows, cursors: Array, scratch: Array, tallies: Tallies, min_count: int, tail: int, found: Postings
) -> int:
    """Extend `found` from `tail` on while room and work allow, and return the next tail."""
    table, work, end = rows.table[0], 0, 0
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
def _gather_suffixes(data: Array, table: RowTable, tail: int, cursors: Array, out: Array) -> int:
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
