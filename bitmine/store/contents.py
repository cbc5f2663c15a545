"""What a store holds. All that mining doesn't need is worked out when it is first asked for."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bitmine.arrays import Array
from bitmine.labels import Column, Label
from bitmine.readers.lines import Attribute, Baskets, Edges, Lines
from bitmine.store.tidsets import SavedTidsets, Tidsets


@dataclass(frozen=True)
class Contents:
    size: int
    items: Sequence[Label]
    counts: Array
    tidsets: Tidsets | SavedTidsets
    edges: Edges
    details: Callable[[], Baskets]
    names: Callable[[], Mapping[Label, str]]
    values: Callable[[], Array | None]  # one for each of `tidsets.members()`
    attributes: Callable[[], Mapping[str, Attribute]]

    def lines(self) -> Lines:
        items = Column(np.arange(len(self.items), dtype=np.int32).repeat(self.counts), list(self.items))
        described = self.details(), self.names(), self.values(), self.attributes(), self.edges
        return Lines(self.size, self.tidsets.members(), items, *described)


def frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array
