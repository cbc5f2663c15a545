"""A store's bitmaps, from lists of baskets or from the bytes of a saved store. Each is made on demand."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np
from pyroaring import FrozenBitMap

from bitmine.arrays import Array, offsets_of
from bitmine.store.unpack import Listed, Serialized, unpack_tids


class Tidsets:
    """Each item's baskets, one item after another. Most items are too rare ever to need a bitmap."""

    def __init__(self, tids: Array, offsets: Array) -> None:
        self._tids, self._offsets = tids, offsets
        self._made: dict[int, FrozenBitMap] = {}

    def members(self) -> Array:
        return self._tids

    def at(self, positions: Iterable[int]) -> list[FrozenBitMap]:
        return [self._made.get(at) or self._make(at) for at in positions]

    def serialized(self, positions: Array) -> Serialized:
        return serialize(self.at(positions.tolist()))

    def raw(self, positions: Array) -> Listed:
        """As kernels can unpack them soonest."""
        return Listed(self._tids, self._offsets[positions], self._offsets[positions + 1])

    def _make(self, at: int) -> FrozenBitMap:
        tids = self._tids[self._offsets[at] : self._offsets[at + 1]]
        tidset = self._made[at] = FrozenBitMap(array("I", tids.tobytes()))  # several times faster than an ndarray
        return tidset


class SavedTidsets:
    def __init__(self, data: Any, offsets: Array, counts: Array, baskets: int) -> None:
        self._data, self._offsets, self._counts, self._baskets = data, offsets, counts, baskets
        self._decoded: dict[int, FrozenBitMap] = {}
        self._members: Array | None = None

    def members(self) -> Array:
        if self._members is None:
            members = np.empty(self._counts.sum(), np.int32)
            unpack_tids(self.raw(np.arange(len(self._counts))), self._baskets, offsets_of(self._counts), members)
            members.flags.writeable = False
            self._members = members
        return self._members

    def at(self, positions: Iterable[int]) -> list[FrozenBitMap]:
        return [self._decoded.get(at) or self._decode(at) for at in positions]

    def serialized(self, positions: Array) -> Serialized:
        return Serialized(np.frombuffer(self._data, np.uint8), self._offsets[positions], self._offsets[positions + 1])

    raw = serialized

    def _decode(self, at: int) -> FrozenBitMap:
        tidset = self._decoded[at] = FrozenBitMap.deserialize(self._data[self._offsets[at] : self._offsets[at + 1]])
        return tidset


def serialize(tidsets: Iterable[FrozenBitMap]) -> Serialized:
    pieces = list(map(FrozenBitMap.serialize, tidsets))
    offsets = offsets_of(list(map(len, pieces)))
    return Serialized(np.frombuffer(b"".join(pieces), np.uint8), offsets[:-1], offsets[1:])


def tids_of(tidsets: Iterable[FrozenBitMap]) -> Array:
    """The members of the bitmaps, one bitmap after another."""
    return np.frombuffer(bytearray().join(map(FrozenBitMap.to_array, tidsets)), np.int32)
