"""From order lines, each a basket and an item, to a store."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
from pyroaring import FrozenBitMap

from bitmine.arrays import Array
from bitmine.errors import DataError
from bitmine.labels import BLANK, Column, Label
from bitmine.store.store import Baskets, Store
from bitmine.store.tidsets import Tidsets

# Kernels address lines and baskets together with signed 32-bit numbers.
MAX_BASKETS = 500_000_000
MAX_LINES = 1_500_000_000
MAX_ITEMS = 50_000_000
MAX_LABEL_LENGTH = 10_000

PIECE = 1 << 16  # lines converted at a time


def check_limit(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise DataError(f"the data has over {limit:,} {what}, which is bitmine's limit: split or sample it")


def build(
    size: int,
    baskets: Array,
    items: Column,
    details: Baskets = Baskets(),  # noqa: B008
    names: Mapping[Label, str] | None = None,
) -> Store:
    """The store of `size` baskets in which `baskets[n]` holds the item of row n. Rows may repeat."""
    _check_limits(size, items)
    tidsets = list(_tidsets(size, baskets, items))
    labels = items.labels
    if not all(tidsets):
        labels = [label for label, tidset in zip(labels, tidsets, strict=True) if tidset]
        tidsets = list(filter(None, tidsets))
    return assemble(size, labels, tidsets, details, names or {})


def assemble(
    size: int, items: Sequence[Label], tidsets: Sequence[FrozenBitMap], details: Baskets, names: Mapping[Label, str]
) -> Store:
    counts = np.fromiter(map(len, tidsets), np.int64, len(tidsets))
    counts.flags.writeable = False
    return Store(size, items, counts, Tidsets(tidsets), lambda: details, names)


def _check_limits(size: int, items: Column) -> None:
    check_limit("baskets", size, MAX_BASKETS)
    check_limit("order lines", len(items.codes), MAX_LINES)
    check_limit("items", len(items.labels), MAX_ITEMS)
    longest = max(items.labels, key=len) if items.labels and isinstance(items.labels[0], str) else ""
    if len(longest) > MAX_LABEL_LENGTH:
        raise DataError(
            f"the item {longest[:40]!r}... is longer than the limit of {MAX_LABEL_LENGTH:,} characters: "
            "check the separator and the item column"
        )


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


def customers_of(size: int, baskets: Array, customers: Column, ids: Sequence[object]) -> Column:
    """Each basket's customer, from rows that name one or are blank."""
    named = customers.codes != BLANK
    baskets, codes = (baskets, customers.codes) if named.all() else (baskets[named], customers.codes[named])
    owners = np.full(size, BLANK, np.int32)
    owners[baskets] = codes
    for row in np.flatnonzero(owners[baskets] != codes)[:1]:
        first, second = sorted(customers.labels[code] for code in (codes[row], owners[baskets[row]]))
        raise DataError(
            f"basket {ids[baskets[row]]!r} has two customers, {first!r} and {second!r}: "
            "if ids repeat between customers, name both columns in `basket`"
        )
    return Column(owners, customers.labels)
