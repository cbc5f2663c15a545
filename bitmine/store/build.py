"""From order lines, each a basket and an item, to a store's contents."""

from __future__ import annotations

from itertools import compress

import numpy as np

from bitmine.arrays import Array, offsets_of, spans
from bitmine.readers.lines import Lines, check_limits
from bitmine.store.contents import Contents, frozen
from bitmine.store.tidsets import Tidsets


def build(lines: Lines) -> Contents:
    check_limits(lines.size, lines.items)
    tids, counts, values = _sorted(lines)
    size, items, details, names, attributes = (
        lines.size,
        lines.items.labels,
        lines.details,
        lines.names,
        lines.attributes,
    )
    if not counts.all():
        items, counts = list(compress(items, counts.tolist())), counts[counts > 0]
        names = {item: names[item] for item in items if item in names}
    tidsets = Tidsets(frozen(tids), offsets_of(counts))
    described = (lambda: details, lambda: names, lambda: values, lambda: attributes)
    return Contents(size, items, frozen(counts), tidsets, lines.edges, *described)


def _sorted(lines: Lines) -> tuple[Array, Array, Array | None]:
    """The baskets of one item after another, how many each item has, and their values. Blank items are skipped."""
    bits, cuts = lines.size.bit_length(), np.arange(1, len(lines.items.labels) + 2)
    kind = np.uint32 if len(cuts) << bits < 1 << 32 else np.int64  # the narrower sorts twice as fast
    keys = np.add(lines.items.codes, 1, dtype=kind, casting="unsafe")
    keys <<= bits
    np.bitwise_or(keys, lines.baskets, out=keys, dtype=kind, casting="unsafe")
    values = None if lines.values is None else lines.values[keys.argsort()]
    keys.sort()
    cuts = keys.searchsorted((cuts << bits).astype(kind))
    repeats = np.flatnonzero(keys[1:] == keys[:-1]) + 1
    keys &= (1 << bits) - 1
    keys = keys.astype(np.uint32, copy=False).view(np.int32)
    cuts -= repeats.searchsorted(cuts)
    tids = (np.delete(keys, repeats) if len(repeats) else keys)[cuts[0] :]
    return tids, np.diff(cuts), None if values is None else frozen(_summed(values, repeats)[cuts[0] :])


def _summed(values: Array, repeats: Array) -> Array:
    """With each repeat added to the line before it. Sums go from the least up, so the rows' order has no say."""
    values += 0.0  # there is one zero
    if not len(repeats):
        return values
    begins = np.flatnonzero(np.diff(repeats, prepend=-1) > 1)
    firsts, lengths = repeats[begins] - 1, np.diff(begins, append=len(repeats)) + 1
    terms = values[spans(firsts, lengths)]
    terms = terms[np.lexsort((terms, firsts.repeat(lengths)))]
    values[firsts] = np.add.reduceat(terms, offsets_of(lengths)[:-1])
    return np.delete(values, repeats)
