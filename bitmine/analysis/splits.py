"""Split itemsets in two in every way that the limits allow."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.compiled import kernel
from bitmine.errors import TooManyResults
from bitmine.query.query import NO_LIMIT
from bitmine.results.sides import BLOCK, FEWER_SPLITS, Sides, Trie, child

MAX_SPLITS = 100_000_000

LEFT, RIGHT, EITHER = 1, 2, 3  # the sides that an item may take


@dataclass(frozen=True)
class SideLimits:
    roles: Array  # for each item: LEFT, RIGHT, EITHER or 0
    longest_left: int = NO_LIMIT
    longest_right: int = NO_LIMIT


class Splits(NamedTuple):
    rows: Array  # of the itemsets
    left: Array  # nodes
    right: Array


class Group(NamedTuple):
    """Sets that split alike."""

    rows: Array
    members: Array
    free: int  # the items that may take either side
    sizes: range  # how many of those may go right


class Splitter:
    def __init__(self, sets: Batch, limits: SideLimits, wanted: Array) -> None:
        """`wanted` is a mask of the sets."""
        self._sets, self._limits, self._wanted = sets, limits, wanted
        self._groups: Iterable[Group] = self._find_groups()  # one by one, unless their total is asked for

    def total(self) -> int:
        """How many splits there are. Too many to go through are refused."""
        self._groups = list(self._groups)
        total = sum(len(rows) * math.comb(free, size) for rows, _, free, sizes in self._groups for size in sizes)
        if total > MAX_SPLITS:
            raise TooManyResults(
                f"these itemsets split into over {MAX_SPLITS:,} rules, which is the limit: "
                f"narrow them with {FEWER_SPLITS}"
            )
        return total

    def splits(self, sides: Sides) -> Iterator[Splits]:
        """In blocks, as nodes of `sides`. No block relies on the nodes of an earlier one."""
        for rows, members, free, sizes in self._groups:
            for to_right in _choices(free, sizes):
                yield from _split(sides, rows, members, self._limits.roles, to_right)

    def _find_groups(self) -> Iterator[Group]:
        limits = self._limits
        for rows, members in self._sets.by_length():
            length, roles = members.shape[1], limits.roles[members]
            usable = roles.all(axis=1) & self._wanted[rows]
            kinds = (roles == EITHER).sum(axis=1) * (length + 1) + (roles == RIGHT).sum(axis=1)
            for kind in np.unique(kinds[usable]).tolist():
                free, right = divmod(kind, length + 1)
                fewest = max(1, length - limits.longest_left, right) - right
                most = min(length - 1, limits.longest_right, right + free) - right
                alike = usable & (kinds == kind)
                # Any 64 sizes are far past the limit, and the sum of thousands would be slow.
                yield Group(rows[alike], members[alike], free, range(fewest, min(most, fewest + 64) + 1))


def _split(sides: Sides, rows: Array, members: Array, roles: Array, to_right: Array) -> Iterator[Splits]:
    choices, length = len(to_right), members.shape[1]
    differs = np.ones((choices, to_right.shape[1] + 1), bool)
    differs[1:, :-1] = to_right[1:] != to_right[:-1]
    first_change, stride = differs.argmax(axis=1), max(1, BLOCK // choices)
    for at in range(0, len(rows), stride):
        some = members[at : at + stride].astype(np.int32)
        sides.make_room(len(some) * int(choices * length - first_change.sum()))
        nodes = np.empty((2, len(some) * choices), np.int32)
        _walk(sides.trie, some, roles, to_right, first_change, np.zeros((3, length + 1), np.int64), nodes)
        yield Splits(rows[at : at + stride].repeat(choices), *nodes)


def _choices(free: int, sizes: range) -> Iterator[Array]:
    """Blocks of rows that say which free items go right."""
    for size in sizes:
        picks, total, stride = np.arange(size), math.comb(free, size), max(1, BLOCK // max(free // 16, 1))
        for done in range(0, total, stride):
            to_right = np.zeros((min(stride, total - done), free), bool)
            _choose(picks, to_right)
            yield to_right


@kernel
def _choose(picks: Array, chosen: Array) -> None:
    """Mark a combination in each row, in lexical order from `picks`, which are left at the next one."""
    size, spare = len(picks), chosen.shape[1] - len(picks)
    for row in range(len(chosen)):
        for at in range(size):
            chosen[row, picks[at]] = True
        last = size - 1
        while last >= 0 and picks[last] == spare + last:
            last -= 1
        if last >= 0:
            picks[last] += 1
            for at in range(last + 1, size):
                picks[at] = picks[at - 1] + 1


@kernel
def _walk(
    trie: Trie, members: Array, roles: Array, to_right: Array, first_change: Array, trail: Array, sides: Array
) -> None:
    """Find both sides of every split. A split is walked only from where it differs from the one before.

    `trail` holds each side's node before each item, and the position of each free item.
    """
    length = members.shape[1]
    for row in range(len(members)):
        for choice in range(len(to_right)):
            free = first_change[choice]
            for at in range(trail[2, free] if choice else 0, length):
                item = members[row, at]
                side = roles[item] - LEFT
                if roles[item] == EITHER:
                    side, trail[2, free] = to_right[choice, free], at
                    free += 1
                trail[side, at + 1] = child(trie, trail[side, at], item)
                trail[1 - side, at + 1] = trail[1 - side, at]
            sides[0, row * len(to_right) + choice] = trail[0, length]
            sides[1, row * len(to_right) + choice] = trail[1, length]
