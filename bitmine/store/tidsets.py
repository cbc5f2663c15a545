"""A store's bitmaps, as objects or as the bytes of a saved store. Either form gives the other on demand."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from pyroaring import FrozenBitMap

from bitmine.arrays import Array, offsets_of


class Serialized(NamedTuple):
    """Bitmaps in Roaring's portable format, as spans of `data`."""

    data: Array
    starts: Array
    ends: Array


class Tidsets:
    def __init__(self, bitmaps: Sequence[FrozenBitMap]) -> None:
        self._bitmaps = bitmaps

    def at(self, positions: Iterable[int]) -> list[FrozenBitMap]:
        return list(map(self._bitmaps.__getitem__, positions))

    def serialized(self, positions: Array) -> Serialized:
        return serialize(self.at(positions.tolist()))


class SavedTidsets:
    def __init__(self, data: Any, offsets: Array) -> None:
        self._data, self._offsets = data, offsets
        self._decoded: dict[int, FrozenBitMap] = {}

    def at(self, positions: Iterable[int]) -> list[FrozenBitMap]:
        return [self._decoded.get(at) or self._decode(at) for at in positions]

    def serialized(self, positions: Array) -> Serialized:
        return Serialized(np.frombuffer(self._data, np.uint8), self._offsets[positions], self._offsets[positions + 1])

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
