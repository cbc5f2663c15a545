"""The store: one Roaring bitmap of baskets for each item, with the labels around them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from pyroaring import FrozenBitMap

from bitmine import files
from bitmine.arrays import Array
from bitmine.errors import unknown
from bitmine.labels import BLANK, CategoryItems, Column, Label, label_of, listed, match_key
from bitmine.store import format as store_format
from bitmine.store.tidsets import SavedTidsets, Tidsets, tids_of

if TYPE_CHECKING:
    from bitmine.categories.tree import CategoryTree


@dataclass(frozen=True)
class Baskets:
    """What is known of the baskets besides their items."""

    ids: Sequence[Any] = ()  # of the first baskets, ascending; the rest have none
    customers: Column | None = None  # a row for each basket


class Store:
    """A set of baskets, ready to mine. Make one with `bitmine.read`. It never changes."""

    def __init__(
        self,
        size: int,
        items: Sequence[Label],
        counts: Array,
        tidsets: Tidsets | SavedTidsets,
        baskets: Callable[[], Baskets],
        names: Mapping[Label, str],
        sources: frozenset[files.Identity] = frozenset(),
    ) -> None:
        self._size = size
        self._baskets = baskets
        self.items = tuple(items)
        self.counts = counts
        self.names = names
        self.sources = sources  # the files that it was read from, which no output may replace
        self.tidsets = tidsets  # by position in `items`

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return f"<Store of {len(self):,} baskets and {len(self.items):,} items>"

    def __eq__(self, other: object) -> bool:
        return self.fingerprint == other.fingerprint if isinstance(other, Store) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __reduce__(self) -> tuple[Any, ...]:
        return from_bytes, (b"".join(self._encoded()), "a copied store")

    @cached_property
    def details(self) -> Baskets:
        return self._baskets()

    @cached_property
    def labels(self) -> Array:
        """`items` as an array, to look many up at once."""
        return np.fromiter(self.items, object, len(self.items))

    @cached_property
    def fingerprint(self) -> str:
        """The checksum of the saved store."""
        *_, checksum = self._encoded()
        return checksum.hex()

    def index(self, item: Any) -> int:
        """The position of `item` in `items`."""
        position = self.find(item)
        if position is None:
            raise unknown("item", item, self.items)
        return position

    def find(self, item: Any) -> int | None:
        """As `index`, but None for an unknown item. 7 and `7` find each other."""
        label = label_of(item)
        if label is None or not self.items:
            return None
        key = match_key(label)
        kind = type(self.items[0])
        for spelling in (label, key, str(key), f"{key}.0" if isinstance(key, int) else key):
            if type(spelling) is kind:
                position = bisect_left(self.items, spelling)
                if self.items[position : position + 1] == (spelling,):
                    return position
        return None

    def positions(self, items: Any) -> list[int]:
        """Of one item, several, or whole categories. Of a category's items, the store may lack some."""
        if isinstance(items, CategoryItems):
            return [at for at in map(self.find, items) if at is not None]
        positions = []
        for item in () if items is None else listed(items):
            positions += self.positions(item) if isinstance(item, CategoryItems) else [self.index(item)]
        return positions

    def tidset(self, items: Iterable[Label] | Label) -> FrozenBitMap:
        """The positions of the baskets that hold all of `items`."""
        return self.tidset_at([self.index(item) for item in listed(items)])

    def tidset_at(self, positions: Sequence[int]) -> FrozenBitMap:
        rarest_first = sorted(self.tidsets.at(positions), key=len)
        return FrozenBitMap.intersection(*rarest_first) if rarest_first else FrozenBitMap(range(len(self)))

    def all_tids(self) -> Array:
        """Each item's baskets, one item after another."""
        return tids_of(self.tidsets.at(range(len(self.items))))

    def count(self, items: Iterable[Label] | Label) -> int:
        """The number of baskets that hold all of `items`."""
        return len(self.tidset(items))

    def baskets(self, items: Iterable[Label] | Label) -> list[Any]:
        """The ids of the baskets that hold all of `items`. Baskets without ids are numbered from 0."""
        ids = self.details.ids
        return [ids[tid] if tid < len(ids) else tid - len(ids) for tid in self.tidset(items)]

    def customers(self, items: Iterable[Label] | Label) -> int | None:
        """The number of distinct customers behind `items`, or None if the store has no customers."""
        return None if self.details.customers is None else self.customers_in(self.tidset(items))

    def customers_in(self, tidset: FrozenBitMap) -> int:
        assert self.details.customers is not None
        owners = self.details.customers.codes[tids_of([tidset])]
        return len(set(owners.tolist()) - {BLANK})

    def save(self, path: files.FilePath) -> None:
        """Write the store to one file. An older file stays whole until the new one is."""
        with files.replacing(path) as file:
            file.writelines(self._encoded())

    def append(self, source: Any, **options: Any) -> Store:
        """A new store that also holds `source`. The arguments are those of `bitmine.read`."""
        from bitmine.readers.read import read
        from bitmine.store.derive import merged

        return merged([self, read(source, **options)])

    def rollup(self, tree: CategoryTree, level: int | str, *, unplaced: str = "error", exclude: Any = None) -> Store:
        """A new store in which each item, but those to `exclude`, is replaced by its category at `level`."""
        from bitmine.store.derive import relabelled

        kept = sorted(set(range(len(self.items))) - set(self.positions(exclude)))
        return relabelled(self, kept, tree.ancestors(self.labels[kept].tolist(), level, unplaced))

    def _encoded(self) -> Iterable[store_format.Bytes]:
        bitmaps = self.tidsets.serialized(np.arange(len(self.items)))
        owners, customers = self.details.customers or (np.empty(0), None)
        dump = store_format.dump_labels
        return store_format.encode(
            {
                "summary": b'{"baskets":%d}' % len(self),
                "items": dump(self.items),
                "counts": self.counts.astype("<i8").tobytes(),
                "offsets": np.append(bitmaps.starts, len(bitmaps.data)).astype("<i8").tobytes(),
                "bitmaps": bitmaps.data.data,
                "ids": dump(self.details.ids),
                "customers": b"null" if customers is None else dump(customers),
                "owners": owners.astype("<i4").tobytes(),
                "names": dump([(item, self.names[item]) for item in self.items if item in self.names]),
            }
        )


def from_bytes(data: bytes, name: str) -> Store:
    """Open a saved store. Bitmaps and basket ids are decoded when they are first needed."""
    sections = store_format.decode(data, name)
    load = store_format.load_labels
    tidsets = SavedTidsets(sections["bitmaps"], np.frombuffer(sections["offsets"], "<i8"))

    def baskets() -> Baskets:
        ids, customers = load(sections["ids"]), load(sections["customers"])
        if ids and isinstance(ids[0], list):
            ids = list(map(tuple, ids))
        owners = np.frombuffer(sections["owners"], "<i4")
        return Baskets(ids, None if customers is None else Column(owners, customers))

    size, counts = load(sections["summary"])["baskets"], np.frombuffer(sections["counts"], "<i8")
    return Store(size, load(sections["items"]), counts, tidsets, baskets, dict(load(sections["names"])))
