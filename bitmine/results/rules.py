"""Association rules, as columns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.errors import one_of, whole_number
from bitmine.files import Identity
from bitmine.labels import Label, listed
from bitmine.query.naming import Naming
from bitmine.results.base import Result
from bitmine.results.fisher import log_p_values, p_values
from bitmine.results.improvement import LONGEST_UNASKED, Improvements
from bitmine.results.itemsets import Itemsets
from bitmine.results.measures import MEASURES, Tallies, ranking
from bitmine.results.recommend import Recommender
from bitmine.store.store import Store
from bitmine.writers.table import Columns, Lists

ALL_MEASURES = (*MEASURES, "p_value", "improvement")  # the cheap ones first


@dataclass(frozen=True, slots=True)
class Rule:
    """One row of `Rules`: baskets that hold the antecedent tend to hold the consequent."""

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
    improvement: float | None  # None past 8 items in the antecedent, unless the rules were chosen by it
    p_value: float
    antecedent_names: tuple[str, ...] | None = None  # where the data has display names
    consequent_names: tuple[str, ...] | None = None


class Recommendation(NamedTuple):
    """An item that a cart lacks, and the rule that speaks for it."""

    item: Label
    rule: Rule

    @property
    def name(self) -> str:
        """The item's display name, or else its label."""
        return str((self.rule.consequent_names or self.rule.consequent)[self.rule.consequent.index(self.item)])


@dataclass(frozen=True, eq=False, repr=False)
class Rules(Result[Rule]):
    """Association rules, as columns. Iterate or index for rows, or take them away as a frame or a file."""

    store: Store
    itemsets: Itemsets  # the ones that were split
    sides: Batch  # each distinct antecedent or consequent, with its count
    antecedents: Array  # rows of `sides`
    consequents: Array
    counts: Array
    parameters: Mapping[str, Any]
    complete: bool  # false if the search or the splitting stopped at a limit
    _improvements: Improvements
    _known: Mapping[str, Array] = field(default_factory=dict)  # the costly columns, if they are at hand

    noun = "rule"

    def __len__(self) -> int:
        return len(self.counts)

    def measure(self, name: str) -> Array:
        """One measure of every rule, such as "lift"."""
        one_of("measure", name, ALL_MEASURES)
        if name == "improvement":
            sides = (chunk._sides().values() for chunk in self.chunks())
            return np.concatenate([self._improvements.of(left, right) for left, right in sides])
        return p_values(log_p_values(self._tallies())) if name == "p_value" else MEASURES[name](self._tallies())

    def recommend(self, cart: object, k: int = 5) -> list[Recommendation]:
        """The best `k` items that `cart` lacks, each with the most confident rule whose antecedent it holds.

        The cart holds labels or display names, and unknown ones are passed over. The first call builds an index.
        """
        k = whole_number("k", k)
        positions = [position for position in map(self.naming.find, listed(cart)) if position is not None]
        ranked, recommender = self._index
        items, rows = recommender.best(positions, k)
        return list(map(Recommendation, self.store.labels[items].tolist(), ranked.take(rows)))

    @property
    def naming(self) -> Naming:
        return self.itemsets.naming

    @property
    def sources(self) -> frozenset[Identity]:
        return self.itemsets.sources

    def columns(self) -> Columns:
        tallies, sides = self._tallies(), self._sides()
        return {
            **{name: Lists(sets) for name, sets in sides.items()},
            "count": tallies.both,
            **{name: measure(tallies) for name, measure in MEASURES.items()},
            **(self._known or self._costly()),
            **{f"{name}_names": Lists(sets, named=True) for name, sets in sides.items() if self.naming},
        }

    def shown(self) -> Columns:
        names = ("support", "confidence", "lift", *self._chosen_by())
        return {
            "count": self.counts,
            **{name: self.measure(name) for name in names if name != "count"},
            **{name: Lists(sets, bool(self.naming)) for name, sets in self._sides().items()},
        }

    def origin(self) -> dict[str, object]:
        return {**{f"itemsets: {name}": value for name, value in self.itemsets.origin().items()}, **self.parameters}

    def notes(self) -> list[str]:
        of_sets = replace(self.itemsets, scope=None).notes()
        return of_sets or ([] if self.complete else ["stopped at a limit: there may be more rules"])

    def take(self, rows: Array | slice) -> Rules:
        return replace(
            self,
            antecedents=self.antecedents[rows],
            consequents=self.consequents[rows],
            counts=self.counts[rows],
            _known={name: column[rows] for name, column in self._known.items()},
        )

    def _row(self) -> Callable[..., Rule]:
        return Rule

    def _sides(self) -> dict[str, Batch]:
        return {"antecedent": self.sides.take(self.antecedents), "consequent": self.sides.take(self.consequents)}

    def _tallies(self) -> Tallies:
        counts = (self.counts, self.sides.counts[self.antecedents], self.sides.counts[self.consequents])
        both, antecedent, consequent = (column.astype(np.int64) for column in counts)
        return Tallies(both, antecedent, consequent, max(len(self.store), 1))

    def _chosen_by(self) -> list[str]:
        filters = {"min_improvement": "improvement", "max_p_value": "p_value"}
        return [*(name for option, name in filters.items() if option in self.parameters), self.parameters["by"]]

    def _costly(self) -> dict[str, Array]:
        """A long antecedent could hold up an export for hours, over a measure that nobody asked for."""
        short = self.sides.lengths[self.antecedents] <= LONGEST_UNASKED
        if short.all() or "improvement" in self._chosen_by():
            improvements = self.measure("improvement")
        else:
            improvements = np.ma.array(np.zeros(len(self)), mask=True)
            improvements[short] = self.take(short).measure("improvement")
        return {"improvement": improvements, "p_value": self.measure("p_value")}

    @cached_property
    def _index(self) -> tuple[Rules, Recommender]:
        """The rules by confidence, with all that their rows need."""
        ranked = replace(self, _known=self._costly()).take(ranking(self._tallies()))
        antecedents, consequents = ranked._sides().values()
        return ranked, Recommender(antecedents, consequents, self.store.counts)
