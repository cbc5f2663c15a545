"""The oracle: the definitions, written out as directly as possible."""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache, reduce
from itertools import combinations
from operator import and_

import numpy as np


def frequent(baskets, min_count):
    """Each frequent itemset, as an ascending tuple, with its count."""
    items = sorted({item for basket in baskets for item in basket})
    holders = {item: sum(1 << at for at, basket in enumerate(baskets) if item in basket) for item in items}
    items = [item for item in items if holders[item].bit_count() >= min_count]
    found, level = {}, {(): -1}
    while level:
        level = {
            (*itemset, item): rows & holders[item]
            for itemset, rows in level.items()
            for item in items
            if (not itemset or item > itemset[-1]) and (rows & holders[item]).bit_count() >= min_count
        }
        found |= {itemset: rows.bit_count() for itemset, rows in level.items()}
    return found


def _without_covered(found, covers):
    covered = {
        subset
        for itemset, count in found.items()
        for subset in combinations(itemset, len(itemset) - 1)
        if subset and covers(count, found[subset])
    }
    return {itemset: count for itemset, count in found.items() if itemset not in covered}


def closed(baskets, min_count):
    return _without_covered(frequent(baskets, min_count), lambda above, below: above == below)


def maximal(baskets, min_count):
    return _without_covered(frequent(baskets, min_count), lambda above, below: True)


def score(itemset, paths):
    height = 1 + max(map(len, paths.values()))
    padded = [(*paths[item], *[""] * (height - 1 - len(paths[item])), item) for item in itemset]
    groups = [len({path[:level] for path in padded}) for level in range(height + 1)]
    return sum(
        Fraction(2 * (height - level), height * (height - 1)) * Fraction(groups[level] - 1, groups[level + 1] - 1)
        for level in range(1, height)
        if groups[level] > 1
    )


def top(found, paths, k, max_overlap=None, shop=None):
    """Rows of items, count and score. Ties go by surprise in the `shop`, if there is one."""

    def key(items):
        return -score(items, paths), -round(shop.surprise(items), 6) if shop else 0, -len(items), -found[items], items

    return [
        (items, found[items], float(score(items, paths))) for items in apart(sorted(found, key=key), k, max_overlap)
    ]


def constrained(miner, baskets, min_count, owners, min_len=1, max_len=99, contains=(), exclude=(), min_customers=0):
    baskets = [set(basket) - set(exclude) for basket in baskets]

    def customers(items):
        return len({owner for basket, owner in zip(baskets, owners, strict=True) if basket >= {*items}} - {None})

    return {
        items: count
        for items, count in miner(baskets, min_count).items()
        if min_len <= len(items) <= max_len
        and {*contains} <= {*items}
        and (not min_customers or customers(items) >= min_customers)
    }


def apart(ranking, k, max_overlap):
    kept = []
    for items in ranking:
        if len(kept) < k and (max_overlap is None or all(len({*items} & {*other}) <= max_overlap for other in kept)):
            kept.append(items)
    return kept


class Shop:
    """Surprise."""

    def __init__(self, baskets, owners=None):
        self.baskets, self.owners = list(map(set, baskets)), owners or [None] * len(baskets)
        self.bands, self.holders = defaultdict(int), defaultdict(int)
        for at, basket in enumerate(self.baskets):
            self.bands[len(basket).bit_length()] |= 1 << at
            for item in basket:
                self.holders[item] |= 1 << at
        self.size = len(self.holders)

    def rows(self, items):
        return reduce(and_, (self.holders[item] for item in items))

    def meetings(self, one, other):
        one, other = self.rows(one), self.rows(other)
        return sum(
            (one & band).bit_count() * (other & band).bit_count() / band.bit_count() for band in self.bands.values()
        )

    def expected(self, items):
        sides = (side for size in range(1, len(items) if len(items) <= 8 else 3) for side in combinations(items, size))
        return max((self.meetings(side, {*items} - {*side}) for side in sides), default=self.rows(items).bit_count())

    def buyers(self, items):
        """Customers, and baskets without one."""
        rows = self.rows(items)
        if not any(self.owners):
            return 0, rows.bit_count()
        owners = [owner for at, owner in enumerate(self.owners) if rows >> at & 1]
        return len({*owners} - {None}), owners.count(None)

    def surprise(self, items):
        lift = self.rows(items).bit_count() / (self.expected(items) or 1)
        return sum(self.buyers(items)) * (math.log(lift) - 1 + 1 / lift) if lift > 1 else 0

    def top(self, paths, k, by="surprise", min_score=0.5, alpha=0.05, max_overlap=None, min_customers=0, **limits):
        counts = selected(self.baskets, **{"min_len": 2, "max_len": 5, **limits})
        counts = {
            items: count
            for items, count in counts.items()
            if self.buyers(items)[0] >= min_customers and (not paths or float(score(items, paths)) >= min_score)
        }
        if by == "count":
            return apart(sorted(counts, key=lambda items: (-counts[items], -len(items), items)), k, max_overlap)
        cuts = {n: math.log(math.comb(self.size, n) * 2 ** (n - 1) / alpha) for n in set(map(len, counts))}
        good = {items: surprise for items in counts if (surprise := self.surprise(items)) > cuts[len(items)]}
        parts = ((part, items) for items in good for part in combinations(items, len(items) - 1))
        whole = good.keys() - {part for part, items in parts if part in good and good[items] >= good[part] / 2}
        ranking = sorted(whole, key=lambda items: (-round(good[items], 6), -len(items), -counts[items], items))
        return apart(ranking, k, default_overlap(max_overlap, limits))


def selected(baskets, min_count=1, min_len=1, max_len=4, contains=(), exclude=()):
    contains = {contains} if isinstance(contains, int) else {*contains}
    baskets = [sorted({*basket} - {*exclude}) for basket in baskets if contains <= {*basket}]
    counts = Counter(
        items for basket in baskets for n in range(min_len, max_len + 1) for items in combinations(basket, n)
    )
    return {items: count for items, count in counts.items() if count >= min_count and contains <= {*items}}


def default_overlap(max_overlap, limits):
    return max(1, np.size(limits.get("contains", ()))) if max_overlap is None else max_overlap


def contrast(baskets, others, k, alpha=0.05, max_overlap=None, **limits):
    """Rows of items, the other count, and strength."""

    @cache
    def measured(items):
        n, m = len(baskets), len(others)
        a, b = (sum({*items} <= {*basket} for basket in side) for side in (baskets, others))
        cells = [(a, n, a + b), (b, m, a + b), (n - a, n, n + m - a - b), (m - b, m, n + m - a - b)]
        return b, sum(seen * math.log(seen * (n + m) / (row * column)) for seen, row, column in cells if seen) * (
            a * m > b * n
        )

    def qualifies(items):
        parts = [measured(part)[1] for n in range(1, len(items)) for part in combinations(items, n)]
        return measured(items)[1] > max(
            [math.log(math.comb(len(set().union(*baskets, *others)), len(items)) / alpha), *parts]
        )

    counts = selected(baskets, **limits)
    ranking = sorted(filter(qualifies, counts), key=lambda x: (-round(measured(x)[1], 6), -len(x), -counts[x], x))
    return [(items, *measured(items)) for items in apart(ranking, k, default_overlap(max_overlap, limits))]
