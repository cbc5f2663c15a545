"""The table that every task starts from: the query's baskets as a bit matrix, or else as rows."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array, offsets_of
from bitmine.compiled import kernel
from bitmine.compiled.lanes import LANES, select
from bitmine.search.query import Query
from bitmine.search.rows import Rows, recover_rows
from bitmine.store.store import tids_of
from bitmine.strategies.packed.sparse import matrix_width
from bitmine.strategies.packed.table import BITS, SHARED, TABLE

LINES_AT_ONCE = 1 << 18
_NO_BREADTHS = np.empty(0, np.int32)


class Root(NamedTuple):
    table: Array
    rows: Rows | None  # all threads read these in place
    cells: Array  # each thread's arenas begin with a copy of these two
    words: Array
    longest: int  # no basket has more of the columns
    breadths: Array  # for a node bound on rows: how many top categories each basket holds


def root_of(query: Query) -> Root:
    baskets, columns, lines = len(query.store), len(query.items), int(query.counts.sum())
    table = np.zeros(1, TABLE)
    width = matrix_width(baskets, columns, lines, lines / columns) if columns else 1
    if not width:
        rows = recover_rows(query)
        table[list(rows.table.dtype.names or ())] = rows.table
        table["layout"] = SHARED
        return Root(
            table, rows, query.items, np.empty(0, np.int64), int(rows.table["longest"][0]), _breadths(query, rows)
        )
    words = np.zeros(-(-(columns + 2) * width // LANES) * LANES, np.int64)
    stride = max(1, LINES_AT_ONCE * columns // max(lines, 1))
    for first in range(0, columns, stride):
        some = slice(first, first + stride)
        _set_bits(tids_of(query.tidsets[some]), offsets_of(query.counts[some]), words[first * width :], width)
    # After the columns come the shifts, which are zero, and the mask of all rows.
    words[(columns + 1) * width :] = -1
    owners = [query.store.details.customers.codes] if query.min_customers and query.store.details.customers else []
    fields = table[0]
    fields["layout"], fields["columns"], fields["owners"] = BITS, columns, columns
    fields["width"], fields["shifts"] = width, columns * width
    return Root(table, None, np.concatenate([query.items, *owners], dtype=np.int32), words, columns, _NO_BREADTHS)


def _breadths(query: Query, rows: Rows) -> Array:
    if query.nodes is None or query.bound != "node":
        return _NO_BREADTHS
    tops = np.append(query.nodes[query.items, 0] + 1, np.int32(0))  # the end mark's is 0
    breadths = np.empty(len(query.store), np.int32)
    _count_tops(rows.part("cells", rows.table["size"][0]), tops, np.full(tops.max() + 1, -1), breadths)
    return breadths


@kernel
def _count_tops(cells: Array, tops: Array, last_met: Array, breadths: Array) -> None:
    row = breadth = 0
    for at in range(len(cells)):
        top = tops[cells[at]]
        breadths[row] = breadth
        breadth = select(top == 0, 0, breadth + (last_met[top] != row))
        last_met[top] = row
        row += top == 0


@kernel
def _set_bits(tids: Array, offsets: Array, words: Array, width: int) -> None:
    """Tids ascend, so each word is put together in a register."""
    for column in range(len(offsets) - 1):
        bits = last = 0
        for at in range(offsets[column], offsets[column + 1]):
            word = tids[at] >> 6
            bits = select(word == last, bits, 0) | 1 << (tids[at] & 63)
            words[column * width + word] = bits
            last = word
