"""The oracle: the definitions, written out as directly as possible."""

from fractions import Fraction
from itertools import combinations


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


def top(found, paths, k, max_overlap=None):
    """Rows of items, count and score."""
    kept = []
    for items in sorted(found, key=lambda items: (-score(items, paths), -len(items), -found[items], items)):
        if len(kept) < k and (max_overlap is None or all(len({*items} & {*other}) <= max_overlap for other in kept)):
            kept.append(items)
    return [(items, found[items], float(score(items, paths))) for items in kept]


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
