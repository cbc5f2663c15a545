"""The itemsets that a search found."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import Batch, Stats
from bitmine.categories.tree import CategoryTree
from bitmine.labels import Label, match_key
from bitmine.results.base import Result
from bitmine.store.store import Store
from bitmine.writers.table import Columns


@dataclass(frozen=True, slots=True)
class Itemset:
    items: tuple[Label, ...]  # ascending
    count: int
    support: float
    score: float | None = None
    surprise: float | None = None
    lift: float | None = None
    significant: bool | None = None
    expected: float | None = None
    customers: int | None = None
    value: float | None = None
    other_count: int | None = None
    other_support: float | None = None
    strength: float | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Itemsets(Result[Itemset]):
    store: Store
    sets: Batch
    parameters: Mapping[str, Any]
    complete: bool = True  # false if the search stopped at a limit
    stats: Stats = field(default_factory=Stats)
    # Of ranked or evaluated sets: a column for each further field of `Itemset` that applies. Those that may
    # be None for some sets are masked arrays.
    figures: Mapping[str, Array] = field(default_factory=dict)
    ceiling: float | None = None  # of a stopped top k: the highest score that could still be missing
    tree: CategoryTree | None = None
    hint: str | None = None  # of an empty result: what would give something

    noun = "itemset"

    def __len__(self) -> int:
        return len(self.sets)

    @property
    def counts(self) -> Array:
        return self.sets.counts.astype(np.int64)

    @property
    def supports(self) -> Array:
        return self.sets.counts / max(len(self.store), 1)

    @property
    def scores(self) -> Array | None:
        return self.figures.get("score")

    @property
    def lengths(self) -> Array:
        return self.sets.lengths.astype(np.int64)

    def columns(self) -> Columns:
        return {"items": self.sets, "count": self.counts, "support": self.supports, **self.figures}

    def name_of(self, item: Any) -> str:
        return display_name(item, self.store, self.tree)

    def notes(self) -> list[str]:
        if self.ceiling is not None:
            return [f"stopped at a limit: a set with a score up to {self.ceiling:.4g} could be missing"]
        return [self.hint] if self.hint else [] if self.complete else ["a part of the answer: there may be more"]

    def joined(self, parts: Sequence[Itemsets]) -> Itemsets:
        return parts[0] if self.figures else replace(self, sets=Batch.join([part.sets for part in parts]), hint=None)

    def take(self, rows: Array | slice) -> Itemsets:
        figures = {name: column[rows] for name, column in self.figures.items()}
        return replace(self, sets=self.sets.take(rows), figures=figures)

    def _row(self, *cells: Any) -> Itemset:
        return Itemset(*cells[:3], **dict(zip(self.figures, cells[3:], strict=True)))


def display_name(item: Label, store: Store, tree: CategoryTree | None) -> str:
    return (tree and tree.names.get(match_key(item))) or store.names.get(item) or str(item)
