"""Association rules, as columns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.errors import one_of
from bitmine.files import Identity
from bitmine.labels import Label
from bitmine.query.naming import Naming
from bitmine.results.base import Result
from bitmine.results.itemsets import Itemsets
from bitmine.results.measures import MEASURES, Tallies
from bitmine.store.store import Store
from bitmine.writers.table import Columns, Lists


@dataclass(frozen=True, slots=True)
class Rule:
    antecedent: tuple[Label, ...]
    consequent: tuple[Label, ...]
    count: int
    antecedent_support: float
    consequent_support: float
    support: float
    confidence: float
    lift: float
    leverage: float
    conviction: float
    zhangs_metric: float
    jaccard: float
    certainty: float
    kulczynski: float
    antecedent_names: tuple[str, ...] | None = None
    consequent_names: tuple[str, ...] | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Rules(Result[Rule]):
    store: Store
    itemsets: Itemsets  # the ones that were split
    sides: Batch  # each distinct antecedent or consequent, with its count
    antecedents: Array  # rows of `sides`
    consequents: Array
    counts: Array

    noun = "rule"

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def complete(self) -> bool:
        return self.itemsets.complete

    def measure(self, name: str) -> Array:
        """One measure of every rule, such as "lift"."""
        one_of("measure", name, MEASURES)
        return MEASURES[name](self._tallies())

    def columns(self) -> Columns:
        tallies, sides = self._tallies(), self._sides()
        return {
            **{name: Lists(sets) for name, sets in sides.items()},
            "count": tallies.both,
            **{name: measure(tallies) for name, measure in MEASURES.items()},
            **{f"{name}_names": Lists(sets, named=True) for name, sets in sides.items() if self.naming},
        }

    def shown(self) -> Columns:
        return {
            "count": self.counts,
            **{name: self.measure(name) for name in ("support", "confidence", "lift")},
            **{name: Lists(sets, bool(self.naming)) for name, sets in self._sides().items()},
        }

    def origin(self) -> dict[str, Any]:
        return self.itemsets.origin()

    @property
    def naming(self) -> Naming:
        return self.itemsets.naming

    @property
    def sources(self) -> frozenset[Identity]:
        return self.itemsets.sources

    def _sides(self) -> dict[str, Batch]:
        return {"antecedent": self.sides.take(self.antecedents), "consequent": self.sides.take(self.consequents)}

    def notes(self) -> list[str]:
        return self.itemsets.notes()

    def _tallies(self) -> Tallies:
        counts = (self.counts, self.sides.counts[self.antecedents], self.sides.counts[self.consequents])
        both, antecedent, consequent = (column.astype(np.int64) for column in counts)
        return Tallies(both, antecedent, consequent, max(len(self.store), 1))

    def take(self, rows: Array | slice) -> Rules:
        return replace(
            self, antecedents=self.antecedents[rows], consequents=self.consequents[rows], counts=self.counts[rows]
        )

    def _row(self) -> Callable[..., Rule]:
        return Rule
