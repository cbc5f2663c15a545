"""From order lines, each a basket and an item, to a store."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
from pyroaring import FrozenBitMap

from bitmine.arrays import Array
from bitmine.labels import Column, Label
from bitmine.readers.lines import Baskets, Lines, check_limits
from bitmine.store.contents import Contents
from bitmine.store.tidsets import Tidsets

PIECE = 1 << 16  # lines converted at a time


def build(lines: Lines) -> Contents:
    size, baskets, items, details, names = lines
    check_limits(size, items)
    tidsets = list(_tidsets(size, baskets, items))
    labels = items.labels
    if not all(tidsets):
        labels = [label for label, tidset in zip(labels, tidsets, strict=True) if tidset]
        tidsets = list(filter(None, tidsets))
    return assemble(size, labels, tidsets, details, names)


def assemble(
    size: int, items: Sequence[Label], tidsets: Sequence[FrozenBitMap], details: Baskets, names: Mapping[Label, str]
) -> Contents:
    counts = np.fromiter(map(len, tidsets), np.int64, len(tidsets))
    counts.flags.writeable = False
    return Contents(size, items, counts, Tidsets(tidsets), lambda: details, names)


def _tidsets(size: int, baskets: Array, items: Column) -> Iterator[FrozenBitMap]:
    """Sort the lines by item and basket, and cut them into bitmaps. Blank items sort first, and are skipped."""
    bits, cuts = size.bit_length(), np.arange(1, len(items.labels) + 2)
    kind = np.uint32 if len(cuts) << bits < 1 << 32 else np.int64  # the narrower sorts twice as fast
    keys = np.add(items.codes, 1, dtype=kind, casting="unsafe")
    keys <<= bits
    np.bitwise_or(keys, baskets, out=keys, dtype=kind, casting="unsafe")
    keys.sort()
    cuts = keys.searchsorted((cuts << bits).astype(kind))
    keys &= (1 << bits) - 1
    keys = keys.astype(np.uint32, copy=False)
    first, tids = 0, array("I")  # pyroaring reads this type several times faster than an ndarray
    for start, stop in pairwise(cuts.tolist()):
        if stop > first + len(tids):
            first, tids = start, array("I", keys[start : max(stop, start + PIECE)].tobytes())
        yield FrozenBitMap(tids[start - first : stop - first])
