"""Picking the frequent, closed or maximal subsets out of a lattice's counts, with a bit for each.

The first six columns choose a subset's bit in a word, the next three its word in a vector, and the rest the vector.
"""

from __future__ import annotations

import numpy as np

from bitmine.arrays import Array
from bitmine.compiled import step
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
)
from bitmine.strategies.goal import CLOSED, MAXIMAL
from bitmine.strategies.packed.space import Lattice
from bitmine.strategies.packed.tiles import LACKING

FEWEST_COLUMNS = 6  # their subsets fill a word
_PLACES = np.arange(LANES)


@step
def list_subsets(lattice: Lattice, columns: int, min_count: int, target: int) -> int:
    """Write out the `target` sets among these columns, but for the empty one, and return how many."""
    wanted, words, filled = lattice.wanted, 1 << columns - FEWEST_COLUMNS, 0
    store(wanted, 0, splat(0))
    for word in range(words):
        wanted[word] = _frequent(lattice.counts, 64 * word, min_count)
    wanted[0] &= ~1
    for word in range(words if target == CLOSED else 0):
        if wanted[word]:
            wanted[word] &= ~_tied(lattice.counts, word, words)
    for word in range(0, words, LANES):
        some = _maximal(wanted, word, words) if target == MAXIMAL else load(wanted, word)
        store_some(lattice.places, filled, load(_PLACES, 0) + splat(word), some)
        filled += store_some(wanted, filled, some, some)  # only later words are read from here on
    return _list_bits(lattice, filled)


@step
def _frequent(counts: Array, at: int, min_count: int) -> int:
    rare = 0
    for part in range(0, 64, HALF_LANES):
        rare |= halves_below(load(counts, at + part), min_count) << part
    return ~rare


@step
def _tied(counts: Array, word: int, words: int) -> int:
    """Which of a word's subsets keep their count with one more column."""
    tied, others = 0, ~word & words - 1
    for column in range(FEWEST_COLUMNS):
        tied |= _equal(counts, 64 * word, 1 << column) & LACKING[column]
    while others:
        tied, others = tied | _equal(counts, 64 * word, 64 * (others & -others)), others & others - 1
    return tied


@step
def _equal(counts: Array, at: int, distance: int) -> int:
    equal = 0
    for part in range(0, 64, HALF_LANES):
        equal |= halves_below(load(counts, at + part) ^ load(counts, at + part + distance), 1) << part
    return equal


@step
def _maximal(frequent: Array, word: int, words: int) -> Lanes:
    """Which of a vector's subsets are frequent, but not with one more column."""
    own, covered, others = load(frequent, word), splat(0), ~word & words - 1 & -LANES
    for column in range(FEWEST_COLUMNS):
        covered = covered | own >> splat(1 << column) & splat(LACKING[column])
    for column in range(3):
        lacking = at_least(splat(LACKING[column]) >> load(_PLACES, 0) & splat(1), 1)
        covered = covered | load(frequent, word + (1 << column)) & lacking
    while others:
        covered, others = covered | load(frequent, word + (others & -others)), others & others - 1
    return own ^ own & covered


@step
def _list_bits(lattice: Lattice, words: int) -> int:
    """No word is empty, so one flat loop takes them all, with no branch to mispredict."""
    found, word, bits = 0, 0, lattice.wanted[0]
    while word < words:
        lattice.subsets[found] = 64 * lattice.places[word] + lowest_bit(bits)
        found, bits = found + 1, bits & bits - 1
        word, bits = word + (bits == 0), select(bits == 0, lattice.wanted[word + 1], bits)
    return found
