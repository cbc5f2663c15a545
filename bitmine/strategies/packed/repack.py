"""Shrink a bit matrix to the rows and columns that a node still has in play.

With few columns left, many rows are equal, and merge into one with a weight. A row then goes into one
plane for each set bit of its weight, so that a count is `sum(popcount(mask & column) << plane)`.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.compiled import GOLDEN, step
from bitmine.compiled.lanes import LANES, load, lowest_bit, popcount, select, splat, store
from bitmine.strategies.packed.space import COLUMN, Space, item_of
from bitmine.strategies.packed.table import MERGED

TILE = 64 * LANES  # words in a tile: 64 columns by 512 rows, or the reverse
PADDING = 48  # words that a matrix can gain: each of 32 planes ends in a part of a word, and the last in a tile


class Scratch(NamedTuple):
    """Where the steps leave their work among the words, beyond the widest matrix that can result."""

    key_words: int  # words to a row
    span: int  # bits of a word that a key takes: a power of two. Short keys share words, and transpose faster
    shifts: int
    tiles: int
    rows: int  # the merged rows: each a weight and then a key
    end: int


@step
def scratch_for(node: Any, table: Any) -> Scratch:
    columns = node.end - node.first
    key_words, width = (columns + 63) >> 6, table.width + PADDING
    shifts = node.words_top + (columns + 2) * width
    tiles = shifts + width
    rows = tiles + 64 * width * key_words
    span = 8 << (columns > 8) + (columns > 16) + (columns > 32)
    return Scratch(key_words, span, shifts, tiles, rows, rows + (64 * table.width + 2) * (key_words + 1))


@step
def is_due(space: Space, node: Any, table: Any) -> bool:
    """Repack once the work spent under a node has reached the cost of repacking it."""
    worthwhile = table.width > LANES and node.end - node.cursor > 4
    return worthwhile and space.run[0].work - node.born > _cost(node, table)


@step
def _cost(node: Any, table: Any) -> int:
    key_words = (node.end - node.first + 63) >> 6
    return (60 * table.width + 50 * min(node.count, 32 * table.width)) * key_words


@step
def repack(space: Space, node: Any, index: int) -> None:
    """Give the node a merged table of its own."""
    old, new = space.tables[node.table], space.tables[index]
    scratch, columns = scratch_for(node, old), node.end - node.first
    space.run[0].work += _cost(node, old)
    if scratch.key_words == 1:  # as it mostly is: with a constant here, the loops over a key compile away
        _condense(
            space, node, old, new, Scratch(1, scratch.span, scratch.shifts, scratch.tiles, scratch.rows, scratch.end)
        )
    else:
        _condense(space, node, old, new, scratch)
    for column in range(columns):
        entry = space.entries[node.first + column]
        space.cells[node.cells_top + column] = item_of(space, old, entry)
        space.entries[node.first + column] = entry & ~COLUMN | column
    new.layout, new.columns, new.items, new.matrix = MERGED, columns, node.cells_top, node.words_top
    new.shifts = new.matrix + columns * new.width
    node.table, node.mask = index, new.shifts + new.width
    node.cells_top += columns
    node.words_top = node.mask + new.width
    _write_matrix(space.words, scratch, node, new)


@step
def _condense(space: Space, node: Any, old: Any, new: Any, scratch: Scratch) -> None:
    rows = _merge_rows(space, node, old, scratch)
    new.base = old.base + _drop_constant_rows(space.words, scratch, rows, node.end - node.first)
    new.width = _fill_planes(space.words, scratch, rows)


@step
def _transpose(words: Array, tile: int, span: int) -> None:
    """Transpose each square of `span` by `span` bits in the tile, by swapping ever smaller squares."""
    size, keep = 32, 0xFFFFFFFF
    while size:
        shift, mask = splat(size), splat(keep)
        for pair in range(span >> 1 if size < span else 0):
            upper = tile + LANES * (pair + (pair & -size))
            lower = upper + LANES * size
            above, below = load(words, upper), load(words, lower)
            swapped = ((above >> shift) ^ below) & mask
            store(words, upper, above ^ (swapped << shift))
            store(words, lower, below ^ swapped)
        size >>= 1
        keep ^= keep << size


@step
def _read_tiles(space: Space, node: Any, table: Any, scratch: Scratch, word: int) -> None:
    """Turn one vector of each live column into the keys of 512 rows."""
    words, columns = space.words, node.end - node.first
    for column in range(columns):
        source = table.matrix + (space.entries[node.first + column] & COLUMN) * table.width
        store(words, scratch.tiles + LANES * column, load(words, source + word))
    for column in range(columns, scratch.span * scratch.key_words):
        store(words, scratch.tiles + LANES * column, splat(0))
    for part in range(scratch.key_words):
        _transpose(words, scratch.tiles + part * TILE, scratch.span)


@step
def _merge_rows(space: Space, node: Any, table: Any, scratch: Scratch) -> int:
    """List the node's rows, adding up the weights of equal ones. Returns how many remain."""
    words, slots = space.words, space.cells
    live = 0
    for word in range(table.width):
        live += popcount(words[node.mask + word])
    size, first_slot = 64, node.cells_top
    while size < 2 * live:
        size *= 2
    for slot in range(first_slot, first_slot + size):
        slots[slot] = 0
    for at in range(scratch.rows, scratch.rows + scratch.key_words + 1):  # row 0, which empty slots point to
        words[at] = 0
    rows, tiled, key_bits = 1, -1, (2 << scratch.span - 1) - 1
    for word in range(table.width):
        bits, weight = words[node.mask + word], 1 << words[table.shifts + word]
        if bits and word & -LANES != tiled:
            tiled = word & -LANES
            _read_tiles(space, node, table, scratch, tiled)
        while bits:
            key, shift = _key_at(scratch, 64 * (word - tiled) + lowest_bit(bits))
            new = scratch.rows + rows * (scratch.key_words + 1)
            for part in range(scratch.key_words):
                words[new + 1 + part] = words[key + part * TILE] >> shift & key_bits
            rows += _add_row(words, slots, first_slot, size, scratch, rows, weight)
            bits &= bits - 1
    return rows


