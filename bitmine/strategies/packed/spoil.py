"""Which of a lattice's subsets no excluded item spoils.

A subset's *slack* is what its count may lose to an item and still be spoilt by it. The slack is mostly small, so
some of the subset's rows are enough to show that every excluded item takes more.
"""

from __future__ import annotations

from typing import Any

from bitmine.compiled import step
from bitmine.compiled.lanes import LANES, largest, lowest_bit, select
from bitmine.strategies.packed.dense import account, exclude, spoiling_count
from bitmine.strategies.packed.matrix import Matrix, count_entries, intersect, matrix_of, weight_of
from bitmine.strategies.packed.space import Space

MARGIN = 1.125  # a band is this much wider than would do if the rows were all alike


@step
def keep_unspoilt(space: Space, rules: Any, node: Any, table: Any, found: int) -> int:
    """Returns how many pass. The mask on top of the node's words has the rows that hold every candidate."""
    matrix, lattice, kept = matrix_of(space.words, table), space.lattice, 0
    leaf = space.nodes[space.run[0].depth + 1]
    leaf.mask, leaf.cursor = node.words_top, leaf.end
    loss = _least_loss(space, matrix, node, leaf.mask)  # every subset has these rows
    rate = loss / max(lattice.counts[(1 << node.end - node.cursor) - 1], 1)
    for at in range(found):
        subset = lattice.subsets[kept] = lattice.subsets[at]
        leaf.count = lattice.counts[subset]
        slack = leaf.count - spoiling_count(rules, leaf)
        if loss > slack or _loses_in_band(space, matrix, node, subset, slack, rate * leaf.count):
            kept += 1
        else:
            _mask_subset(space, matrix, node, subset)
            kept += exclude(space, rules, table, node, leaf)
    return kept


@step
def _loses_in_band(space: Space, matrix: Matrix, node: Any, subset: int, slack: int, expected: float) -> bool:
    """Whether the subset loses more than its slack in the last words alone, which have the heaviest rows."""
    if MARGIN * (slack + 1) > 0.75 * expected or matrix.width <= 2 * LANES:
        return False
    start = int(matrix.width * (1 - MARGIN * (slack + 1) / expected)) & -LANES
    band = Matrix(matrix.words, matrix.first, matrix.width, matrix.shifts, matrix.base, start)
    _mask_subset(space, band, node, subset)
    return _least_loss(space, band, node, node.words_top) > slack


@step
def _least_loss(space: Space, matrix: Matrix, node: Any, mask: int) -> int:
    """The weight of the mask's rows that lack the commonest excluded item."""
    commonest = 0
    for at in range(node.first, node.cursor, LANES):
        commonest = max(commonest, largest(count_entries(matrix, mask, space.entries, at, node.cursor)))
    account(space, matrix, node.cursor - node.first)
    return weight_of(matrix, mask) - commonest


@step
def _mask_subset(space: Space, matrix: Matrix, node: Any, subset: int) -> None:
    """On top of the node's words."""
    rows, mask, entries, candidates = node.mask, node.words_top, space.entries, node.cursor
    while subset:
        one, subset = lowest_bit(subset), subset & subset - 1
        other, subset = select(subset != 0, lowest_bit(subset), one), subset & subset - 1
        intersect(matrix, rows, (entries[candidates + one], entries[candidates + other]), mask)
        rows = mask
