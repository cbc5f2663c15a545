"""Whether a set that one of the papers' strategies found is maximal, and has enough customers, by the data."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitmine.arrays import Array, offsets_of
from bitmine.compiled import kernel, step
from bitmine.query.census import Census, Desk, census_of, count_bands, customers_of, is_in_enough, list_baskets
from bitmine.query.extensions import is_among
from bitmine.query.postings import Postings
from bitmine.query.query import Query


class Evidence(NamedTuple):
    """Its items are the query's columns."""

    census: Census
    desk: Desk
    heads: Array  # where each column begins among the partners
    partners: Array  # those that it is frequent with and that the search may have missed
    larger: Array  # a set with one more column
    counts: Array

    @staticmethod
    def of(query: Query, pairs: Postings, pruned: bool) -> Evidence:
        """Unless nodes were `pruned`, a tail's own search has tried the earlier-ranked items."""
        lines, width = query.rows.part("holders", int(query.counts.sum())), len(query.items)
        census = census_of(lines, query.counts, np.zeros(len(query.store), np.int8), query.owners)
        earlier, tails = (
            pairs.columns.astype(np.int64),
            np.arange(len(pairs.offsets) - 1).repeat(np.diff(pairs.offsets)),
        )
        keys = np.sort(np.append(earlier << 32 | tails, tails << 32 | earlier) if pruned else earlier << 32 | tails)
        heads, larger = offsets_of(np.bincount(keys >> 32, minlength=width)), np.empty(width + 1, np.int32)
        return Evidence(census, Desk.at(census), heads, keys.astype(np.int32), larger, np.empty(1, np.int64))


@kernel
def prove(evidence: Evidence, limits: Array, offsets: Array, members: Array, counts: Array, keep: Array) -> None:
    """Keep the sets that have enough customers and no frequent extension."""
    census, desk, enough = evidence.census, evidence.desk, limits[0].min_customers
    for row in range(len(keep)):
        columns = members[offsets[row] : offsets[row + 1]]
        if keep[row] and enough:
            keep[row] = customers_of(census, desk, list_baskets(census, desk, columns))[0] >= enough
        keep[row] = keep[row] and not _has_extension(evidence, columns, counts[row], limits[0].min_count)


@step
def _has_extension(evidence: Evidence, columns: Array, count: int, min_count: int) -> bool:
    """Only a partner of the set's tail can be one. It is looked up in the set's baskets, if they are few."""
    census, desk, larger, tail = evidence.census, evidence.desk, evidence.larger[: len(columns) + 1], columns[0]
    for at in range(len(columns)):
        larger[at], tail = columns[at], min(tail, columns[at])
    first, last = evidence.heads[tail], evidence.heads[tail + 1]
    few = first < last and count < len(census.bands) and list_baskets(census, desk, columns) > 0
    for at in range(first, last):
        larger[len(columns)] = other = evidence.partners[at]
        if is_among(other, columns):
            continue
        if few and is_in_enough(census, desk, count, other, min_count):
            return True
        if not few and count_bands(census, desk, larger, evidence.counts) >= min_count:
            return True
    return False
