"""The counts of all subsets of a few columns at once.

Each row is tallied at the subset that it holds, and Yates's algorithm then adds every tally into the subsets
below it. That counts far more sets than a search would, but with no branch, and no count waits for another.
"""

from __future__ import annotations

import numpy as np

from bitmine.arrays import Array, aligned
from bitmine.compiled import step, sweep
from bitmine.compiled.lanes import HALF_LANES, LANES, Lanes, load, splat, store, store_some, superset_sums, total
from bitmine.strategies.packed.matrix import Matrix, column_of, weights
from bitmine.strategies.packed.space import LATTICE_COLUMNS, Lattice
from bitmine.strategies.packed.tiles import TILE, transpose

SPAN = 16  # the low bits of a listed row, which hold its subset


def new_lattice(columns: int) -> Lattice:
    size = 1 << LATTICE_COLUMNS
    return Lattice(
        counts=aligned(size + 2 * HALF_LANES, np.int32),
        wanted=aligned(size // 64 + LANES, np.int64),
        places=np.empty(size // 64 + LANES, np.int64),
        subsets=np.empty(size, np.int32),
        tile=aligned(SPAN * LANES, np.int64),
        rows=np.empty(TILE + HALF_LANES, np.int32),
        lineup=np.empty(columns + 2 * HALF_LANES, np.int32),
        lineup_bits=np.empty(columns + 2 * HALF_LANES, np.int32),
    )


@step
def count_subsets(lattice: Lattice, matrix: Matrix, mask: int, entries: Array, full: int) -> None:
    """Count the subsets of the entries' columns in the mask's rows. The rows that hold all go to the mask `full`."""
    counts, size = lattice.counts, 1 << len(entries)
    for at in range(0, size, HALF_LANES):
        store(counts, at, splat(0))
    counts[size - 1] = matrix.base
    for word in range(0, matrix.width, LANES):
        rows = _read_rows(lattice.tile, matrix, mask, entries, word)
        store(matrix.words, full + word, rows)
        counts[size - 1] += total(weights(matrix, rows, word))
        _tally(counts, lattice.rows, _list_rows(lattice, load(matrix.words, matrix.shifts + word)))
    _add_supersets(counts, size)


@step
def _read_rows(tile: Array, matrix: Matrix, mask: int, entries: Array, word: int) -> Lanes:
    """Transpose 512 rows. Those with every column would queue at one tally, so return them instead."""
    rows = full = load(matrix.words, mask + word)
    for at in range(SPAN):
        store(tile, LANES * at, splat(0))
    for at in range(len(entries)):
        column = load(matrix.words, column_of(matrix, entries[at]) + word)
        store(tile, LANES * at, column)
        full = full & column
    for at in range(SPAN):
        store(tile, LANES * at, load(tile, LANES * at) & (rows ^ full))
    transpose(tile, 0, SPAN)
    return full


@step
def _list_rows(lattice: Lattice, shifts: Lanes) -> int:
    """Write out the tile's rows that hold any column, and return how many."""
    planes, listed = shifts << splat(SPAN) | shifts << splat(32 + SPAN), 0
    for at in range(SPAN):
        four_rows = load(lattice.tile, LANES * at)
        for shift in range(0, 32, SPAN):
            subsets = four_rows >> splat(shift) & splat(0xFFFF_0000_FFFF)
            listed += store_some(lattice.rows, listed, subsets | planes, subsets)
    return listed


@sweep
def _tally(counts: Array, rows: Array, listed: int) -> None:
    for at in range(listed):
        counts[rows[at] & (1 << SPAN) - 1] += 1 << (rows[at] >> SPAN)


@step
def _add_supersets(counts: Array, size: int) -> None:
    """Four columns within each vector, and the others between vectors, two in a pass."""
    for at in range(0, size, 64):
        for part in range(0, 64, HALF_LANES):
            store(counts, at + part, superset_sums(load(counts, at + part)))
        _add_two_columns(counts, at, HALF_LANES)
    bit = 64
    while 4 * bit <= size:
        for at in range(0, size >> 2, HALF_LANES):
            _add_two_columns(counts, at + 3 * (at & -bit), bit)
        bit <<= 2
    for at in range(0, size - bit, HALF_LANES):
        store(counts, at, load(counts, at) + load(counts, at + bit))


@step
def _add_two_columns(counts: Array, at: int, bit: int) -> None:
    """For a vector of subsets that hold neither `bit` nor the next."""
    neither, first, both = load(counts, at), load(counts, at + bit), load(counts, at + 3 * bit)
    second = load(counts, at + 2 * bit) + both
    store(counts, at, neither + first + second)
    store(counts, at + bit, first + both)
    store(counts, at + 2 * bit, second)
