"""Stores made from other stores."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from pyroaring import FrozenBitMap

from bitmine.arrays import Array, offsets_of
from bitmine.errors import DataError
from bitmine.labels import BLANK, Column, Label, column_of, united, zipped
from bitmine.store.build import assemble, build, customers_of
from bitmine.store.store import Baskets, Store


def merged(stores: Sequence[Store]) -> Store:
    """The store that all their lines give together. Baskets with the same id become one."""
    if len(stores) == 1:
        return stores[0]
    ids, places, size = _place_baskets(stores)
    items = united([_as_column(store.items) for store in stores])
    lines = Column(np.repeat(items.codes, np.concatenate([store.counts for store in stores])), items.labels)
    baskets = [place[store.all_tids()] for store, place in zip(stores, places, strict=True)]
    old_names = (store.names.get(item) for store in stores for item in store.items)
    names = {item: name for item, name in zip(items.cells(), old_names, strict=True) if name}
    customers = None
    if any(store.details.customers for store in stores):
        columns = [store.details.customers or Column(np.full(len(store), BLANK), []) for store in stores]
        customers = customers_of(size, np.concatenate(places), united(columns), ids)
    return build(size, np.concatenate(baskets), lines, Baskets(ids, customers), names)


def _place_baskets(stores: Sequence[Store]) -> tuple[list[Any], list[Array], int]:
    """All the ids, the new position of each store's baskets, and the number of baskets."""
    ids = _united_ids([store.details.ids for store in stores])
    cuts = offsets_of([len(store.details.ids) for store in stores])
    size = len(ids.labels)
    places = []
    for store, codes in zip(stores, np.split(ids.codes, cuts[1:-1]), strict=True):
        anonymous = len(store) - len(codes)
        places.append(np.concatenate([codes, np.arange(size, size + anonymous)]).astype(np.int32))
        size += anonymous
    return ids.labels, places, size


def _united_ids(lists: Sequence[Sequence[Any]]) -> Column:
    widths = {len(ids[0]) if isinstance(ids[0], tuple) else 1 for ids in lists if ids}
    if len(widths) > 1:
        raise DataError("the basket keys have different numbers of columns: name the same `basket` columns")
    if widths <= {1}:
        return united([_as_column(ids) for ids in lists])
    parts = zip(*(key for ids in lists for key in ids), strict=True)
    return zipped([column_of(part) for part in parts])


def _as_column(labels: Sequence[Any]) -> Column:
    return Column(np.arange(len(labels), dtype=np.int32), list(labels))


def relabelled(store: Store, positions: Sequence[int], labels: Sequence[Label | None]) -> Store:
    """The store of the items at `positions`, each under its new label. Those whose label is None are left out."""
    groups: dict[Any, list[int]] = {}
    for position, label in zip(positions, labels, strict=True):
        groups.setdefault(label, []).append(position)
    items = sorted(groups.keys() - {None})
    unions = (FrozenBitMap.union(*store.tidsets.at(groups[item])) for item in items)
    # Rebuilding gives each bitmap the containers, and so the bytes, that reading its lines would.
    return assemble(len(store), items, [FrozenBitMap(union.to_array()) for union in unions], store.details, {})


def head(store: Store, size: int) -> Store:
    """The first `size` baskets."""
    tids = store.all_tids()
    kept = tids < size
    items = Column(np.repeat(np.arange(len(store.items)), store.counts)[kept], list(store.items))
    ids, customers = store.details.ids[:size], store.details.customers
    details = Baskets(ids, customers and customers.take(np.arange(size)))
    return build(size, tids[kept], items, details, store.names)
