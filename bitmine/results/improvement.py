"""A rule's improvement: its confidence, less the best of the same consequent given a part of its antecedent."""

from __future__ import annotations

import math
import threading

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.compiled import kernel, step
from bitmine.errors import TooManyResults
from bitmine.results.counting import CountedSides, heed
from bitmine.results.sides import BLOCK, SPARE_NODES, Trie, child
from bitmine.store.store import Store

# An antecedent of n items has 2^n parts.
LONGEST = 16
LONGEST_UNASKED = 8

_in_turn = threading.Lock()  # writers ask from several threads


class Improvements:
    """Of rules that split `sets`. The counts that one call finds serve the next."""

    def __init__(self, store: Store, sets: Batch) -> None:
        self._store, self._sets = store, sets
        self._sides: CountedSides | None = None

    def of(self, antecedents: Batch, consequents: Batch, deadline: float = math.inf) -> Array:
        if (longest := antecedents.lengths.max(initial=0)) > LONGEST:
            raise TooManyResults(
                f"improvement tries every part of an antecedent, so the limit is {LONGEST} items, and one has "
                f"{longest}: set `max_antecedent_len`"
            )
        improvements = np.empty(len(antecedents))
        for rows, members in antecedents.by_length():
            stride = max(1, BLOCK >> members.shape[1])
            for at in range(0, len(rows), stride):
                heed(deadline)
                some = rows[at : at + stride]
                with _in_turn:
                    counts = self._count_parts(members[at : at + stride], consequents.take(some), deadline)
                improvements[some] = _last_over_best(*counts)
        return improvements

    def _count_parts(self, antecedents: Array, consequents: Batch, deadline: float) -> Array:
        """For each rule and each part of its antecedent, the whole last: the counts without and with the consequent."""
        if self._sides is None:
            self._sides = CountedSides(self._store, self._sets, deadline)
        sides = self._sides
        if len(sides) > 2 * sides.given + 4 * SPARE_NODES:
            sides.keep_first(sides.given)
        rules, length = antecedents.shape
        sides.make_room((2 * rules + len(consequents.members)) << length)
        nodes = np.zeros((2, rules, 1 << length), np.int32)
        items = antecedents.astype(np.int32), consequents.members.astype(np.int32)
        _find_parts(sides.trie, *items, consequents.offsets, nodes[0], nodes[1])
        sides.count(nodes, deadline)
        return sides.values[nodes].astype(np.int64)


def _last_over_best(alone: Array, joint: Array) -> Array:
    """One division of whole numbers, so that 3/5 - 1/2 reaches a threshold of 0.1."""
    best = np.arange(len(alone)), (joint[:, :-1] / alone[:, :-1]).argmax(axis=1)
    return (joint[:, -1] * alone[best] - joint[best] * alone[:, -1]) / (alone[:, -1] * alone[best])


@step
def _extend(trie: Trie, nodes: Array, rule: int, parts: int, item: int, into: int) -> None:
    for part in range(parts):
        nodes[rule, into + part] = child(trie, nodes[rule, part], item)


@kernel
def _find_parts(trie: Trie, antecedents: Array, consequents: Array, offsets: Array, alone: Array, joint: Array) -> None:
    """Take a rule's items in ascending order. One of the antecedent doubles the parts, and any other joins each."""
    length = antecedents.shape[1]
    for rule in range(len(antecedents)):
        left, right, end = 0, offsets[rule], offsets[rule + 1]
        while left < length or right < end:
            parts = 1 << left
            if right == end or (left < length and antecedents[rule, left] < consequents[right]):
                _extend(trie, alone, rule, parts, antecedents[rule, left], parts)
                _extend(trie, joint, rule, parts, antecedents[rule, left], parts)
                left += 1
            else:
                _extend(trie, joint, rule, parts, consequents[right], 0)
                right += 1
