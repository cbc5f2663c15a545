"""The store: one Roaring bitmap of baskets for each item, with the labels around them."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from pyroaring import FrozenBitMap

from bitmine import files
from bitmine.arrays import Array
from bitmine.categories.tree import CategoryTree
from bitmine.errors import OptionError, needs, unknown
from bitmine.labels import BLANK, CategoryItems, Label, label_of, listed, match_key
from bitmine.options import takes
from bitmine.options.reading import ReadOptions
from bitmine.readers.lines import Baskets, Edges
from bitmine.readers.reading import Reading
from bitmine.readers.source import sources_in
from bitmine.store import derive, slices
from bitmine.store.build import build
from bitmine.store.contents import Contents
from bitmine.store.format import is_store
from bitmine.store.load import load
from bitmine.store.sections import from_bytes, to_bytes
from bitmine.store.tidsets import tids_of

if TYPE_CHECKING:
    import pyarrow


class Store:
    """A set of baskets, ready to mine. Make one with `bitmine.read`. It never changes."""

    def __init__(self, contents: Contents, sources: frozenset[files.Identity] = frozenset()) -> None:
        self._contents = contents
        self.items = tuple(contents.items)
        self.counts = contents.counts
        self.sources = sources  # the files that it was read from, which no output may replace
        self.tidsets = contents.tidsets  # by position in `items`

    def __len__(self) -> int:
        return self._contents.size

    def __repr__(self) -> str:
        return f"<Store of {len(self):,} baskets and {len(self.items):,} items>"

    def __eq__(self, other: object) -> bool:
        return self.fingerprint == other.fingerprint if isinstance(other, Store) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __reduce__(self) -> tuple[object, ...]:
        return _copied, (b"".join(to_bytes(self._contents)), self.sources)

    @cached_property
    def details(self) -> Baskets:
        return self._contents.details()

    @cached_property
    def names(self) -> Mapping[Label, str]:
        """The display names of the items that have one."""
        return self._contents.names()

    @cached_property
    def values(self) -> Array | None:
        """The line values in the order of `all_tids`, if any were read. Repeated lines are summed."""
        return self._contents.values()

    @property
    def edges(self) -> Edges:
        """The edges of each binned column, as `bins` takes them."""
        return deepcopy(self._contents.edges)

    @property
    def attributes(self) -> pyarrow.Table:
        """A PyArrow table with a row for each basket."""
        from bitmine.readers.conditions import as_arrow

        with needs("pyarrow", "`attributes`"):
            import pyarrow
        attributes = self._contents.attributes()
        return pyarrow.table(as_arrow(len(self), attributes)).select(range(len(attributes)))

    @cached_property
    def labels(self) -> Array:
        """`items` as an array, to look many up at once."""
        return np.fromiter(self.items, object, len(self.items))

    @cached_property
    def fingerprint(self) -> str:
        """The checksum of the saved store."""
        *_, checksum = to_bytes(self._contents)
        return checksum.hex()

    def index(self, item: object) -> int:
        """The position of `item` in `items`."""
        position = self.find(item)
        if position is None:
            raise unknown("item", item, self.items)
        return position

    def find(self, item: object) -> int | None:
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

    def positions(self, items: object) -> list[int]:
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
        return self.tidsets.members()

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
        """Write the store to one file, but not over its data. An older file stays whole until the new one is."""
        renews = isinstance(path, str | os.PathLike) and is_store(path)
        with files.replacing(path, () if renews else self.sources) as file:
            file.writelines(to_bytes(self._contents))

    @takes(ReadOptions)
    def append(self, source: object, **options: Unpack[ReadOptions]) -> Store:
        """A new store that also holds `source`. The arguments are those of `bitmine.read`."""
        return appended(self, read_addition(self, source, options))

    def rollup(self, tree: CategoryTree, level: int | str, *, unplaced: str = "error", exclude: object = None) -> Store:
        """A new store in which each item, but those to `exclude`, is replaced by its category at `level`."""
        kept = sorted(set(range(len(self.items))) - set(self.positions(exclude)))
        labels = np.full(len(self.items), None, object)
        labels[kept] = tree.ancestors(self.labels[kept].tolist(), level, unplaced)
        rolled = derive.relabelled(self._contents, labels.tolist(), tree.names_at(level))
        return Store(rolled, self.sources | tree.sources)

    def where(self, condition: object) -> Store:
        """A new store of the baskets that pass a SQL condition on their attributes, or a boolean mask."""
        return self._sliced(slices.chosen(self._contents, condition))

    def split(self, condition: object) -> tuple[Store, Store]:
        """The baskets that pass a condition, as for `where`, and all the others."""
        kept = slices.chosen(self._contents, condition)
        return self._sliced(kept), self._sliced(~kept)

    def head(self, size: int) -> Store:
        """A new store of the first `size` baskets."""
        return self._sliced(np.arange(len(self)) < size)

    def with_items(self, names: Mapping[Label, str | None]) -> Store:
        """The same baskets in a store that also knows these items, though none holds them."""
        return Store(derive.widened(self._contents, names), self.sources)

    def _sliced(self, kept: Array) -> Store:
        return Store(slices.sliced(self._contents, kept), self.sources)


@takes(ReadOptions)
def read(source: object, **options: Unpack[ReadOptions]) -> Store:
    """A store from a saved store, one or several files, an iterable of baskets, a frame or a 0/1 matrix.

    `basket` (one column or several), `item` and `customer` name the columns of order lines. `columns`
    labels those of a matrix. `docs/inputs.md` has an example of each layout.
    """
    reading = Reading(options)
    if isinstance(source, Store):
        return Store(load(source._contents, reading), source.sources)
    return Store(load(source, reading), frozenset(reading.sources))


def as_store(data: object, progress: bool | None = None) -> Store:
    """What a miner was given. Baskets in memory can't be misread, so they are taken without a word."""
    if isinstance(data, Store):
        return data
    return read(data, progress=progress) if sources_in(data) else Store(load(data, Reading({}), True))


def read_addition(store: Store, source: object, options: ReadOptions) -> Store:
    """What is to be appended to `store`. A table is cut at the store's own edges."""
    from bitmine.readers.bins import counts_bins

    if counts_bins(options["bins"]):
        raise OptionError("an append needs edges in `bins`, not a number, which would cut the new rows elsewhere")
    if options["bins"] is None and options["layout"] == "table" and store.edges:
        options = {**options, "bins": store.edges}
    return read(source, **options)


def appended(store: Store, addition: Store) -> Store:
    lines = derive.merged([store._contents.lines(), addition._contents.lines()])
    return Store(build(lines), store.sources | addition.sources)


def _copied(data: bytes, sources: frozenset[files.Identity]) -> Store:
    return Store(from_bytes(data, "a copied store"), sources)
