"""When to search from the short side."""

from __future__ import annotations

import numpy as np

from bitmine.query.query import Query

MOST_BASKETS = 1023
FEWEST_ITEMS = 50  # below this either search ends at once
# Where both sides take as long, as fitted to some hundreds of synthetic jobs.
LEAST_SHARED, WIDTH_POWER = 10, 0.75
LEAST_DENSITY = 0.03  # at a count of one, where the items that baskets share say nothing


def is_short(query: Query) -> bool:
    if query.target == "frequent" or query.ordered_outright or len(query.items) < FEWEST_ITEMS:
        return False
    baskets = len(query.store.tidset_at(query.required)) if query.required else len(query.store)
    if query.min_count == 1 and query.counts.mean() < LEAST_DENSITY * baskets:
        return False
    width = len(query.items) / baskets
    return baskets <= MOST_BASKETS and shared_items(query, baskets) * width**WIDTH_POWER > LEAST_SHARED


def shared_items(query: Query, baskets: int) -> float:
    """How many items `min_count` baskets have in common, on average."""
    items = np.bincount(query.counts)[query.min_count :]
    drawn = np.arange(query.min_count)
    counts = np.arange(query.min_count, query.min_count + len(items))[:, None]
    return float(items @ ((counts - drawn) / (baskets - drawn)).prod(axis=1))
