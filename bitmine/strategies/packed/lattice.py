"""The counts of all subsets of a few columns at once.

Each row is tallied at the subset that it holds, and Yates's algorithm then adds every tally into the subsets
below it. That counts far more sets than a search would, but with no branch, and no count waits for another.
"""

from __future__ import annotations

import numpy as np

from bitmine.arrays import Array, aligned
from bitmine.compiled import step, sweep
from bitmine.compiled.lanes import (
    HALF_LANES,
    LANES,
    Lanes,
    halves_below,
    load,
    lowest_bit,
    splat,
    store,
    store_some,
    superset_sums,
    total,
)
from bitmine.strategies.packed.matrix import Matrix, column_of, weights
from bitmine.strategies.packed.space import LATTICE_COLUMNS, Lattice
from bitmine.strategies.packed.tiles import LACKING, TILE, transpose

FEWEST_COLUMNS = 6  # their subsets fill a word
SPAN = 16  # the low bits of a listed row, which hold its subset


def new_lattice() -> Lattice:
    size = 1 << LATTICE_COLUMNS
    return Lattice(
        counts=aligned(size, np.int32),
        frequent=np.empty(size // 64, np.int64),
        subsets=np.empty(size, np.int32),
        tile=aligned(SPAN * LANES, np.int64),
        rows=np.empty(TILE + HALF_LANES, np.int32),
    )


@step
def count_subsets(lattice: Lattice, matrix: Matrix, mask: int, entries: Array) -> None:
    """Fill in the counts, in the mask's rows, of the subsets of the entries' columns."""
    counts, size = lattice.counts, 1 << len(entries)
    for at in range(0, size, HALF_LANES):
        store(counts, at, splat(0))
    counts[size - 1] = matrix.base
    for word in range(0, matrix.width, LANES):
        counts[size - 1] += _read_rows(lattice.tile, matrix, mask, entries, word)
        _tally(counts, lattice.rows, _list_rows(lattice, load(matrix.words, matrix.shifts + word)))
    _add_supersets(counts, size)


@step
def _read_rows(tile: Array, matrix: Matrix, mask: int, entries: Array, word: int) -> int:
    """Transpose 512 rows. Those with every column would queue at one tally, so return their weight instead."""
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
    return total(weights(matrix, full, word))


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


@step
def list_frequent(lattice: Lattice, columns: int, min_count: int, only_maximal: bool) -> int:
    """Write out such subsets, but for the empty one, and return how many."""
    found, last = 0, (1 << columns - FEWEST_COLUMNS) - 1
    for word in range(last, -1, -1):  # supersets first
        frequent = -1
        for part in range(0, 64, HALF_LANES):
            frequent ^= halves_below(load(lattice.counts, 64 * word + part), min_count) << part
        wanted = frequent & ~(_covered(lattice.frequent, word, frequent, last) if only_maximal else word == 0)
        while wanted:
            lattice.subsets[found] = 64 * word + lowest_bit(wanted)
            wanted, found = wanted & wanted - 1, found + 1
    return found


@step
def _covered(words: Array, word: int, frequent: int, last: int) -> int:
    """Which of a word's 64 subsets are still frequent with one more column. Later words are known already."""
    covered = words[word] = 0
    for column in range(FEWEST_COLUMNS):
        covered |= frequent >> (1 << column) & LACKING[column]
    for column in range(LATTICE_COLUMNS - FEWEST_COLUMNS):  # a column that isn't there leads back to this word
        covered |= words[(word | 1 << column) & last]
    words[word] = frequent
    return covered
