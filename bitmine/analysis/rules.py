"""`bitmine.rules`: association rules from any result, with counts from the store."""

from __future__ import annotations

from typing import Any

import numpy as np
from pyroaring import FrozenBitMap

from bitmine.analysis.splits import EITHER, LEFT, RIGHT, SideLimits, Sides
from bitmine.arrays import Array
from bitmine.batch import Batch
from bitmine.errors import OptionError, whole_number
from bitmine.query.query import NO_LIMIT
from bitmine.query.resolve import every, fraction
from bitmine.results.itemsets import Itemsets
from bitmine.results.measures import MEASURES, Tallies
from bitmine.results.rules import Rules
from bitmine.store.store import Store


def rules(
    itemsets: Itemsets,
    *,
    min_confidence: float | str = 0.0,
    min_lift: float = 0.0,
    antecedent: Any = None,
    consequent: Any = None,
    antecedent_in: Any = None,
    consequent_in: Any = None,
    max_antecedent_len: int | None = None,
    max_consequent_len: int | None = None,
) -> Rules:
    """The rules that split each itemset in two, by falling confidence, lift and count.

    A side must hold all the items of `antecedent` (or `consequent`), and only items of `antecedent_in`
    (or `consequent_in`).
    """
    if not isinstance(itemsets, Itemsets):
        raise OptionError("rules come from itemsets: pass the result of frequent, closed, maximal or diverse")
    least = {"confidence": fraction("min_confidence", min_confidence), "lift": fraction("min_lift", min_lift)}
    if not 0 <= least["confidence"] <= 1 or not least["lift"] >= 0:
        raise OptionError("`min_confidence` must be from 0 to 1 (or 100%), and `min_lift` at least 0")
    store = itemsets.store
    required = every(store, antecedent), every(store, consequent)
    longest = (_longest("max_antecedent_len", max_antecedent_len), _longest("max_consequent_len", max_consequent_len))
    limits = SideLimits(_roles(store, required, (antecedent_in, consequent_in)), *longest)
    sides, counts = Sides(itemsets.sets, itemsets.counts), itemsets.counts
    kept = [np.empty((3, 0), np.int32)]
    for rows, left, right in sides.splits(limits, _holding(itemsets.sets, required[0] + required[1])):
        tallies = Tallies(counts[rows], _counts(store, sides, left), _counts(store, sides, right), len(store))
        passing = np.logical_and.reduce([MEASURES[name](tallies) >= value for name, value in least.items()])
        kept.append(np.array([left[passing], right[passing], tallies.both[passing]], np.int32))
    return _sorted(itemsets, sides, *np.concatenate(kept, axis=1))


def _longest(option: str, value: int | None) -> int:
    return NO_LIMIT if value is None else whole_number(option, value)


def _roles(store: Store, required: tuple[list[int], list[int]], allowed: tuple[Any, Any]) -> Array:
    roles = np.full(len(store.items), EITHER, np.int8)
    for side, must, may in zip((LEFT, RIGHT), required, allowed, strict=True):
        roles[must] &= side
        if may is not None:
            barred = np.ones(len(roles), bool)
            barred[store.positions(may)] = False
            roles[barred] &= ~side
    return roles


def _holding(sets: Batch, items: list[int]) -> Array | None:
    if not items or not len(sets):
        return None
    return np.add.reduceat(np.isin(sets.members, items), sets.offsets[:-1], dtype=np.int64) == len(set(items))


def _counts(store: Store, sides: Sides, nodes: Array) -> Array:
    """A side that is not among the itemsets is counted in the store, once."""
    unknown = np.unique(nodes[np.isnan(sides.values[nodes])])
    if len(unknown):
        sets = list(sides.sets_of(unknown).sets())
        order = sorted(range(len(sets)), key=sets.__getitem__)
        sides.values[unknown[order]] = _count_in_order(store, [sets[at] for at in order])
    return sides.values[nodes].astype(np.int64)


def _count_in_order(store: Store, sets: list[list[int]]) -> list[int]:
    """Neighbours in sorted order begin alike, so the tidsets of a set's prefixes mostly serve the next."""
    items = sorted(set().union(*sets))
    tidset_of = dict(zip(items, store.tidsets.at(items), strict=True))
    prefix: list[int] = []
    tidsets: list[FrozenBitMap] = []
    counts = []
    for *head, last in sets:
        while prefix != head[: len(prefix)]:
            del prefix[-1], tidsets[-1]
        for item in head[len(prefix) :]:
            prefix.append(item)
            tidsets.append(tidsets[-1] & tidset_of[item] if tidsets else tidset_of[item])
        counts.append(tidsets[-1].intersection_cardinality(tidset_of[last]) if head else len(tidset_of[last]))
    return counts


def _sorted(itemsets: Itemsets, sides: Sides, left: Array, right: Array, counts: Array) -> Rules:
    used, row_of = sides.compact(left, right)
    found = Rules(itemsets.store, itemsets, sides.sets_of(used), row_of[left], row_of[right], counts)
    return found[np.lexsort((-counts, -found.measure("lift"), -found.measure("confidence")))]
