"""The rules that pass: all of them, or the best k in memory that doesn't grow with the others."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.results.counting import CountedSides
from bitmine.results.fisher import log_p_values, p_values
from bitmine.results.improvement import Improvements
from bitmine.results.measures import MEASURES, Tallies, most_improvement, ranking
from bitmine.results.rules import ALL_MEASURES
from bitmine.results.sides import SPARE_NODES, need_room

# What the sort at the end takes for each rule, which both limits must leave over.
RULE_BYTES = 120
RULE_SECONDS = 5e-7


@dataclass(frozen=True)
class Wanted:
    least: dict[str, float]  # of some measures
    max_p_value: float | None
    by: str
    k: int | None

    @property
    def everything(self) -> bool:
        return not self.least and self.max_p_value is None and self.k is None

    def measures(self) -> list[str]:
        """Those to look at, the cheap ones first."""
        named = {*self.least, self.by, *([] if self.max_p_value is None else ["p_value"])}
        return [name for name in ("count", *ALL_MEASURES) if name in named]


class Found(NamedTuple):
    left: Array  # nodes
    right: Array
    counts: Array
    merits: Array  # the measure that they rank by, turned so that higher is better

    def take(self, rows: Array) -> Found:
        return Found(*(column[rows] for column in self))


class Harvest:
    def __init__(self, sides: CountedSides, improvements: Improvements, wanted: Wanted, deadline: float) -> None:
        self._sides, self._improvements, self._wanted, self._deadline = sides, improvements, wanted, deadline
        nothing = np.empty(0, np.int32)
        self._blocks, self._held = [Found(nothing, nothing, nothing, np.empty(0))], 0
        self._bar = -math.inf  # the k-th merit
        self._needed_nodes = len(sides)

    @property
    def deadline(self) -> float:
        """For more rules, so that there is time to sort them."""
        return self._deadline - RULE_SECONDS * self._held

    def add(self, left: Array, right: Array, counts: Array) -> None:
        """Earlier nodes may be forgotten after this."""
        for nodes in (left, right):
            self._sides.count(nodes, self.deadline)
        found = Found(left, right, counts.astype(np.int32), np.empty(len(counts)))
        for name in self._wanted.measures():
            found = self._passing(found, name)
        self._blocks.append(found)
        self._held += len(found.counts)
        need_room(RULE_BYTES * self._held)
        if (k := self._wanted.k) and self._held >= 2 * k:
            best = self._ranked()
            self._blocks, self._held, self._bar = [best], k, best.merits[-1]
        if len(self._sides) > 2 * self._needed_nodes + 4 * self._held + SPARE_NODES:
            self._forget_the_rest()

    def result(self) -> tuple[Batch, Array, Array, Array]:
        """The distinct sides, and the rules in order: their rows of those, and their counts."""
        left, right, counts, _ = self._ranked()
        return *self._sides.used(left, right), counts

    def _passing(self, found: Found, name: str) -> Found:
        wanted = self._wanted
        floor = max(wanted.least.get(name, -math.inf), self._bar if name == wanted.by else -math.inf)
        if name == "improvement":
            found = found.take(most_improvement(self._tallies(found)) >= floor)
        merits = self._merits(found, name)
        passing = merits >= floor
        if name == "p_value" and wanted.max_p_value is not None:
            passing &= p_values(-merits) <= wanted.max_p_value
        found = found._replace(merits=merits) if name == wanted.by else found
        return found if passing.all() else found.take(passing)

    def _merits(self, found: Found, name: str) -> Array:
        if name == "improvement":
            return self._improvements.of(
                self._sides.sets_of(found.left), self._sides.sets_of(found.right), self.deadline
            )
        if name == "count":
            return found.counts
        tallies = self._tallies(found)
        return -log_p_values(tallies) if name == "p_value" else MEASURES[name](tallies)

    def _tallies(self, found: Found) -> Tallies:
        antecedent, consequent = (self._sides.values[nodes].astype(np.int64) for nodes in (found.left, found.right))
        return Tallies(found.counts.astype(np.int64), antecedent, consequent, int(self._sides.values[0]))

    def _joined(self) -> Found:
        self._blocks = [Found(*map(np.concatenate, zip(*self._blocks, strict=True)))]
        return self._blocks[0]

    def _ranked(self) -> Found:
        """Rules that tie keep the order in which they came, so the best k begin the whole ranking."""
        found = self._joined()
        first = [] if self._wanted.by == "confidence" else [found.merits]
        return found.take(ranking(self._tallies(found), *first)[: self._wanted.k])

    def _forget_the_rest(self) -> None:
        found = self._joined()
        sets, left, right = self._sides.used(found.left, found.right)
        self._sides.keep_first(self._sides.given)
        nodes = self._sides.add(sets)
        self._blocks = [found._replace(left=nodes[left], right=nodes[right])]
        self._needed_nodes = len(self._sides)
