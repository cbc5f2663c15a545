"""The sets that a kernel has found, until Python takes them.

A search that only counts writes *families* instead: a length, a number of spare items that a set may add or not,
and how many such families there are. As a batch, each is a pair with that count.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array, grown
from bitmine.batch import Batch
from bitmine.compiled import Record, step
from bitmine.compiled.lanes import HALF_LANES
from bitmine.query.query import Query

MOST_MEMBERS = 1 << 24  # in the sets of one task


class Fill(Record):
    sets: int
    members: int
    needs_members: int
    quota: int  # of members: at this many the task must end


class Output(NamedTuple):
    fill: Array
    members: Array
    lengths: Array
    counts: Array

    @staticmethod
    def of(room: int) -> Output:
        return Output(Fill.zeros(), *np.empty((3, room), np.int32))

    def begin(self) -> None:
        self.fill[0] = 0, 0, 0, MOST_MEMBERS

    def is_spent(self) -> bool:
        return bool(self.fill["members"] >= self.fill["quota"])

    def drained(self, query: Query) -> Batch:
        """Take the sets out, in the narrowest types."""
        sets, members, needed, quota = self.fill.item()
        self.fill[0] = 0, 0, needed, quota - members
        if query.counting:
            return _families(self.lengths[:sets], self.members[:sets], self.counts[:sets])
        narrow, store = np.min_scalar_type, query.store
        return Batch(
            self.members[:members].astype(narrow(len(store.items))),
            self.lengths[:sets].astype(narrow(len(query.items))),
            self.counts[:sets].astype(narrow(len(store))),
        )

    def grown(self) -> Output:
        return Output(self.fill, *(grown(buffer, self.fill["needs_members"][0], 0) for buffer in self[1:]))


def _families(lengths: Array, spares: Array, times: Array) -> Batch:
    kinds = int(spares.max(initial=0)) + 1
    keys = lengths.astype(np.int64) * kinds + spares
    distinct, keys = (None, keys) if keys.max(initial=0) < 1 << 16 else np.unique(keys, return_inverse=True)
    totals = np.bincount(keys, times).astype(np.int64)
    met = np.flatnonzero(totals)
    pairs = np.stack(np.divmod(met if distinct is None else distinct[met], kinds), axis=1)
    return Batch(pairs.ravel(), np.full(len(met), 2), totals[met])


@step
def has_room_for(out: Output, sets: int, length: int) -> bool:
    """It records what it needs."""
    fill = out.fill[0]
    fill.needs_members = sets * length + HALF_LANES
    return fill.members + fill.needs_members <= len(out.members)


@step
def end_set(out: Output, length: int, count: int) -> None:
    """Its members have been written."""
    fill = out.fill[0]
    out.lengths[fill.sets], out.counts[fill.sets] = length, count
    fill.sets, fill.members = fill.sets + 1, fill.members + length


@step
def count_families(out: Output, length: int, spares: int, times: int) -> None:
    fill = out.fill[0]
    out.lengths[fill.sets], out.members[fill.sets], out.counts[fill.sets] = length, spares, times
    fill.sets = fill.members = fill.sets + 1
