"""Some of a store's baskets. The work is on whole arrays, and makes no bitmap."""

from __future__ import annotations

from functools import cache
from itertools import compress

import numpy as np

from bitmine.arrays import Array, offsets_of
from bitmine.errors import OptionError
from bitmine.labels import BLANK, Column, Label
from bitmine.readers.lines import Attribute, Baskets
from bitmine.readers.table import plain, position_of
from bitmine.store.contents import Contents, frozen
from bitmine.store.tidsets import Tidsets


def chosen(store: Contents, condition: object) -> Array:
    """For each basket, whether it passes a condition or a mask."""
    if isinstance(condition, str):
        from bitmine.readers.conditions import columns_in, passing

        return passing(condition, store.size, {name: _column(store, name) for name in columns_in(condition)})
    mask = np.array(condition if hasattr(condition, "__array__") else np.array(condition, object).tolist())
    if mask.shape != (store.size,) or (mask.size and mask.dtype != bool):
        raise OptionError(
            f"give a condition in SQL, or a mask that is true or false for each of the {store.size:,} baskets, "
            f"not {condition!r:.60}"
        )
    return mask.astype(bool)


def _column(store: Contents, name: str) -> Attribute:
    """An attribute or, if none has that name, `customer` or `basket`."""
    attributes = store.attributes()
    if plain(name) not in map(plain, attributes):
        if plain(name) == "customer" and (customers := store.details().customers):
            return customers
        if plain(name) == "basket" and (ids := store.details().ids) and not isinstance(ids[0], tuple):
            codes = np.arange(store.size, dtype=np.int32)
            return Column(np.where(codes < len(ids), codes, BLANK), list(ids))
    try:
        return list(attributes.values())[position_of(name, list(attributes), "the baskets' attributes")]
    except OptionError as error:
        raise OptionError(f"{error} (to slice by a column, name it in `attributes` when reading)") from error


def sliced(store: Contents, kept: Array) -> Contents:
    """The baskets where `kept` is true, without the items that none of them holds."""
    members = store.tidsets.members()
    rows = np.flatnonzero(kept.take(members))
    counts = np.diff(rows.searchsorted(offsets_of(store.counts)))
    items, counts = list(compress(store.items, counts.tolist())), counts[counts > 0]
    tids = (np.cumsum(kept, dtype=np.int32) - 1).take(members.take(rows))

    def details() -> Baskets:
        old = store.details()
        return Baskets(list(compress(old.ids, kept.tolist())), old.customers and old.customers.take(kept))

    def names() -> dict[Label, str]:
        old = store.names()
        return {item: old[item] for item in items if item in old} if old else {}

    def values() -> Array | None:
        return None if (old := store.values()) is None else frozen(old[kept.take(members)])

    def attributes() -> dict[str, Attribute]:
        return {
            name: old.take(kept) if isinstance(old, Column) else old[kept] for name, old in store.attributes().items()
        }

    size, tidsets = int(np.count_nonzero(kept)), Tidsets(frozen(tids), offsets_of(counts))
    described = cache(details), cache(names), cache(values), cache(attributes)
    return Contents(size, items, frozen(counts), tidsets, store.edges, *described)
