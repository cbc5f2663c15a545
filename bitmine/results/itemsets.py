"""The itemsets that a search found."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.categories.tree import CategoryTree
from bitmine.files import Identity
from bitmine.labels import Label
from bitmine.query.naming import Naming
from bitmine.results.base import Result
from bitmine.store.store import Store
from bitmine.strategies.base import Stats
from bitmine.writers.table import Columns, Lists

if TYPE_CHECKING:
    from scipy import sparse

# What a screen shows of the figures, in its order.
_SHOWN = (
    *("score", "expected", "lift", "surprise", "other_count", "other_support", "strength"),
    *("significant", "customers", "value"),
)


@dataclass(frozen=True, slots=True)
class Itemset:
    """One row of `Itemsets`. A field that doesn't apply is None."""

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
    names: tuple[str, ...] | None = None  # of the items, where the data has display names


@dataclass(frozen=True, eq=False, repr=False)
class Itemsets(Result[Itemset]):
    """The sets that a search found, as columns. Iterate or index for rows, or take them away as a frame or a file."""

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
    scope: str | None = None  # of a ranking that covers only some lengths: which
    inputs: frozenset[Identity] = frozenset()  # files that went into it, besides the store's and the tree's

    noun = "itemset"

    def __post_init__(self) -> None:
        vars(self)["_naming"] = Naming.of(self.store, self.tree)  # held from the start, so that slices share it

    def __len__(self) -> int:
        return len(self.sets)

    @property
    def naming(self) -> Naming:
        return vars(self)["_naming"]

    @property
    def sources(self) -> frozenset[Identity]:
        return self.inputs | self.store.sources | (frozenset() if self.tree is None else self.tree.sources)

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

    def transform(self, data: object) -> sparse.csr_array:
        """The sets as features: a SciPy sparse boolean array, true where a basket (row) holds a set (column).

        `data` is whatever `bitmine.read` takes. Items match by label, and a set with one that `data` lacks is
        in no basket.
        """
        from bitmine.results.features import holders

        return holders(self.sets, self.store, data)

    def columns(self) -> Columns:
        names = {"names": Lists(self.sets, named=True)} if self.naming else {}
        return {"items": Lists(self.sets), "count": self.counts, "support": self.supports, **self.figures, **names}

    def shown(self) -> Columns:
        figures = {name: self.figures[name] for name in _SHOWN if name in self.figures}
        return {"count": self.counts, "support": self.supports, **figures, "items": Lists(self.sets, bool(self.naming))}

    def origin(self) -> dict[str, object]:
        return {**self.parameters, **({} if self.tree is None else {"levels": self.tree.levels})}

    def notes(self) -> list[str]:
        if self.ceiling is not None:
            return [f"stopped at a limit: a set with a score up to {self.ceiling:.4g} could be missing"]
        partial = None if self.complete else "a part of the answer: there may be more"
        return list(filter(None, (partial, self.hint or self.scope)))

    def joined(self, parts: Sequence[Itemsets]) -> Itemsets:
        if self.figures:
            return super().joined(parts)
        return replace(self, sets=Batch.join([part.sets for part in parts]), hint=None)

    def take(self, rows: Array | slice) -> Itemsets:
        figures = {name: column[rows] for name, column in self.figures.items()}
        return replace(self, sets=self.sets.take(rows), figures=figures)

    def _row(self) -> Callable[..., Itemset]:
        further = [*self.figures, *(["names"] if self.naming else [])]
        if not further:
            return Itemset
        return lambda items, count, support, *cells: Itemset(
            items, count, support, **dict(zip(further, cells, strict=True))
        )
