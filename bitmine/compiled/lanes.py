"""Explicit vectors and bit operations for kernels. `Lanes` are 64 bytes, worked on as eight words.

Each function here says in NumPy what it means. In a kernel it is an instruction or two, on LLVM's portable
vectors: one register with AVX-512, two with AVX2, four with NEON. On rows of a few words they beat a vectorised
loop, whose prologue alone costs more than the work.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from bitmine.arrays import Array

Lanes = Any  # with the operators &, |, ^, +, << and >>, for which the words are unsigned

LANES = 8  # words to a vector
HALF_LANES = 16  # 32-bit numbers to a vector


def load(array: Array, at: int) -> Lanes:
    return array[at:].view(np.uint8)[:64].view(np.uint64).copy()


def with_lane(lanes: Lanes, lane: int, word: int) -> Lanes:
    return np.where(np.arange(LANES) == lane, splat(word), lanes)


def store(array: Array, at: int, lanes: Lanes) -> None:
    array[at:].view(np.uint8)[:64] = lanes.view(np.uint8)


def store_some(array: Array, at: int, lanes: Lanes, wanted: Lanes) -> int:
    """Write the numbers where `wanted` isn't zero side by side, and return how many.

    They are as wide as the array's. The rest of a vector is spoilt.
    """
    kept = lanes.view(array.dtype)[wanted.view(array.dtype) != 0]
    array[at : at + len(kept)] = kept
    return len(kept)


def prefetch(array: Array, at: int) -> None:
    """Start to fetch a cache line. This changes nothing, so `at` may lie anywhere."""


def splat(word: int) -> Lanes:
    return np.full(LANES, word, np.int64).view(np.uint64)


def total(lanes: Lanes) -> int:
    return int(lanes.view(np.int64).sum())


def largest(lanes: Lanes) -> int:
    return int(lanes.view(np.int64).max())


def pair_sums(first: Lanes, second: Lanes, distance: int) -> Lanes:
    """Of words so far apart, through both vectors. The distance is a constant: 1, 2 or 4."""
    return np.concatenate([first, second]).reshape(-1, 2, distance).sum(axis=1).ravel()


def at_least(lanes: Lanes, limit: int) -> Lanes:
    """All bits of the words that are, and none of the others."""
    return np.where(lanes.view(np.int64) >= limit, splat(-1), splat(0))


def bits_of(lanes: Lanes) -> int:
    """A bit for each word that isn't zero."""
    return int(np.packbits(lanes != 0, bitorder="little")[0])


def popcount(bits: int | Lanes) -> Lanes:
    """Of a word, or of each lane."""
    return np.bitwise_count(np.asarray(bits).view(np.uint64)).astype(np.uint64)


def lowest_bit(word: int) -> int:
    return (word & -word).bit_length() - 1


def halves_below(lanes: Lanes, limit: int) -> int:
    """A bit for each of the sixteen 32-bit numbers."""
    return int(np.packbits(lanes.view(np.int32) < limit, bitorder="little").view("<u2")[0])


def superset_sums(lanes: Lanes) -> Lanes:
    """For each of the sixteen 32-bit numbers, the sum of those whose places have all the bits of its own."""
    places, halves = np.arange(HALF_LANES), lanes.view(np.int32)
    return np.array([halves[places & place == place].sum() for place in places]).astype(np.int32).view(np.uint64)


def select(condition: bool, if_true: int, if_false: int) -> int:
    """A choice that no processor could predict, so the compiler must not make it a branch."""
    return if_true if condition else if_false


def call(hook: Array) -> int:
    """What the hook's kernel returns for its arguments."""
    raise TypeError("only a kernel calls a hook")


def common_bits(lanes: Lanes) -> int:
    """Those that all the words have."""
    return int(np.bitwise_and.reduce(lanes.view(np.int64)))
