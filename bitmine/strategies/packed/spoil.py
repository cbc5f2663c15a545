"""Which of a lattice's subsets no excluded item spoils.

A subset's *slack* is what its count may lose to an item and still be spoilt by it. The slack is mostly small, so
some of the subset's rows are enough to show that every excluded item takes more.
"""

from __future__ import annotations

from bitmine.compiled import step
from bitmine.compiled.lanes import LANES, largest, load, lowest_bit, select, splat, total
from bitmine.strategies.goal import Limits
from bitmine.strategies.packed.dense import account, exclude, spoiling_count
from bitmine.strategies.packed.forms import Table
from bitmine.strategies.packed.matrix import (
    Matrix,
    column_of,
    count_entries,
    intersect_band,
    matrix_of,
    weight_of,
    weights,
)
from bitmine.strategies.packed.space import COLUMN_COST, STEP_COST, Arena, Lattice, Node, Stack

BAND = 4 * LANES  # words that share one popcount


@step
def keep_unspoilt(
    stack: Stack, arena: Arena, lattice: Lattice, limits: Limits, node: Node, table: Table, found: int
) -> int:
    """Returns how many pass. The mask on top of the node's words has the rows that hold every candidate."""
    matrix, kept = matrix_of(arena.words, table), 0
    leaf = stack.nodes[stack.run[0].depth + 1]
    leaf.mask, leaf.cursor = node.words_top, leaf.end
    loss = _least_loss(stack, matrix, node, leaf.mask)  # every subset has these rows
    light = table.width - table.heavy & -LANES  # up to here, no word weighs less than an earlier one
    for at in range(found):
        subset = lattice.subsets[kept] = lattice.subsets[at]
        leaf.count = lattice.counts[subset]
        slack = leaf.count - spoiling_count(limits, leaf)
        if loss > slack or _loses_in_bands(stack, matrix, node, subset, slack, light):
            kept += 1
        else:
            _mask_subset(stack, matrix, node, subset, 0, matrix.width)
            kept += exclude(stack, arena, limits, table, node, leaf)
    return kept


@step
def _loses_in_bands(stack: Stack, matrix: Matrix, node: Node, subset: int, slack: int, end: int) -> bool:
    """Whether the words before `end` show that each excluded item takes more than the slack. The last weigh most."""
    masked, bands = end, 0
    for at in range(node.cursor - 1, node.first - 1, -1):
        column, word, loss = column_of(matrix, stack.entries[at]), end, 0
        while loss <= slack:
            word, bands = word - BAND, bands + 1
            if word < 0:
                return False
            if word < masked:
                _mask_subset(stack, matrix, node, subset, word, masked)
                masked = word
            loss += _loss_at_least(matrix, node.words_top, column, word)
    stack.run[0].intersections += node.cursor - node.first
    stack.run[0].work += STEP_COST + COLUMN_COST * bands
    return True


@step
def _loss_at_least(matrix: Matrix, mask: int, column: int, word: int) -> int:
    """Few of a band's rows are in the mask and not in the column, so a union of its vectors hides few."""
    words, lost = matrix.words, splat(0)
    for at in range(word, word + BAND, LANES):
        lost = lost | load(words, mask + at) & (load(words, column + at) ^ splat(-1))
    return total(weights(matrix, lost, word))


@step
def _least_loss(stack: Stack, matrix: Matrix, node: Node, mask: int) -> int:
    """The weight of the mask's rows that lack the commonest excluded item."""
    commonest = 0
    for at in range(node.first, node.cursor, LANES):
        commonest = max(commonest, largest(count_entries(matrix, mask, stack.entries, at, node.cursor)))
    account(stack, matrix, node.cursor - node.first)
    return weight_of(matrix, mask) - commonest


@step
def _mask_subset(stack: Stack, matrix: Matrix, node: Node, subset: int, start: int, end: int) -> None:
    """On top of the node's words."""
    rows, mask, entries, candidates = node.mask, node.words_top, stack.entries, node.cursor
    while subset:
        one, subset = lowest_bit(subset), subset & subset - 1
        other, subset = select(subset != 0, lowest_bit(subset), one), subset & subset - 1
        intersect_band(matrix, rows, (entries[candidates + one], entries[candidates + other]), mask, start, end)
        rows = mask
