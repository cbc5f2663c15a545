"""The itemsets that a search found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from bitmine.arrays import Array
from bitmine.diversity.tree import CategoryTree
from bitmine.results.table import Columns, Table
from bitmine.search.batch import Batch, Stats
from bitmine.store.labels import Label, match_key
from bitmine.store.store import Store


@dataclass(frozen=True, slots=True)
class Itemset:
    items: tuple[Label, ...]  # ascending
    count: int
    support: float
    score: float | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Itemsets(Table[Itemset]):
    store: Store
    sets: Batch
    parameters: Mapping[str, Any]
    complete: bool = True  # false if the search stopped at a limit
    stats: Stats = field(default_factory=Stats)
    scores: Array | None = None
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
    def lengths(self) -> Array:
        return self.sets.lengths.astype(np.int64)

    def columns(self) -> Columns:
        columns: Columns = {"items": self.sets, "count": self.counts, "support": self.supports}
        return columns if self.scores is None else {**columns, "score": self.scores}

    def name_of(self, item: Any) -> str:
        return display_name(item, self.store, self.tree)

    def notes(self) -> list[str]:
        if self.ceiling is not None:
            return [f"stopped at a limit: a set with a score up to {self.ceiling:.4g} could be missing"]
        return [self.hint] if self.hint else [] if self.complete else ["a part of the answer: there may be more"]

    def _take(self, rows: Array | slice) -> Itemsets:
        return replace(self, sets=self.sets.take(rows), scores=None if self.scores is None else self.scores[rows])

    def _row(self, *cells: Any) -> Itemset:
        return Itemset(*cells)


def display_name(item: Label, store: Store, tree: CategoryTree | None) -> str:
    return (tree and tree.names.get(match_key(item))) or store.names.get(item) or str(item)
