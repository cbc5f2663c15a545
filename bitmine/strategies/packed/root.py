"""The table that every task starts from: the query's baskets as a bit matrix, or else as rows."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array, aligned
from bitmine.compiled import kernel
from bitmine.compiled.lanes import LANES
from bitmine.query.query import Query
from bitmine.query.rows import Rows
from bitmine.store.unpack import unpack_bits
from bitmine.strategies.packed.breadth import NO_BREADTHS, breadths_of
from bitmine.strategies.packed.forms import BITS, SHARED, Table
from bitmine.strategies.packed.matrix import first_rows, matrix_of
from bitmine.strategies.packed.merge import Part, merge, room_for
from bitmine.strategies.packed.sparse import matrix_width

_NO_WORDS = np.empty(0, np.int64)


class Root(NamedTuple):
    table: Array
    rows: Rows | None  # all threads read these in place
    cells: Array  # each thread's arenas begin with a copy of these two
    words: Array
    longest: int  # no basket has more of the columns
    breadths: Array  # for a node bound on rows


def root_of(query: Query, groups: Array | None) -> Root:
    width = root_width(query)
    return _as_bits(query, width) if width else _as_rows(query, groups)


def root_width(query: Query) -> int:
    """The words to a column, or 0 for rows."""
    baskets, columns, lines = len(query.store), len(query.items), int(query.counts.sum())
    return matrix_width(baskets, columns, lines, lines / columns) if columns else 1


def _as_rows(query: Query, groups: Array | None) -> Root:
    rows, table = query.rows, Table.zeros()
    table[list(rows.table.dtype.names or ())] = rows.table
    table["form"] = SHARED
    breadths = NO_BREADTHS if groups is None else breadths_of(query, groups)
    return Root(table, rows, query.items, _NO_WORDS, int(rows.table["longest"][0]), breadths)


def _as_bits(query: Query, width: int) -> Root:
    table, columns = Table.zeros(), len(query.items)
    fields = table[0]
    fields["form"], fields["columns"], fields["owners"] = BITS, columns, columns
    fields["width"], fields["shifts"] = width, columns * width
    merging = width > LANES and not query.min_customers  # which forgets whose baskets the rows are
    merged, scratch = room_for(_NO_WORDS, columns, width, len(query.store)) if merging else (0, 0)
    size = -(-(columns + 2) * width // LANES) * LANES
    words = aligned(size + merged, np.int64)
    _fill_matrix(query, words[:size], width)
    if merging:
        _merge_all(words, table, np.arange(columns), query.min_count, aligned(scratch, np.int64))
        words = words[size:][: (columns + 2) * fields["width"]].copy()
        fields["shifts"], fields["matrix"] = fields["shifts"] - size, 0
    cells = np.concatenate([query.items, query.owners], dtype=np.int32)
    return Root(table, None, cells, words, columns, NO_BREADTHS)


def _fill_matrix(query: Query, words: Array, width: int) -> None:
    """The columns, their shifts, which are zero, and the mask of all rows."""
    baskets, columns = len(query.store), len(query.items)
    words[:] = 0
    matrix = words[: (columns + 2) * width].reshape(-1, width)
    matrix[-1, : baskets // 64], matrix[-1, baskets // 64 :][:1] = -1, first_rows(baskets % 64)
    unpack_bits(query.raw(), matrix[:columns])


@kernel
def _merge_all(words: Array, tables: Array, columns: Array, min_count: int, scratch: Array) -> None:
    """Merge equal baskets into a table that follows theirs."""
    table = tables[0]
    old, mask = matrix_of(words, table), table.shifts + table.width
    table.matrix = mask + table.width
    merge(old, Part(mask, columns, 0, 0, len(columns), 0, min_count), scratch, table)
