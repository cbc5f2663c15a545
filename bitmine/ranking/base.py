"""What a ranking is. It answers two questions: how good is this set, and how good could any set below this node be?

A search asks them by filling in a probe and calling the ranking's hooks.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.compiled import Record, step
from bitmine.query.postings import Postings
from bitmine.query.query import Query

ROUNDING = 1e-6  # rankings compare to six decimals, so a bound must leave this much room


class Key(Record):
    """What sets are ranked by, in order, short of their items."""

    score: float
    tie: float
    length: int
    count: int


class Question(Record):
    chosen: int  # the node's items come first, and then its candidates
    size: int  # of both
    count: int


class Probe(NamedTuple):
    question: Array
    items: Array
    counts: Array  # of each candidate with the chosen items
    key: Array  # of the set that was measured
    bar: Array  # the Key that a top set must reach


class Hooks(NamedTuple):
    measure: Array  # true if the chosen items may clear the bar. Then it writes their key, or a lower one
    narrow: Array  # false if no set from the node on can. It zeroes the counts of candidates that no such set holds


class Ranking(ABC):
    bounds_nodes = True
    bounds_tails = False
    # If the ranking has them: each item's group. A set that scores 1 has no two items in one.
    groups: Array | None = None
    breaks_ties = False  # by a measure of its own, before length

    @abstractmethod
    def hooks(self, probe: Probe) -> Hooks:
        """For one thread."""

    @abstractmethod
    def keys(self, sets: Batch, k: int) -> Array:
        """The Keys of sets that passed `measure`. Only those of the first k must be exact."""

    def settle(self, sets: Batch, keys: Array) -> tuple[Array, float]:
        """Numbers that order the scores exactly, and how far the floats may then be off."""
        return keys["score"], 0.0

    def floors(self) -> Iterator[float]:
        """Falling scores to search down to, one after another, until there are enough sets."""
        yield -np.inf

    def least_count(self, score: float) -> int:
        """That a set needs to reach `score`. Only for frequent sets: the threshold defines the others."""
        return 1

    def bound(self, offsets: Array, items: Array, chosen: Array) -> Array:
        """The highest score under each of some nodes. Each is a run of `items` that begins with its `chosen` ones."""
        return np.full(len(chosen), np.inf)

    def bound_tails(self, query: Query) -> Iterator[Array]:
        """If it `bounds_tails`: the highest score of a set with each column as its tail, some columns at a time."""
        yield from ()

    def tail_bounds(self, query: Query, postings: Postings, first: int = 0) -> Array:
        """For each column of `postings`, which begin at `first`: the highest score of a set with that tail."""
        tails = np.arange(len(postings.offsets))
        items = query.items[np.insert(postings.columns, postings.offsets[:-1], first + tails[:-1])]
        return self.bound(postings.offsets + tails, items, np.ones(len(tails) - 1, np.int64))

    def identity(self) -> list[object]:
        """Equal for two rankings of a query only if they have the same answer."""
        return [type(self).__name__]


def by_falling_bound(bounds: Array) -> Array:
    """The tails in the order to mine them. Among equals, the earlier-ranked come first."""
    return bounds.argsort(kind="stable")[::-1].astype(np.int32)


def keys_of(sets: Batch, scores: Array, ties: Array | float = 0.0) -> Array:
    keys = Key.zeros(len(sets))
    keys["score"], keys["tie"], keys["length"], keys["count"] = scores, ties, sets.lengths, sets.counts
    return keys


@step
def is_below(score: float, tie: float, length: int, count: int, key: Key) -> bool:
    if score != key.score:
        return score < key.score
    if tie != key.tie:
        return tie < key.tie
    return length < key.length or (length == key.length and count < key.count)


@step
def answer(probe: Probe, score: float, tie: float) -> None:
    key, question = probe.key[0], probe.question[0]
    key.score, key.tie, key.length, key.count = score, tie, question.chosen, question.count
