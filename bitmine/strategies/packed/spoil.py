"""Which of a lattice's subsets no excluded item spoils.

A subset's *slack* is what its count may lose to an item and still be spoilt by it. The slack is mostly small, so
some of the subset's rows are enough to show that every excluded item takes more.
"""

from __future__ import annotations

from typing import Any

from bitmine.compiled import step
from bitmine.compiled.lanes import LANES, largest, load, lowest_bit, select, splat, total
from bitmine.strategies.packed.dense import account, exclude, spoiling_count
from bitmine.strategies.packed.matrix import (
    Matrix,
    column_of,
    count_entries,
    intersect_band,
    matrix_of,
    weight_of,
    weights,
)
from bitmine.strategies.packed.space import Space

BAND = 4 * LANES  # words that share one popcount


@step
def keep_unspoilt(space: Space, rules: Any, node: Any, table: Any, found: int) -> int:
    """Returns how many pass. The mask on top of the node's words has the rows that hold every candidate."""
    matrix, lattice, kept = matrix_of(space.words, table), space.lattice, 0
    leaf = space.nodes[space.run[0].depth + 1]
    leaf.mask, leaf.cursor = node.words_top, leaf.end
    loss = _least_loss(space, matrix, node, leaf.mask)  # every subset has these rows
    light = table.width - table.heavy & -LANES  # up to here, no word weighs less than an earlier one
    for at in range(found):
        subset = lattice.subsets[kept] = lattice.subsets[at]
        leaf.count = lattice.counts[subset]
        slack = leaf.count - spoiling_count(rules, leaf)
        if loss > slack or _loses_in_bands(space, matrix, node, subset, slack, light):
            kept += 1
        else:
            _mask_subset(space, matrix, node, subset, 0, matrix.width)
            kept += exclude(space, rules, table, node, leaf)
    return kept


@step
def _loses_in_bands(space: Space, matrix: Matrix, node: Any, subset: int, slack: int, end: int) -> bool:
    """Whether the words before `end` show that each excluded item takes more than the slack. The last weigh most."""
    masked, bands = end, 0
    for at in range(node.cursor - 1, node.first - 1, -1):
        column, word, loss = column_of(matrix, space.entries[at]), end, 0
        while loss <= slack:
            word, bands = word - BAND, bands + 1
            if word < 0:
                return False
            if word < masked:
                _mask_subset(space, matrix, node, subset, word, masked)
                masked = word
            loss += _loss_at_least(matrix, node.words_top, column, word)
    space.run[0].intersections += node.cursor - node.first
    space.run[0].work += 100 + 8 * bands
    return True


@step
def _loss_at_least(matrix: Matrix, mask: int, column: int, word: int) -> int:
    """Few of a band's rows are in the mask and not in the column, so a union of its vectors hides few."""
    words, lost = matrix.words, splat(0)
    for at in range(word, word + BAND, LANES):
        lost = lost | load(words, mask + at) & (load(words, column + at) ^ splat(-1))
    return total(weights(matrix, lost, word))


@step
def _least_loss(space: Space, matrix: Matrix, node: Any, mask: int) -> int:
    """The weight of the mask's rows that lack the commonest excluded item."""
    commonest = 0
    for at in range(node.first, node.cursor, LANES):
        commonest = max(commonest, largest(count_entries(matrix, mask, space.entries, at, node.cursor)))
    account(space, matrix, node.cursor - node.first)
    return weight_of(matrix, mask) - commonest


@step
def _mask_subset(space: Space, matrix: Matrix, node: Any, subset: int, start: int, end: int) -> None:
    """On top of the node's words."""
    rows, mask, entries, candidates = node.mask, node.words_top, space.entries, node.cursor
    while subset:
        one, subset = lowest_bit(subset), subset & subset - 1
        other, subset = select(subset != 0, lowest_bit(subset), one), subset & subset - 1
        intersect_band(matrix, rows, (entries[candidates + one], entries[candidates + other]), mask, start, end)
        rows = mask
