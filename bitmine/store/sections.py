"""A store's contents as the sections of its file, and back."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np

from bitmine.arrays import Array
from bitmine.errors import DataError
from bitmine.labels import Column
from bitmine.readers.lines import Attribute, Baskets
from bitmine.store.contents import Contents
from bitmine.store.format import FIRST_SECTIONS, Bytes, decode, dump_labels, encode, load_labels
from bitmine.store.tidsets import SavedTidsets

_TYPES = {"number": "<f8", "moment": "<M8[us]", "time of day": "<m8[us]"}  # of attributes that are not labels


def to_bytes(store: Contents) -> Iterator[Bytes]:
    """The pieces of the file, in order. The last is the checksum."""
    bitmaps, details, names = store.tidsets.serialized(np.arange(len(store.items))), store.details(), store.names()
    owners, customers = details.customers or (np.empty(0), None)
    sections = {
        "summary": b'{"baskets":%d}' % store.size,
        "items": dump_labels(store.items),
        "counts": _raw(store.counts, "<i8"),
        "offsets": _raw(np.append(bitmaps.starts, len(bitmaps.data)), "<i8"),
        "bitmaps": bitmaps.data.data,
        "ids": dump_labels(details.ids),
        "customers": dump_labels(customers),
        "owners": _raw(owners, "<i4"),
        "names": dump_labels([(item, names[item]) for item in store.items if item in names] if names else []),
    }
    if (values := store.values()) is not None:
        sections["values"] = _raw(values, "<f8")
    if store.edges:
        sections["edges"] = dump_labels(dict(sorted(store.edges.items())))
    return encode(sections | _attribute_sections(store.attributes()))


def _attribute_sections(attributes: Mapping[str, Attribute]) -> dict[str, Bytes]:
    sections: dict[str, Bytes] = {}
    listing = []
    for at, (name, attribute) in enumerate(attributes.items()):
        if isinstance(attribute, Column):
            listing.append({"name": name, "type": "label", "labels": attribute.labels})
            sections[f"attribute {at}"] = _raw(attribute.codes, "<i4")
        else:
            [kind] = (kind for kind, dtype in _TYPES.items() if np.dtype(dtype).kind == attribute.dtype.kind)
            listing.append({"name": name, "type": kind})
            sections[f"attribute {at}"] = _raw(attribute, _TYPES[kind])
    return {"attributes": dump_labels(listing), **sections} if listing else {}


def _raw(array: Array, dtype: str) -> Bytes:
    return np.ascontiguousarray(array, dtype).view(np.uint8).data


def from_bytes(data: bytes, name: str) -> Contents:
    """Only the items and their counts are decoded at once."""
    sections = decode(data, name)
    for missing in sorted(set(FIRST_SECTIONS) - sections.keys()):
        raise DataError(f"{name} lacks its {missing} section: build it again")

    def loaded(section: str, default: object = None) -> Any:
        return load_labels(sections[section]) if section in sections else default

    def details() -> Baskets:
        ids, customers, owners = loaded("ids"), loaded("customers"), np.frombuffer(sections["owners"], "<i4")
        ids = list(map(tuple, ids)) if ids and isinstance(ids[0], list) else ids
        return Baskets(ids, None if customers is None else Column(owners, customers))

    def attribute(at: int, entry: Mapping[str, Any]) -> Attribute:
        array = np.frombuffer(sections[f"attribute {at}"], _TYPES.get(entry["type"], "<i4"))
        return Column(array, entry["labels"]) if entry["type"] == "label" else array

    counts = np.frombuffer(sections["counts"], "<i8")
    return Contents(
        size=loaded("summary")["baskets"],
        items=loaded("items"),
        counts=counts,
        tidsets=SavedTidsets(
            sections["bitmaps"], np.frombuffer(sections["offsets"], "<i8"), counts, loaded("summary")["baskets"]
        ),
        edges=loaded("edges", {}),
        details=cache(details),
        names=cache(lambda: dict(loaded("names"))),
        values=lambda: np.frombuffer(sections["values"], "<f8") if "values" in sections else None,
        attributes=cache(
            lambda: {each["name"]: attribute(at, each) for at, each in enumerate(loaded("attributes", []))}
        ),
    )
