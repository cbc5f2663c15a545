"""The FP*-tree's header table and posting lists, to look at."""

from __future__ import annotations

from functools import cached_property

from bitmine.errors import OptionError
from bitmine.labels import Label
from bitmine.query.postings import Postings, posting_lists
from bitmine.query.query import Query
from bitmine.ranking.base import Ranking, by_falling_bound


class FPStarTree:
    """An FP*-tree's header table, posting lists and tail bounds. Make one with `bitmine.fpstar_tree`."""

    def __init__(self, query: Query, ranking: Ranking | None) -> None:
        self._query, self._ranking = query, ranking
        self._labels = query.store.labels[query.items].tolist()

    def __repr__(self) -> str:
        return f"<FPStarTree of {len(self._labels):,} frequent items>"

    @property
    def header(self) -> list[tuple[Label, int]]:
        """The frequent items and their counts, in rank order."""
        return list(zip(self._labels, self._query.counts.tolist(), strict=True))[::-1]

    def posting_list(self, item: object) -> list[tuple[Label, int]]:
        """The earlier-ranked items that share a basket with `item`, in rank order, and the pairs' counts."""
        column = self._query.column_of[self._query.store.index(item)]
        if column < 0:
            raise OptionError(f"{item!r} is not frequent, so it has no posting list: lower the threshold")
        offsets, columns, counts = self._all_pairs
        span = slice(offsets[column], offsets[column + 1])
        pairs = sorted(zip(columns[span].tolist(), counts[span].tolist(), strict=True), reverse=True)
        return [(self._labels[other], count) for other, count in pairs]

    @property
    def bounds(self) -> list[tuple[Label, float]]:
        """Each tail with its bound, in the order that Algorithm 1 mines them."""
        if self._ranking is None:
            raise OptionError("bounds need categories: give fpstar_tree a `tree`")
        bounds = self._ranking.tail_bounds(self._query, posting_lists(self._query, self._query.min_count))
        return [(self._labels[tail], float(bounds[tail])) for tail in by_falling_bound(bounds)]

    @cached_property
    def _all_pairs(self) -> Postings:
        return posting_lists(self._query, 1)
