"""When to search from the short side."""

from __future__ import annotations

import numpy as np

from bitmine.query.query import Query

MOST_BASKETS = 1023
FEWEST_ITEMS = 100  # below this either search ends at once
LEAST_SHARED = 0.1


def is_short(query: Query) -> bool:
    if query.target == "frequent" or query.ordered_outright or len(query.items) < FEWEST_ITEMS:
        return False
    baskets = len(query.store.tidset_at(query.required)) if query.required else len(query.store)
    return baskets <= min(MOST_BASKETS, len(query.items) / 2) and shared_items(query, baskets) > LEAST_SHARED


def shared_items(query: Query, baskets: int) -> float:
    """How many items `min_count` baskets have in common, on average."""
    items = np.bincount(query.counts)[query.min_count :]
    drawn = np.arange(query.min_count)
    counts = np.arange(query.min_count, query.min_count + len(items))[:, None]
    return float(items @ ((counts - drawn) / (baskets - drawn)).prod(axis=1))
