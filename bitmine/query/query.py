"""A mining question with every option checked and resolved."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from pyroaring import FrozenBitMap

from bitmine.arrays import Array
from bitmine.query.rows import Rows, recover_rows
from bitmine.store.store import Store
from bitmine.store.tidsets import serialize
from bitmine.store.unpack import Listed, Serialized

TARGETS = ("maximal", "closed", "frequent")
NO_LIMIT = 1 << 30


@dataclass(frozen=True, eq=False)
class Query:
    """Items are positions in the store. A *column* is a position in `items`."""

    store: Store
    target: str
    min_count: int
    items: Array  # the frequent items, last-ranked first: an itemset's tail is its lowest column
    counts: Array  # of each column
    required: tuple[int, ...] = ()  # only the baskets that hold these are searched
    min_len: int = 1
    max_len: int = NO_LIMIT
    min_customers: int = 0
    ordered_outright: bool = False  # the caller gave the order of `items`
    counting: bool = False  # only the number of sets is wanted

    @cached_property
    def tidsets(self) -> list[FrozenBitMap]:
        """Each column's baskets.

        Among the baskets that hold the required items, every maximal or closed set holds them too.
        """
        tidsets = self.store.tidsets.at(self.items.tolist())
        if not self.required:
            return tidsets
        baskets = self.store.tidset_at(self.required)
        return [tidset & baskets for tidset in tidsets]

    def raw(self) -> Serialized | Listed:
        """The same `tidsets`, for kernels to unpack."""
        return serialize(self.tidsets) if self.required else self.store.tidsets.raw(self.items)

    @cached_property
    def rows(self) -> Rows:
        return recover_rows(self.raw(), self.counts, len(self.store), self.owners)

    @property
    def owners(self) -> Array:
        """Each basket's customer, if customers are counted."""
        customers = self.store.details.customers if self.min_customers else None
        return customers.codes if customers else np.empty(0, np.int32)

    def reordered(self, columns: Array) -> Query:
        return replace(self, items=self.items[columns], counts=self.counts[columns])

    @cached_property
    def column_of(self) -> Array:
        columns = np.full(len(self.store.items), -1, np.int32)
        columns[self.items] = np.arange(len(self.items))
        return columns

    def identity(self) -> list[object]:
        """Equal for two queries of a store only if they have the same answer, found in the same order."""
        return [np.asarray(getattr(self, field.name)).tolist() for field in fields(self)[1:]]

    def __reduce__(self) -> tuple[object, ...]:
        """Without the cached properties."""
        return Query, tuple(getattr(self, field.name) for field in fields(self))
