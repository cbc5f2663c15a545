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
    at_least,
    halves_below,
    load,
    lowest_bit,
    select,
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
_PLACES = np.arange(LANES)
SPAN = 16  # the low bits of a listed row, which hold its subset


def new_lattice() -> Lattice:
    size = 1 << LATTICE_COLUMNS
    return Lattice(
        counts=aligned(size, np.int32),
        frequent=aligned(size // 64 + LANES, np.int64),
        places=np.empty(size // 64 + LANES, np.int64),
        subsets=np.empty(size, np.int32),
        tile=aligned(SPAN * LANES, np.int64),
        rows=np.empty(TILE + HALF_LANES, np.int32),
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


@step
def list_frequent(lattice: Lattice, columns: int, min_count: int, only_maximal: bool) -> int:
    """Write out such subsets, but for the empty one, and return how many."""
    frequent, words, filled = lattice.frequent, 1 << columns - FEWEST_COLUMNS, 0
    _mark_frequent(lattice, words, min_count)
    for word in range(0, words, LANES):
        wanted = _maximal(frequent, word, words) if only_maximal else load(frequent, word)
        store_some(lattice.places, filled, load(_PLACES, 0) + splat(word), wanted)
        filled += store_some(frequent, filled, wanted, wanted)  # only later words are read from here on
    return _list_bits(lattice, filled)


@step
def _mark_frequent(lattice: Lattice, words: int, min_count: int) -> None:
    store(lattice.frequent, 0, splat(0))
    for word in range(words):
        marks = -1
        for part in range(0, 64, HALF_LANES):
            marks ^= halves_below(load(lattice.counts, 64 * word + part), min_count) << part
        lattice.frequent[word] = marks
    lattice.frequent[0] &= ~1


@step
def _maximal(frequent: Array, word: int, words: int) -> Lanes:
    """Which subsets in a vector of words are frequent, but not with one more column.

    That superset is in the same word for six columns, in the same vector for three, and else in a later vector.
    """
    own, covered = load(frequent, word), splat(0)
    for column in range(FEWEST_COLUMNS):
        covered = covered | own >> splat(1 << column) & splat(LACKING[column])
    for column in range(3):
        lacking = at_least(splat(LACKING[column]) >> load(_PLACES, 0) & splat(1), 1)
        covered = covered | load(frequent, word + (1 << column)) & lacking
    others = ~word & words - 1 & -LANES
    while others:
        covered, others = covered | load(frequent, word + (others & -others)), others & others - 1
    return own ^ own & covered


@step
def _list_bits(lattice: Lattice, words: int) -> int:
    """No word is empty, so one flat loop takes them all, with no branch to mispredict."""
    found, word, bits = 0, 0, lattice.frequent[0]
    while word < words:
        lattice.subsets[found] = 64 * lattice.places[word] + lowest_bit(bits)
        found, bits = found + 1, bits & bits - 1
        word, bits = word + (bits == 0), select(bits == 0, lattice.frequent[word + 1], bits)
    return found
