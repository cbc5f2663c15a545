"""Itemsets as columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from bitmine.arrays import Array, offsets_of, spans


@dataclass(frozen=True)
class Batch:
    """Itemsets in the narrowest types that hold them, for there can be billions."""

    members: Array  # each set's items as ascending positions in the store, one set after another
    lengths: Array
    counts: Array

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def arrays(self) -> tuple[Array, Array, Array]:
        return self.members, self.lengths, self.counts

    @property
    def nbytes(self) -> int:
        return self.members.nbytes + self.lengths.nbytes + self.counts.nbytes

    @cached_property
    def offsets(self) -> Array:
        return offsets_of(self.lengths)

    @property
    def rows(self) -> Array:
        """The set that each member belongs to."""
        return np.arange(len(self)).repeat(self.lengths)

    def sets(self) -> Iterator[list[int]]:
        members = self.members.tolist()
        return (members[start:stop] for start, stop in pairwise(self.offsets.tolist()))

    def take(self, rows: Array | slice) -> Batch:
        starts, lengths = self.offsets[:-1][rows], self.lengths[rows]
        if isinstance(rows, slice) and rows.step is None and len(starts):
            return Batch(self.members[starts[0] : starts[-1] + lengths[-1]], lengths, self.counts[rows])
        return Batch(self.members[spans(starts, lengths)], lengths, self.counts[rows])

    def by_length(self) -> Iterator[tuple[Array, Array]]:
        """For each length, the rows of that length and their members as a matrix."""
        for length in np.flatnonzero(np.bincount(self.lengths)).tolist():
            rows = np.flatnonzero(self.lengths == length)
            yield rows, self.members[self.offsets[rows, None] + np.arange(length)]

    def places_by_items(self) -> Array:
        """Each set's place among those of its length, when their items are compared in order."""
        places = np.empty(len(self), np.int64)
        for rows, members in self.by_length():
            places[rows[np.lexsort(members.T[::-1])]] = np.arange(len(rows))
        return places

    @staticmethod
    def of(sets: Sequence[Sequence[int]], counts: Sequence[int]) -> Batch:
        members = np.fromiter(chain.from_iterable(map(sorted, sets)), np.int32)
        return Batch(members, np.fromiter(map(len, sets), np.int32), np.array(counts, np.int32))

    @staticmethod
    def of_lines(size: int, rows: Array, items: Array) -> Batch:
        """`size` uncounted sets, of which `rows[n]` holds `items[n]`. Lines may repeat."""
        keys = np.sort(rows.astype(np.int64) << 32 | items)
        keys = keys[np.diff(keys, prepend=-1) > 0]
        return Batch(keys.astype(np.int32), np.bincount(keys >> 32, minlength=size), np.zeros(size, np.int32))

    @staticmethod
    def join(batches: Sequence[Batch]) -> Batch:
        filled = [batch for batch in batches if len(batch)]
        if len(filled) <= 1:
            return filled[0] if filled else NO_SETS
        columns = zip(*(batch.arrays for batch in filled), strict=True)
        return Batch(*map(np.concatenate, columns))


NO_SETS = Batch.of([], [])
