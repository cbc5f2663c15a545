"""From a caller's options to a query: every check on what is asked for happens here."""

from __future__ import annotations

import math
import numbers
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from bitmine.arrays import Array
from bitmine.categories.tree import CategoryTree
from bitmine.errors import OptionError, one_of, whole_number
from bitmine.options.mining import Selection
from bitmine.query.naming import Naming
from bitmine.query.query import NO_LIMIT, TARGETS, Query
from bitmine.store.store import Store


@dataclass(eq=False)
class Placement:
    """Where a store's items stand in a tree."""

    tree: CategoryTree
    unplaced: str
    ancestors: Array = field(init=False)  # of each item that was placed, at each level

    def place(self, store: Store, usable: Array) -> None:
        """Items that `unplaced` drops stop being usable."""
        positions = np.flatnonzero(usable)
        labels = list(map(store.items.__getitem__, positions.tolist()))
        usable[positions], placed = self.tree.place(labels, self.unplaced, "frequent item")
        self.ancestors = np.zeros((len(usable), placed.shape[1]), np.int32)
        self.ancestors[positions] = placed


def make_query(
    store: Store, target: str, options: Selection, order: object = None, placement: Placement | None = None
) -> Query:
    """Given a `placement`, the frequent items must have categories, or be dropped or grouped."""
    one_of("target", target, TARGETS)
    min_count = threshold(len(store), options.get("min_support"), options.get("min_count"))
    naming = Naming.of(store, placement.tree if placement else None)
    required, excluded = sorted(set(naming.every(options.get("contains")))), naming.positions(options.get("exclude"))
    if both := set(required) & set(excluded):
        raise OptionError(f"`contains` and `exclude` both name {naming.a_few(both)}")
    usable = store.counts >= min_count
    usable[excluded] = False
    if placement:
        placement.place(store, usable)
    items, counts = _frequent_items(store, usable, required, min_count)
    by_rank = _rank(store, items, counts, None if order is None else naming.every(order))[::-1]
    columns = items[by_rank].astype(np.int32), counts[by_rank]
    limits = *_length_limits(options), _min_customers(store, options.get("min_customers"), min_count)
    return Query(store, target, min_count, *columns, tuple(required), *limits, order is not None)


def threshold(baskets: int, min_support: float | str | None, min_count: int | None) -> int:
    """The smallest count whose support, by float division, reaches `min_support`."""
    if (min_support is None) == (min_count is None):
        raise OptionError("give exactly one threshold: `min_support` (such as 0.02 or 2%) or `min_count`")
    if min_support is None:
        return min(whole_number("min_count", min_count), 1 << 31)
    support = fraction("min_support", min_support)
    if not 0 < support <= 1:
        raise OptionError(
            f"`min_support` is a share of the baskets, above 0 and at most 1 (or 100%), not {min_support}: "
            "for a number of baskets, use `min_count`"
        )
    count = max(1, math.ceil(support * baskets) - 2)
    while count < baskets and count / baskets < support:
        count += 1
    return count


def fraction(option: str, value: object) -> float:
    """A number, or a percentage read as a decimal: 0.9 / 100 is above 0.009."""
    try:
        if isinstance(value, str):
            text = value.strip()
            return float(Decimal(text[:-1]) / 100 if text.endswith("%") else Decimal(text))
        if isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool):
            return float(str(value) if isinstance(value, np.floating) else value)
    except (ArithmeticError, ValueError):
        pass
    raise OptionError(f"`{option}` must be a number such as 0.02, or a percentage such as 2%, not {value!r}")


def significance(alpha: object) -> float:
    if not 0 < (level := fraction("alpha", alpha)) <= 1:
        raise OptionError(f"`alpha` must be above 0 and at most 1, not {alpha}")
    return level


def _frequent_items(store: Store, usable: Array, required: list[int], min_count: int) -> tuple[Array, Array]:
    items = np.flatnonzero(usable)
    if not required:
        return items, store.counts[items]
    baskets = store.tidset_at(required)
    counts = np.array(list(map(baskets.intersection_cardinality, store.tidsets.at(items.tolist()))), np.int64)
    frequent = (counts >= min_count) & usable[required].all()
    return items[frequent], counts[frequent]


def _rank(store: Store, items: Array, counts: Array, given: list[int] | None) -> Array:
    """By falling count and then by label, after the items whose order is given outright."""
    if given is None:
        return (-counts).argsort(kind="stable")
    places = np.full(len(store.items), len(given))
    places[given] = np.arange(len(given))
    return np.lexsort((-counts, places[items]))


def _length_limits(options: Selection) -> tuple[int, int]:
    shortest, longest = options.get("min_len"), options.get("max_len")
    shortest = 1 if shortest is None else whole_number("min_len", shortest, least=0)
    longest = NO_LIMIT if longest is None else whole_number("max_len", longest)
    if shortest > longest:
        raise OptionError(f"`min_len` ({shortest}) is above `max_len` ({longest}): no itemset can pass")
    return min(shortest, NO_LIMIT), min(longest, NO_LIMIT)


def _min_customers(store: Store, min_customers: int | None, min_count: int) -> int:
    """Or 0 if any frequent set has so many, for counting them slows the search."""
    if min_customers is None:
        return 0
    if store.details.customers is None:
        raise OptionError("`min_customers` needs each basket's customer: read the data with a `customer` column")
    least = min(whole_number("min_customers", min_customers), NO_LIMIT)
    baskets = np.bincount(store.details.customers.codes + 1, minlength=1)  # the blanks come first
    return least if baskets[0] + np.sort(baskets[1:])[::-1][: least - 1].sum() >= min_count else 0
