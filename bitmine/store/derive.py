"""Stores made from other stores."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from pyroaring import FrozenBitMap

from bitmine.arrays import Array, offsets_of
from bitmine.errors import DataError
from bitmine.labels import BLANK, Column, Label, column_of, united, zipped
from bitmine.readers.lines import Baskets, Lines, customers_of
from bitmine.store.build import assemble, build
from bitmine.store.contents import Contents


def merged(parts: Sequence[Lines]) -> Lines:
    """All their lines together. Baskets with the same id become one."""
    if len(parts) == 1:
        return parts[0]
    ids, places, size = _place_baskets(parts)
    items = united([_as_column(part.items.labels) for part in parts])
    baskets = [place[part.baskets] for part, place in zip(parts, places, strict=True)]
    old_names = (part.names.get(item) for part in parts for item in part.items.labels)
    names = {item: name for item, name in zip(items.cells(), old_names, strict=True) if name}
    customers = None
    if any(part.details.customers for part in parts):
        columns = [part.details.customers or Column(np.full(part.size, BLANK), []) for part in parts]
        customers = customers_of(size, np.concatenate(places), united(columns), ids)
    return Lines(size, np.concatenate(baskets), united([part.items for part in parts]), Baskets(ids, customers), names)


def _place_baskets(parts: Sequence[Lines]) -> tuple[list[Any], list[Array], int]:
    """All the ids, the new position of each part's baskets, and the number of baskets."""
    ids = _united_ids([part.details.ids for part in parts])
    cuts = offsets_of([len(part.details.ids) for part in parts])
    size = len(ids.labels)
    places = []
    for part, codes in zip(parts, np.split(ids.codes, cuts[1:-1]), strict=True):
        anonymous = part.size - len(codes)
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


def relabelled(store: Contents, positions: Sequence[int], labels: Sequence[Label | None]) -> Contents:
    """The store of the items at `positions`, each under its new label. Those whose label is None are left out."""
    groups: dict[Any, list[int]] = {}
    for position, label in zip(positions, labels, strict=True):
        groups.setdefault(label, []).append(position)
    items = sorted(groups.keys() - {None})
    unions = (FrozenBitMap.union(*store.tidsets.at(groups[item])) for item in items)
    # Rebuilding gives each bitmap the containers, and so the bytes, that reading its lines would.
    return assemble(store.size, items, [FrozenBitMap(union.to_array()) for union in unions], store.details(), {})


def head(store: Contents, size: int) -> Contents:
    """The first `size` baskets."""
    _, tids, items, details, names = store.lines()
    details = Baskets(details.ids[:size], details.customers and details.customers.take(np.arange(size)))
    return build(Lines(size, tids[tids < size], items.take(tids < size), details, names))
