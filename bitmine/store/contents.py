"""What a store holds, and its way to and from a file's sections."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from bitmine.arrays import Array
from bitmine.labels import Column, Label
from bitmine.readers.lines import Baskets, Lines
from bitmine.store import format as store_format
from bitmine.store.tidsets import SavedTidsets, Tidsets, tids_of


@dataclass(frozen=True)
class Contents:
    size: int
    items: Sequence[Label]
    counts: Array
    tidsets: Tidsets | SavedTidsets
    details: Callable[[], Baskets]
    names: Mapping[Label, str]

    def lines(self) -> Lines:
        items = Column(np.arange(len(self.items), dtype=np.int32).repeat(self.counts), list(self.items))
        return Lines(self.size, tids_of(self.tidsets.at(range(len(self.items)))), items, self.details(), self.names)

    def encoded(self) -> Iterable[store_format.Bytes]:
        bitmaps = self.tidsets.serialized(np.arange(len(self.items)))
        owners, customers = self.details().customers or (np.empty(0), None)
        dump = store_format.dump_labels
        return store_format.encode(
            {
                "summary": b'{"baskets":%d}' % self.size,
                "items": dump(self.items),
                "counts": self.counts.astype("<i8").tobytes(),
                "offsets": np.append(bitmaps.starts, len(bitmaps.data)).astype("<i8").tobytes(),
                "bitmaps": bitmaps.data.data,
                "ids": dump(self.details().ids),
                "customers": b"null" if customers is None else dump(customers),
                "owners": owners.astype("<i4").tobytes(),
                "names": dump([(item, self.names[item]) for item in self.items if item in self.names]),
            }
        )


def from_bytes(data: bytes, name: str) -> Contents:
    """Open a saved store. Bitmaps and basket ids are decoded when they are first needed."""
    sections = store_format.decode(data, name)
    load = store_format.load_labels
    tidsets = SavedTidsets(sections["bitmaps"], np.frombuffer(sections["offsets"], "<i8"))

    @cache
    def baskets() -> Baskets:
        ids, customers = load(sections["ids"]), load(sections["customers"])
        if ids and isinstance(ids[0], list):
            ids = list(map(tuple, ids))
        owners = np.frombuffer(sections["owners"], "<i4")
        return Baskets(ids, None if customers is None else Column(owners, customers))

    size, counts = load(sections["summary"])["baskets"], np.frombuffer(sections["counts"], "<i8")
    return Contents(size, load(sections["items"]), counts, tidsets, baskets, dict(load(sections["names"])))
