"""Stores made from other stores."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from bitmine.arrays import Array, offsets_of, spans
from bitmine.errors import DataError
from bitmine.labels import BLANK, Column, Label, column_of, united, zipped
from bitmine.readers.attributes import for_each_basket, stacked_attribute
from bitmine.readers.lines import Attribute, Baskets, Edges, Lines, customers_of
from bitmine.readers.table import plain
from bitmine.store.build import build
from bitmine.store.contents import Contents
from bitmine.store.tidsets import Tidsets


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
        columns = [part.details.customers or Column(np.full(part.size, BLANK, np.int32), []) for part in parts]
        customers = customers_of(size, np.concatenate(places), united(columns), ids)
    details, attributes = Baskets(ids, customers), _attributes(parts, np.concatenate(places), size, ids)
    items = united([part.items for part in parts])
    return Lines(size, np.concatenate(baskets), items, details, names, _values(parts), attributes, _edges(parts))


def _values(parts: Sequence[Lines]) -> Array | None:
    values = [part.values for part in parts if part.values is not None]
    if values and any(part.values is None and len(part.baskets) for part in parts):
        raise DataError(
            "only a part of the data has line values, so their sums would be wrong: "
            "name the `value` column for all of it, or for none"
        )
    return np.concatenate(values) if values else None


def _attributes(parts: Sequence[Lines], places: Array, size: int, ids: Sequence[object]) -> dict[str, Attribute]:
    """A part that lacks an attribute has blanks there."""
    names = {plain(name): name for part in reversed(parts) for name in part.attributes}
    owns = [{plain(name): attribute for name, attribute in part.attributes.items()} for part in parts]
    found = {}
    for key in dict.fromkeys(chain.from_iterable(owns)):
        each = [
            own.get(key, Column(np.full(part.size, BLANK, np.int32), [])) for part, own in zip(parts, owns, strict=True)
        ]
        found[names[key]] = for_each_basket(stacked_attribute(each, names[key]), names[key], places, size, ids)
    return found


def _edges(parts: Sequence[Lines]) -> Edges:
    edges: dict[str, list[float] | None] = {}
    for name, own in chain.from_iterable(part.edges.items() for part in parts):
        if edges.setdefault(name, own) != own:
            raise DataError(f"{name!r} is cut at {edges[name]} and at {own}: give the store's own edges as `bins`")
    for name in (name for name, own in edges.items() if own is not None):
        for part in (part for part in parts if name not in part.edges):
            if any(str(label).startswith(f"{name}=") for label in part.items.labels):
                raise DataError(f"{name!r} has ranges in only a part of the data: give all of it the same `bins`")
    return edges


def _place_baskets(parts: Sequence[Lines]) -> tuple[list[object], list[Array], int]:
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


def _united_ids(lists: Sequence[Sequence[object]]) -> Column:
    widths = {len(ids[0]) if isinstance(ids[0], tuple) else 1 for ids in lists if ids}
    if len(widths) > 1:
        raise DataError("the basket keys have different numbers of columns: name the same `basket` columns")
    if widths <= {1}:
        return united([_as_column(ids) for ids in lists])
    parts = zip(*(key for ids in lists for key in ids), strict=True)
    return zipped([column_of(part) for part in parts])


def _as_column(labels: Sequence[object]) -> Column:
    return Column(np.arange(len(labels), dtype=np.int32), list(labels))


def relabelled(store: Contents, labels: Sequence[Label | None], names: Mapping[Label, str]) -> Contents:
    """With a new label for each item, which several may share. Those whose label is None are left out."""
    lines, new = store.lines(), column_of(labels)
    own = {label: names[label] for label in new.labels if label in names}
    return build(lines._replace(items=Column(new.codes[lines.items.codes], new.labels), names=own, edges={}))


def widened(store: Contents, names: Mapping[Label, str | None]) -> Contents:
    """With items that no basket holds. If ints and text meet, all become text, and their order changes."""
    items = column_of([*store.items, *names])
    order, counts = items.codes.argsort(), np.append(store.counts, np.zeros(len(names), np.int64))
    lines, values = spans(offsets_of(counts)[order], counts[order]), store.values()
    known = {**store.names(), **names}
    named = {
        new: name for old, new in zip([*store.items, *names], items.cells(), strict=True) if (name := known.get(old))
    }
    tidsets = Tidsets(store.tidsets.members()[lines], offsets_of(counts[order]))
    described = {"names": lambda: named, "values": lambda: None if values is None else values[lines]}
    return replace(store, items=items.labels, counts=counts[order], tidsets=tidsets, **described)  # type: ignore[arg-type]