@step
def _add_row(words: Array, slots: Array, first_slot: int, size: int, scratch: Scratch, rows: int, weight: int) -> bool:
    """Keep the next row, or add its weight to an equal one. One probe misses a few merges, but needs no branch."""
    stride, code = scratch.key_words + 1, 0
    new = scratch.rows + rows * stride
    part = 0
    while part < scratch.key_words:
        code = (code ^ code >> 32 ^ words[new + 1 + part]) * GOLDEN
        part += 1
    slot = first_slot + ((code >> 32 & 0xFFFFFFFF) * size >> 32)
    known = np.int64(slots[slot])
    differences = part = 0
    while part < scratch.key_words:
        differences |= words[scratch.rows + known * stride + 1 + part] ^ words[new + 1 + part]
        part += 1
    words[new] = 0
    slots[slot] = row = select(differences != 0, rows, known)
    words[scratch.rows + row * stride] += weight
    return differences != 0


@step
def _drop_constant_rows(words: Array, scratch: Scratch, rows: int, columns: int) -> int:
    """Rows with no column count for nothing, and rows with all count for everything. Returns their weight."""
    base, stride = 0, scratch.key_words + 1
    for row in range(rows):
        at, held, part = scratch.rows + row * stride, 0, 0
        while part < scratch.key_words:
            part += 1
            held += popcount(words[at + part])
        if held == 0 or held == columns:
            base += words[at] * (held > 0)
            words[at] = 0
    return base


@step
def _fill_planes(words: Array, scratch: Scratch, rows: int) -> int:
    """Deal the rows into tiles, plane by plane, and return the new width."""
    stride, place, plane, cleared = scratch.key_words + 1, 0, 0, 0
    while rows:
        while cleared <= place + rows:
            _clear_tiles(words, scratch, cleared)
            cleared += TILE
        begin, heavier = place, 0
        for row in range(rows):
            source, target = scratch.rows + row * stride, scratch.rows + heavier * stride
            weight, (key, shift) = words[source], _key_at(scratch, place)
            for part in range(scratch.key_words):
                words[target + 1 + part] = bits = words[source + 1 + part]
                words[key + part * TILE] |= (bits & -(weight & 1)) << shift
            words[target] = weight >> 1
            place += weight & 1
            heavier += weight > 1
        rows = heavier
        place = (place + 63) & -64 if rows else max(TILE, (place + TILE - 1) & -TILE)
        for word in range(begin >> 6, place >> 6):
            words[scratch.shifts + word] = plane
        plane += 1
    return place >> 6


@step
def _clear_tiles(words: Array, scratch: Scratch, row: int) -> None:
    first, _ = _key_at(scratch, row)
    for vector in range(scratch.span * scratch.key_words):
        store(words, first + LANES * vector, splat(0))


@step
def _key_at(scratch: Scratch, row: int) -> tuple[int, int]:
    """The word and the bit at which a row's key lies when its tile is transposed."""
    tiles = scratch.tiles + (row >> 9) * scratch.key_words * TILE
    return tiles + (row & scratch.span - 1) * LANES + (row >> 6 & 7), row & 63 & -scratch.span


@step
def _write_matrix(words: Array, scratch: Scratch, node: Any, table: Any) -> None:
    for vector in range(table.width // LANES):
        word, tiles = vector * LANES, scratch.tiles + vector * scratch.key_words * TILE
        for part in range(scratch.key_words):
            _transpose(words, tiles + part * TILE, scratch.span)
        for column in range(table.columns):
            store(words, table.matrix + column * table.width + word, load(words, tiles + LANES * column))
        store(words, table.shifts + word, load(words, scratch.shifts + word))
        store(words, node.mask + word, splat(-1))
