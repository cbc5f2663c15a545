"""Merging the equal rows of a bit matrix, of which there are many once few columns are left.

A merged row has a weight, and goes into one plane for each set bit of it. So a count is
`sum(popcount(mask & column) << plane)`. *Heavy* rows, which are frequent by themselves, have planes of their own
after the others.
"""

from __future__ import annotations

from typing import NamedTuple

from bitmine.arrays import Array
from bitmine.compiled import GOLDEN, step
from bitmine.compiled.lanes import (
    LANES,
    Lanes,
    at_least,
    load,
    lowest_bit,
    popcount,
    select,
    splat,
    store,
    store_some,
    total,
)
from bitmine.strategies.packed.forms import MERGED, Table
from bitmine.strategies.packed.matrix import Matrix, column_of, first_rows, rows_in, weights
from bitmine.strategies.packed.tiles import TILE, to_columns, to_rows

PADDING = 72  # words that a matrix can gain: each of 64 planes ends in a part of a word, and the last in a tile
WAS_HEAVY = 1 << 32  # added to the weight of each piece of a heavy row, for they may not all meet again
MOST_SLOT_BITS = 16  # a larger hash table would leave the cache


class Part(NamedTuple):
    """What to keep of a matrix: the rows of `mask`, and the columns of the entries from `first` to `end`."""

    mask: int
    entries: Array
    first: int
    cursor: int  # a row with no column from here on counts for nothing
    end: int
    heavy: int  # the words at the end that hold heavy rows
    min_count: int


class Scratch(NamedTuple):
    """Where the steps leave their work among the `words`, which begin with a vector and a tile for each key word."""

    words: Array
    key_words: int
    shifts: int  # of the new matrix
    mask: int
    slot_bits: int
    rows: int  # their weights: first the slots of a hash table, then a place for each row that may be evicted
    stride: int  # from a row's weight to each word of its key
    dealt: int  # the keys of the new matrix, with the same stride


@step
def _scratch(words: Array, key_words: int, width: int, rows: int) -> Scratch:
    slot_bits = 6
    while 2 << slot_bits < rows and slot_bits < MOST_SLOT_BITS:
        slot_bits += 1
    shifts, width = LANES + key_words * TILE, width + PADDING
    first = shifts + 2 * width
    stride = ((1 << slot_bits) + rows & -64) + 64 * (PADDING + 1) + LANES  # an odd number of cache lines
    return Scratch(words, key_words, shifts, shifts + width, slot_bits, first, stride, first + (key_words + 1) * stride)


@step
def room_for(words: Array, columns: int, width: int, rows: int) -> tuple[int, int]:
    """The most words that the merged matrix takes, and that the work takes."""
    scratch = _scratch(words, (columns + 63) >> 6, width, rows)
    return (columns + 2) * (width + PADDING), scratch.dealt + scratch.key_words * scratch.stride


@step
def merge(old: Matrix, part: Part, words: Array, new: Table) -> None:
    """Fill in the table `new`. Its columns go to `new.matrix`, and after them its shifts and its mask."""
    new.form, new.columns, rows = MERGED, part.end - part.first, rows_in(old, part.mask)
    if new.columns <= 64:  # as it mostly is: with a constant here, the loops over a key compile away
        _merge(old, part, _scratch(words, 1, old.width, rows), new)
    else:
        _merge(old, part, _scratch(words, (new.columns + 63) >> 6, old.width, rows), new)


@step
def _merge(old: Matrix, part: Part, scratch: Scratch, new: Table) -> None:
    end, new.base = scratch.rows + (1 << scratch.slot_bits), old.base
    for at in range(scratch.rows, end, LANES):
        store(scratch.words, at, splat(0))
    for word in range(0, old.width, LANES):
        if total(popcount(load(old.words, part.mask + word))):
            new.base += _read_rows(old, part, scratch, word)
            end = _sift(scratch, end, _add_rows(old, part, scratch, word, end), 0)
    _fill_planes(scratch, end, _lift_heavy(scratch, end, part.min_count), new)
    _write_matrix(old.words, scratch, new)


@step
def _read_rows(old: Matrix, part: Part, scratch: Scratch, word: int) -> int:
    """Put the keys of 512 rows in the tiles, and the mask of those that matter before them.

    Rows with every column count for everything, and need no place. Returns their weight.
    """
    mask = full = load(old.words, part.mask + word)
    wanted = splat(0)
    for at in range(part.first, part.end):
        column = load(old.words, column_of(old, part.entries[at]) + word)
        store(scratch.words, LANES * (1 + at - part.first), column)
        full, wanted = full & column, wanted | (column & splat(-(at >= part.cursor)))
    store(scratch.words, 0, (mask & wanted) ^ full)
    for tile in range(scratch.key_words):
        to_rows(scratch.words, LANES + tile * TILE, part.end - part.first - 64 * tile)
    return total(weights(old, full, word))


