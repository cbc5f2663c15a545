"""Surprise: the evidence that items are bought together beyond what best sellers and large baskets explain."""

from __future__ import annotations

import math
from typing import NamedTuple, TypeVar

import numpy as np

from bitmine.arrays import Array
from bitmine.compiled import step
from bitmine.compiled.lanes import LANES, load, popcount, splat, store, total
from bitmine.query.census import Census, Desk, copy_column, count_bands, customers_of, list_baskets

MOST_ITEMS = 8  # for which every split is tried. A longer set is only split into one or two items and the rest
Measure = TypeVar("Measure", float, Array)
NONE, ONE, TWO, SPARE = range(4)
MEMOS, SCRAMBLER = 1 << 13, 0x2545F4914F6CDD1D


class Splitter(NamedTuple):
    """One thread's means to split sets."""

    census: Census
    desk: Desk
    part: Array  # the items on one side of a split
    counts: Array  # of each side in each band
    memos: Array  # of parts that were counted: their length, their items and their counts
    masks: Array  # of a long set: the baskets that lack NONE, ONE and TWO of its items, and two SPARE columns
    best: Array  # the split that explains the most: a bit for each item of its one side, or else two positions

    @staticmethod
    def of(census: Census) -> Splitter:
        counts, masks = np.empty((2, len(census.sizes)), np.int64), np.empty((SPARE + 2, len(census.bands)), np.int64)
        part, memos = np.empty(MOST_ITEMS, np.int32), np.zeros((MEMOS, MOST_ITEMS + len(census.sizes)), np.int64)
        return Splitter(census, Desk.at(census), part, counts, memos, masks, np.zeros(3, np.int64))


def rates_of(census: Census, items: Array) -> Array:
    """For each of the store's items that is among these, and each band: the most surprise that one basket adds."""
    rates, shares = np.zeros(census.counts.shape), census.counts[items] / np.maximum(census.sizes, 1)
    shares[shares == 0] = 1
    rates[items] = shares - 1 - np.log(shares)
    return rates


def cuts_of(items: int, alpha: float, longest: int, ways: int = 2) -> Array:
    """For each length, what is significant among all sets of so many `items`, each split in all its `ways`."""
    choices = (math.comb(items, length) * ways ** max(length - 1, 0) for length in range(longest + 1))
    return np.array([math.log(choice) - math.log(alpha) if choice else np.inf for choice in choices])


@step
def evidence(count: int, expected: float) -> float:
    """That each buyer gives."""
    return math.log(count / expected) - 1 + expected / count if count > expected else 0.0


@step
def rounded(measure: Measure) -> Measure:
    """Rankings compare to six decimals."""
    return np.rint(measure * 1e6) / 1e6


@step
def surprise_of(splitter: Splitter, items: Array, count: int, least: float, min_customers: int) -> float:
    """Or some number below `least`, as soon as it is clear that the set has no more, or too few customers."""
    rate = evidence(count, expected_count(splitter, items, count, least))
    if count * rate < least or not len(splitter.census.owners):
        return count * rate
    customers, blanks = customers_of(
        splitter.census, splitter.desk, list_baskets(splitter.census, splitter.desk, items)
    )
    return (customers + blanks) * rate if customers >= min_customers else -1.0


@step
def expected_count(splitter: Splitter, items: Array, count: int, least: float) -> float:
    """Under the split that explains the most, or the first that leaves less surprise than `least`."""
    size, most = len(items), 0.0
    if size > MOST_ITEMS:
        _mask_near_misses(splitter, items)
    for split in range(size * (size + 1) if size > MOST_ITEMS else size + (1 << size - 1)):
        side, first, second = _split(size, split)
        if first < 0:
            continue
        if size > MOST_ITEMS:
            _count_long_sides(splitter, items[first], items[second])
        else:
            _count_sides(splitter, items, side)
        expected = chance_meetings(splitter.census, splitter.counts[0], splitter.counts[1])
        if expected > most:
            most, splitter.best[0], splitter.best[1], splitter.best[2] = expected, side, first, second
            if least > 0 and count * evidence(count, most) < least:
                break
    return most if size > 1 else count


@step
def chance_meetings(census: Census, one: Array, other: Array) -> float:
    """Of two sets with these counts in each band, if they were independent within a band."""
    expected = 0.0
    for band in range(len(one)):
        expected += one[band] * other[band] / max(census.sizes[band], 1)
    return expected


@step
def _split(size: int, number: int) -> tuple[int, int, int]:
    """As `Splitter.best`, or with a position of -1 for a repeat. Single items, which explain the most, come first."""
    if number < size:
        at = size - 1 - number
        return 1 << min(at, MOST_ITEMS), at if number == 0 or size > 2 else -1, at
    if size <= MOST_ITEMS:
        side = number - size
        return side, 0 if 1 < popcount(side) < size - 1 else -1, 0
    first, second = number // size - 1, number % size
    return 0, first if first < second else -1, second


@step
def _count_sides(splitter: Splitter, items: Array, side: int) -> None:
    for which in range(2 if len(items) > 1 else 0):
        size = 0
        for at in range(len(items)):
            splitter.part[size] = items[at]
            size += side >> at & 1 == which
        _count_part(splitter, splitter.part[:size], splitter.counts[which])


@step
def _count_part(splitter: Splitter, part: Array, counts: Array) -> None:
    """Neighbouring sets share most of their parts, so the last to be counted are remembered."""
    slot = 0
    for at in range(len(part)):
        slot = (slot + part[at] + 1) * SCRAMBLER
    memo = splitter.memos[slot >> 32 & MEMOS - 1]
    known = memo[0] == len(part)
    for at in range(len(part)):
        known, memo[1 + at] = known & (memo[1 + at] == part[at]), part[at]
    if not known:
        memo[0] = len(part)
        count_bands(splitter.census, splitter.desk, part, memo[MOST_ITEMS:])
    for band in range(len(counts)):
        counts[band] = memo[MOST_ITEMS + band]


@step
def _mask_near_misses(splitter: Splitter, items: Array) -> None:
    masks = splitter.masks
    for word in range(masks.shape[1]):
        masks[NONE, word], masks[ONE, word], masks[TWO, word] = -1, 0, 0
    for at in range(len(items)):
        copy_column(splitter.census, items[at], masks[SPARE])
        for word in range(0, masks.shape[1], LANES):
            has, fewer = load(masks[SPARE], word), splat(0)
            for lacks in range(TWO + 1):
                before = load(masks[lacks], word)
                store(masks[lacks], word, before & has | fewer & (has ^ splat(-1)))
                fewer = before


@step
def _count_long_sides(splitter: Splitter, first: int, second: int) -> None:
    """The two items, which may be the same, and the rest: the baskets that lack nothing else."""
    census, masks, left, right = splitter.census, splitter.masks, splitter.masks[SPARE], splitter.masks[SPARE + 1]
    copy_column(census, first, left)
    copy_column(census, second, right)
    for band in range(len(census.sizes)):
        pair = rest = splat(0)
        for word in range(census.edges[band], census.edges[band + 1], LANES):
            both, either = load(left, word) & load(right, word), load(left, word) | load(right, word)
            lacking_two = load(masks[TWO], word) & (either ^ splat(-1)) & splat(-(first != second))
            near = load(masks[NONE], word) | load(masks[ONE], word) & (both ^ splat(-1)) | lacking_two
            pair, rest = pair + popcount(both), rest + popcount(near)
        splitter.counts[0, band], splitter.counts[1, band] = total(pair), total(rest)
