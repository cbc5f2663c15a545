"""The figures that go with any ranked or evaluated set."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.compiled import kernel, step
from bitmine.query.census import Census, census_by_size, count_bands, customers_of, list_baskets
from bitmine.ranking.surprise import MOST_ITEMS, Splitter, cuts_of, evidence, expected_count
from bitmine.store.store import Store

ALPHA = 0.05
SETS_PER_CALL = 1 << 10  # between looks at Ctrl-C


class Measured(NamedTuple):
    """A column for each figure."""

    counts: Array
    customers: Array
    expected: Array
    surprise: Array
    value: Array
    splits: Array  # as `Splitter.best`
    has_customers: bool
    has_values: bool

    def figures(self, lengths: Array, cuts: Array) -> dict[str, Array]:
        """`cuts` are what is significant at each length."""
        significant = self.surprise > cuts[np.minimum(lengths, MOST_ITEMS)]
        return {
            "surprise": self.surprise,
            "lift": self.counts / np.where(self.counts, self.expected, 1),
            "significant": np.ma.masked_array(significant, lengths > MOST_ITEMS),
            "expected": self.expected,
            **({"customers": self.customers} if self.has_customers else {}),
            **({"value": self.value} if self.has_values else {}),
        }

    def one_side(self, row: int, length: int) -> list[int]:
        """The positions, among a set's items, of one side of the split that explains the most."""
        side, first, second = self.splits[row].tolist()
        return sorted({first, second}) if length > MOST_ITEMS else [at for at in range(length) if side >> at & 1]


def chosen_from(store: Store, alpha: float) -> Array:
    """What is significant at each length, for sets that were chosen from among all those of the store."""
    return cuts_of(len(store.items), alpha, MOST_ITEMS)


def figures_of(store: Store, census: Census, sets: Batch, alpha: float = ALPHA) -> dict[str, Array]:
    return measure(store, census, sets).figures(sets.lengths, chosen_from(store, alpha))


class Deferred(Mapping[str, Array]):
    """The `known` figures, and the others on their first use: they can cost more than the search did."""

    def __init__(self, known: dict[str, Array], store: Store, sets: Batch) -> None:
        self._known, self._store, self._sets = known, store, sets

    @cached_property
    def _all(self) -> dict[str, Array]:
        return self._known | figures_of(self._store, census_by_size(self._store), self._sets)

    def __getitem__(self, name: str) -> Array:
        return (self._known if name in self._known else self._all)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)


def measure(store: Store | None, census: Census, sets: Batch) -> Measured:
    """The store lends its values."""
    values = None if store is None else store.values
    size, splitter, members = len(sets), Splitter.of(census), sets.members.astype(np.int32)
    columns = [*np.zeros((2, size), np.int64), *np.zeros((3, size)), np.zeros((size, 3), np.int64)]
    out = Measured._make([*columns, len(census.owners) > 0, values is not None])
    values = np.empty(0) if values is None else values
    for first in range(0, size, SETS_PER_CALL):
        _measure(splitter, sets.offsets, members, values, out, first, min(first + SETS_PER_CALL, size))
    return out


@kernel
def _measure(
    splitter: Splitter, offsets: Array, members: Array, values: Array, out: Measured, first: int, last: int
) -> None:
    census = splitter.census
    for row in range(first, last):
        items = members[offsets[row] : offsets[row + 1]]
        if len(census.owners) or len(values):
            count = list_baskets(census, splitter.desk, items)
        else:
            count = count_bands(census, splitter.desk, items, splitter.counts[0])
        out.counts[row] = buyers = count
        if len(census.owners):
            out.customers[row], blanks = customers_of(census, splitter.desk, count)
            buyers = out.customers[row] + blanks
        for at in range(len(items) if len(values) else 0):
            out.value[row] += _value_in(census, values, items[at], splitter.desk.places[:count])
        out.expected[row] = expected_count(splitter, items, count, 0.0)
        out.surprise[row] = buyers * evidence(count, out.expected[row])
        for at in range(3):
            out.splits[row, at] = splitter.best[at]


@step
def _value_in(census: Census, values: Array, item: int, places: Array) -> float:
    """An item's lines keep the order of its baskets, so each is found by bisection."""
    lines, value = census.places[census.heads[item] : census.heads[item + 1]], 0.0
    for at in range(len(places)):
        low, high = 0, len(lines) - 1
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if census.tids[lines[middle]] < census.tids[places[at]] else (low, middle)
        value += values[census.heads[item] + low]
    return value
