"""Between the columns of a bit matrix and its rows, 512 rows at a time.

A tile is 64 vectors: a vector of each of 64 columns or, transposed, a word of each of 512 rows. Row `bit` of
word `lane` is then in vector `bit`, at `lane`.
"""

from __future__ import annotations

from bitmine.arrays import Array
from bitmine.compiled import step
from bitmine.compiled.lanes import LANES, Lanes, load, splat, store, with_lane

TILE = 64 * LANES  # words, and rows
# For each bit of a place in a word, the places that lack it: 0x5555..., 0x3333... and so on.
LACKING = tuple(sum(1 << place for place in range(64) if not place >> bit & 1) for bit in range(6))


@step
def to_rows(words: Array, tile: int, columns: int) -> None:
    """Transpose a tile whose first vectors hold `columns` columns."""
    for column in range(columns, 64):
        store(words, tile + LANES * column, splat(0))
    transpose(words, tile, 64)


@step
def to_columns(words: Array, tile: int, rows: int) -> None:
    """Fill a tile with the columns of 512 rows, which lie from `rows` on."""
    for bit in range(64):
        store(words, tile + LANES * bit, _load_spaced(words, rows + bit))
    transpose(words, tile, 64)


@step
def _load_spaced(words: Array, row: int) -> Lanes:
    """A row and every 64th after it, which have the same bit in a column's words."""
    rows = splat(0)
    for lane in range(LANES):
        rows = with_lane(rows, lane, words[row + 64 * lane])
    return rows


@step
def transpose(words: Array, tile: int, span: int) -> None:
    """Transpose each square of `span` by `span` bits, by swapping ever smaller squares."""
    # LLVM would not unroll a loop here, and the constants are worth it.
    _swap_squares(words, tile, span, 32, LACKING[5])
    _swap_squares(words, tile, span, 16, LACKING[4])
    _swap_squares(words, tile, span, 8, LACKING[3])
    _swap_squares(words, tile, span, 4, LACKING[2])
    _swap_squares(words, tile, span, 2, LACKING[1])
    _swap_squares(words, tile, span, 1, LACKING[0])


@step
def _swap_squares(words: Array, tile: int, span: int, size: int, keep: int) -> None:
    shift, mask = splat(size), splat(keep)
    for pair in range(span >> 1 if size < span else 0):
        upper = tile + LANES * (pair + (pair & -size))
        lower = upper + LANES * size
        above, below = load(words, upper), load(words, lower)
        swapped = ((above >> shift) ^ below) & mask
        store(words, upper, above ^ (swapped << shift))
        store(words, lower, below ^ swapped)