@step
def _add_rows(old: Matrix, part: Part, scratch: Scratch, word: int, end: int) -> int:
    for lane in range(LANES):
        rows, weight = scratch.words[lane], 1 << old.words[old.shifts + word + lane]
        weight += WAS_HEAVY * (word + lane >= old.width - part.heavy)
        while rows:
            _add_row(scratch, LANES * (1 + lowest_bit(rows)) + lane, weight, end)
            rows, end = rows & rows - 1, end + 1
    return end


@step
def _add_row(scratch: Scratch, key: int, weight: int, place: int) -> None:
    """Merge with the row in the key's slot, or evict that to `place`, which otherwise gets no weight.

    This misses a few merges, but has no branch, and no row waits for the one before.
    """
    words, code, differences = scratch.words, 0, 0
    for part in range(scratch.key_words):
        code = (code ^ code >> 32 ^ words[key + part * TILE]) * GOLDEN
    slot = scratch.rows + (code >> 64 - scratch.slot_bits & (1 << scratch.slot_bits) - 1)
    held = words[slot]
    for part in range(scratch.key_words):
        known, bits = words[slot + (part + 1) * scratch.stride], words[key + part * TILE]
        words[place + (part + 1) * scratch.stride], words[slot + (part + 1) * scratch.stride] = known, bits
        differences |= known ^ bits
    evicted = select(differences != 0, held, 0)
    words[place], words[slot] = evicted, weight + held - evicted


@step
def _copy_keys(scratch: Scratch, row: int, wanted: Lanes, out: int) -> int:
    """Of a vector of rows. Returns how many."""
    copied = 0
    for part in range(scratch.key_words):
        keys = load(scratch.words, row + (part + 1) * scratch.stride)
        copied = store_some(scratch.words, out + part * scratch.stride, keys, wanted)
    return copied


@step
def _sift(scratch: Scratch, first: int, end: int, shift: int) -> int:
    """Shift the weights of some rows down, keep those that have any left, and return their new end."""
    kept = first
    store(scratch.words, end, splat(0))
    for row in range(first, end, LANES):
        weight = load(scratch.words, row) >> splat(shift)
        _copy_keys(scratch, row, weight, kept + scratch.stride)
        kept += store_some(scratch.words, kept, weight, weight)
    return kept


@step
def _lift_heavy(scratch: Scratch, end: int, min_count: int) -> int:
    """Shift the weights of heavy rows past the planes that the others can fill, and return how many those are."""
    lift = 0
    while 1 << lift < min_count:
        lift += 1
    for row in range(scratch.rows, end, LANES):
        weight = load(scratch.words, row)
        store(scratch.words, row, (weight & splat(WAS_HEAVY - 1)) << (splat(lift) & at_least(weight, min_count)))
    return lift


@step
def _fill_planes(scratch: Scratch, end: int, lift: int, table: Table) -> None:
    """Deal the rows up to `end` into planes, each of whole words."""
    words, width, heavy, plane = scratch.words, 0, 0, 0
    while end > scratch.rows:
        place = 64 * width
        store(words, end, splat(0))
        for row in range(scratch.rows, end, LANES):
            place += _copy_keys(scratch, row, load(words, row) & splat(1), scratch.dealt + place)
        end = _sift(scratch, scratch.rows, end, 1)
        while 64 * width < place or (end == scratch.rows and (width == 0 or width % LANES)):
            words[scratch.shifts + width] = plane - lift if plane >= lift else plane
            words[scratch.mask + width] = first_rows(place - 64 * width)
            width, heavy = width + 1, heavy + (plane >= lift)
        plane += 1
    table.width, table.heavy = width, heavy


@step
def _write_matrix(words: Array, scratch: Scratch, table: Table) -> None:
    matrix, columns, width = table.matrix, table.columns, table.width
    table.shifts = shifts = matrix + columns * width
    for word in range(0, width, LANES):
        for part in range(scratch.key_words):
            keys = scratch.dealt + part * scratch.stride + 64 * word
            to_columns(scratch.words, LANES + part * TILE, keys)
        for column in range(columns):
            store(words, matrix + column * width + word, load(scratch.words, LANES * (1 + column)))
        store(words, shifts + word, load(scratch.words, scratch.shifts + word))
        store(words, shifts + width + word, load(scratch.words, scratch.mask + word))
