"""A store read across, basket by basket."""

from __future__ import annotations

import numpy as np

from bitmine.batch import Batch
from bitmine.store.store import Store


def baskets_of(store: Store) -> Batch:
    """Each basket as a set of positions in the store. The counts mean nothing."""
    tids, positions = store.all_tids(), np.arange(len(store.items))
    keys = np.sort(tids.astype(np.int64) << 32 | positions.repeat(store.counts))
    lengths = np.bincount(tids, minlength=len(store))
    return Batch(keys.astype(np.int32), lengths, lengths)


def sample(store: Store, size: int, seed: int) -> Store:
    """So many baskets, drawn at random. With one seed, a larger sample holds the smaller ones."""
    return store.where(np.random.default_rng(seed).permutation(len(store)) < size)
