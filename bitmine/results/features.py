"""Itemsets as the columns of a feature matrix."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING

import numpy as np

from bitmine.arrays import offsets_of
from bitmine.batch import Batch
from bitmine.errors import needs
from bitmine.store.store import Store, as_store

if TYPE_CHECKING:
    from scipy import sparse


def holders(sets: Batch, origin: Store, data: object) -> sparse.csr_array:
    """Which baskets of `data` hold which of `sets`, whose items are positions in `origin`."""
    with needs("scipy", "transform"):
        from scipy import sparse
    store = as_store(data)
    here = {position: store.find(origin.items[position]) for position in np.unique(sets.members).tolist()}
    tids, counts = array("I"), np.zeros(len(sets), np.int64)
    for column, members in enumerate(sets.sets()):
        positions = [position for member in members if (position := here[member]) is not None]
        if len(positions) == len(members):
            tidset = store.tidset_at(positions)
            tids.extend(tidset.to_array())
            counts[column] = len(tidset)
    starts = offsets_of(counts).astype(np.int32 if len(tids) < 1 << 31 else np.int64)
    cells = np.ones(len(tids), bool), np.frombuffer(tids, np.int32), starts
    return sparse.csc_array(cells, shape=(len(store), len(sets))).tocsr()
