"""A store's bitmaps, from lists of baskets or from the bytes of a saved store. Each is made on demand."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from pyroaring import FrozenBitMap

from bitmine.arrays import Array, offsets_of

_WITHOUT_RUNS = 12346  # the cookie of such a bitmap, in the RoaringFormatSpec
_FEW = 256  # members, whose containers are sure to be arrays


class Serialized(NamedTuple):
    """Bitmaps in Roaring's portable format, as spans of `data`."""

    data: Array
    starts: Array
    ends: Array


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

    def _make(self, at: int) -> FrozenBitMap:
        tids = self._tids[self._offsets[at] : self._offsets[at + 1]]
        tidset = self._made[at] = FrozenBitMap(array("I", tids.tobytes()))  # several times faster than an ndarray
        return tidset


class SavedTidsets:
    def __init__(self, data: Any, offsets: Array, counts: Array) -> None:
        self._data, self._offsets, self._counts = data, offsets, counts
        self._decoded: dict[int, FrozenBitMap] = {}
        self._members: Array | None = None

    def members(self) -> Array:
        """Making an object of each small bitmap would take most of the time, so those are read together."""
        if self._members is None:
            halves = np.ndarray(max(len(self._data) - 1, 0), "<u2", self._data, strides=(1,))  # one at every byte
            starts, counts = self._offsets[:-1], self._counts
            small = (halves[starts] == _WITHOUT_RUNS) & (counts <= _FEW)
            members, of_small = np.empty(counts.sum(), np.int32), small.repeat(counts)
            members[of_small] = _members_of_arrays(halves, starts[small], counts[small])
            members[~of_small] = tids_of(self.at(np.flatnonzero(~small).tolist()))
            members.flags.writeable = False
            self._members = members
        return self._members

    def at(self, positions: Iterable[int]) -> list[FrozenBitMap]:
        return [self._decoded.get(at) or self._decode(at) for at in positions]

    def serialized(self, positions: Array) -> Serialized:
        return Serialized(np.frombuffer(self._data, np.uint8), self._offsets[positions], self._offsets[positions + 1])

    def _decode(self, at: int) -> FrozenBitMap:
        tidset = self._decoded[at] = FrozenBitMap.deserialize(self._data[self._offsets[at] : self._offsets[at + 1]])
        return tidset


def _members_of_arrays(halves: Array, starts: Array, counts: Array) -> Array:
    """After a cookie and the number of containers come each one's key and size, their offsets, and the low halves."""
    containers = halves[starts + 4].astype(np.int64)
    keys = _steps(starts + 8, containers, 4)
    high = (halves[keys].astype(np.int32) << 16).repeat(halves[keys + 2] + 1)
    return high | halves[_steps(starts + 8 + 8 * containers, counts, 2)]


def _steps(starts: Array, counts: Array, step: int) -> Array:
    """`counts` positions from each of `starts`."""
    offsets = offsets_of(counts) * step
    return np.arange(0, offsets[-1], step) + np.repeat(starts - offsets[:-1], counts)


def serialize(tidsets: Iterable[FrozenBitMap]) -> Serialized:
    pieces = list(map(FrozenBitMap.serialize, tidsets))
    offsets = offsets_of(list(map(len, pieces)))
    return Serialized(np.frombuffer(b"".join(pieces), np.uint8), offsets[:-1], offsets[1:])


def tids_of(tidsets: Iterable[FrozenBitMap]) -> Array:
    """The members of the bitmaps, one bitmap after another."""
    return np.frombuffer(bytearray().join(map(FrozenBitMap.to_array, tidsets)), np.int32)
